"""Run what is not finished, each run in a process of its own."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.research.experiments.runs import Run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    run: Run
    process: subprocess.Popen[bytes]
    began: float


def pending(wanted: Sequence[Run]) -> list[Run]:
    """The unfinished runs, each after its walker's run if that has no model."""
    found: dict[str, Run] = {}
    for run in wanted:
        if not run.result():
            if run.donor and not run.donor.has_model():
                found.setdefault(run.donor.name, run.donor)
            found.setdefault(run.name, run)
    return list(found.values())


def run_all(runs: Sequence[Run], jobs: int) -> list[str]:
    """Go on past a run that fails, and return the names of those that did."""
    waiting, failed = list(runs), []
    running: list[_Job] = []
    try:
        while waiting or running:
            for job in [job for job in running if job.process.poll() is not None]:
                running.remove(job)
                job.process.communicate()
                if job.process.returncode:
                    failed.append(job.run.name)
                    log.warning("%s failed: %s (see %s)", job.run.name, _cause(job), job.run.log)
                else:
                    log.info("%s finished in %.1f minutes", job.run.name, (time.monotonic() - job.began) / 60)
            unfinished = {run.name for run in (*waiting, *(job.run for job in running))}
            run = next((run for run in waiting if not (run.donor and run.donor.name in unfinished)), None)
            if run is None or len(running) == jobs:
                time.sleep(0.1)
                continue
            waiting.remove(run)
            if run.donor and run.donor.name in failed:
                failed.append(run.name)
                log.warning("%s cannot run without the walker of %s", run.name, run.donor.name)
            else:
                log.info("%s started (%d of %d)", run.name, len(runs) - len(waiting), len(runs))
                running.append(_start(run, jobs))
    finally:
        for job in running:
            job.process.kill()
            job.process.communicate()
    return failed


def _start(run: Run, jobs: int) -> _Job:
    """The process ends when its standard input closes, so it does not outlive this one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    environment = {"OMP_NUM_THREADS": str(max(1, cores // jobs)), **os.environ}
    with run.log.open("ab") as file:
        command = [sys.executable, "-m", "walktalk.research.experiments.work", run.model_dump_json()]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file, stderr=file, env=environment)
    return _Job(run, process, time.monotonic())


def _cause(job: _Job) -> str:
    if job.process.returncode < 0:
        return f"killed by signal {-job.process.returncode}"
    return job.run.log.read_text("utf-8", "replace").strip().rpartition("\n")[2].removeprefix("error: ")
