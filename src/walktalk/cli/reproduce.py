"""`walktalk reproduce`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from walktalk.cli.terminal import safe
from walktalk.errors import WalktalkError

log = logging.getLogger(__name__)


def reproduce(
    data: Annotated[Path, Argument(help="A folder of OpenDialKG's files, split or as released.", metavar="DATA")],
    more: Annotated[list[str] | None, Argument(hidden=True, metavar="--only NAME")] = None,
    experiments: Annotated[Path, Option(help="The folder of experiment files.")] = Path("experiments"),
    out: Annotated[Path, Option(help="The folder for the results, the models and the report.")] = Path("reproduced"),
    only: Annotated[
        list[str] | None, Option(help="Run these rows alone; * matches any text.", metavar="NAME...")
    ] = None,
    report_only: Annotated[bool, Option("--report-only", help="Run nothing, and report on what is finished.")] = False,
    jobs: Annotated[int, Option(min=1, help="Runs at once. They share the cores.")] = 2,
    cache: Annotated[Path | None, Option(help="A folder of encoded texts; by default, one in --out.")] = None,
    cap_factor: Annotated[float, Option(help="Multiply every time cap by this.")] = 1,
    device: Annotated[str | None, Option(help="cpu (the default), cuda, or auto for a GPU if there is one.")] = None,
) -> None:
    """Train and score every row of the papers' tables, and write a report."""
    if more and not only:
        raise WalktalkError(f"unexpected argument {more[0]!r}; the names of rows go after --only")
    if only and report_only:
        raise WalktalkError("--only chooses rows to run, so it does not go with --report-only")
    if not 0.001 <= cap_factor <= 1000:
        raise WalktalkError("--cap-factor must be from 0.001 to 1000")
    from walktalk.research.experiments.data import find_files, read_corpus

    files = find_files(data)
    from walktalk.research.experiments.report import write_report
    from walktalk.research.experiments.rows import chosen, read_experiments
    from walktalk.research.experiments.runs import claim_folder, runs_of
    from walktalk.research.experiments.schedule import pending, run_all
    from walktalk.settings import read_config
    from walktalk.text.device import chosen_device

    rows, claims = read_experiments(experiments, cap_factor)
    names = chosen(rows, [*(only or ()), *(more or ())])
    options = read_config(None, {"cache": cache or out / "cache", "device": device})
    chosen_device(device or "cpu")
    claim_folder(out)
    corpus = read_corpus(files, out)
    runs, failed = runs_of(rows, corpus, out, options), []
    if not report_only:
        wanted = [run for run in runs if run.row in names]
        left = pending(wanted)
        log.info(
            "%d of %d runs are finished. Logs go to %s", sum(r not in left for r in wanted), len(wanted), out / "logs"
        )
        failed = run_all(left, jobs)
    print(safe(write_report(corpus, rows, claims, runs, out)))
    if failed:
        raise WalktalkError(f"these runs failed, and the same command tries them again: {', '.join(failed)}")
