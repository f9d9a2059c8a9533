"""Worker processes, and the supervisor that holds the port and replaces a worker that dies.

Even a single worker has a supervisor, since a process cannot survive SIGBUS or the kernel's out-of-memory killer.
"""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection

import uvicorn
from fastapi import FastAPI
from prometheus_client.multiprocess import mark_process_dead
from uvicorn.supervisors.multiprocess import SIGNALS, Multiprocess

from walktalk.errors import WalktalkError
from walktalk.server.metrics import FOLDER_VARIABLE

RETRY_SECONDS = 1  # between the attempts of a worker that cannot open the model
STOP_SIGNALS = ("INT", "TERM", "BREAK")

log = logging.getLogger(__name__)


class Supervisor(Multiprocess):
    """uvicorn's supervisor, which also says when all workers are warm, why they cannot start, and why one died."""

    def __init__(
        self,
        config: uvicorn.Config,
        listener: socket.socket,
        make_app: Callable[[], FastAPI],
        announce: Callable[[], None],
    ) -> None:
        # uvicorn gives further signals meanings of its own, with which closing the terminal would not stop the server.
        others = {number: signal.getsignal(number) for number, name in SIGNALS.items() if name not in STOP_SIGNALS}
        super().__init__(config, [listener])
        for number, handler in others.items():
            signal.signal(number, handler)
        logging.getLogger("uvicorn.error").disabled = True  # in this process alone, which speaks for itself
        self._make_app, self._announce = make_app, announce
        self._reports, self._reporting = multiprocessing.Pipe(duplex=False)
        self._starting = config.workers  # how many of the first workers are not yet warm
        self._warm: set[int | None] = set()
        self._failure = ""

    def run(self) -> None:
        """Serve until a signal says to stop. Raise if one of the first workers cannot start."""
        with self._reports, self._reporting:
            self.config.app = partial(_first_worker, self._make_app, self._reporting)
            super().run()
        if self._failure:
            raise WalktalkError(self._failure)

    def keep_subprocess_alive(self) -> None:
        """uvicorn calls this twice a second."""
        dead = {process.pid: process.exitcode for process in self.processes if process.exitcode is not None}
        self._read_reports()
        if self._starting and (cold := [code for pid, code in dead.items() if pid not in self._warm]):
            self._fail(f"a worker died ({_ending(cold[0])}) while it was opening the model")
        if self.should_exit.is_set() or not dead:  # uvicorn's check pings each worker, and a dying one would stall it
            return
        self.config.app = partial(_replacement_worker, self._make_app)
        before = list(self.processes)
        super().keep_subprocess_alive()
        for process in (process for process in before if process not in self.processes):
            log.warning("worker %s died (%s), and another takes its place", process.pid, _ending(process.exitcode))
            if self.config.workers > 1:
                mark_process_dead(process.pid, os.environ[FOLDER_VARIABLE])  # type: ignore[no-untyped-call]

    def terminate_all(self) -> None:
        self.sockets[0].close()  # or new connections would wait, unanswered, until the last worker is done
        super().terminate_all()

    def _read_reports(self) -> None:
        while not self.should_exit.is_set() and self._reports.poll():
            pid, failure = self._reports.recv()
            if failure:
                self._fail(failure)
                return
            self._warm.add(pid)
            self._starting -= 1
            if not self._starting:
                self.sockets[0].listen(self.config.backlog)  # the last worker may be a moment from doing so
                self._announce()

    def _fail(self, cause: str) -> None:
        if not self.should_exit.is_set():
            self._failure = cause
            self.should_exit.set()


def _first_worker(make_app: Callable[[], FastAPI], supervisor: Connection) -> FastAPI:
    """Open the model and report how that went, so that the supervisor can say it once for all workers."""
    _follow_supervisor()
    try:
        app = make_app()
    except Exception as error:
        supervisor.send((os.getpid(), _cause(error)))
        os._exit(1)
    supervisor.send((os.getpid(), ""))
    return app


def _replacement_worker(make_app: Callable[[], FastAPI]) -> FastAPI:
    """Try until the model opens: what killed the last worker may be a copy that is still being written."""
    _follow_supervisor()
    logged = ""
    while True:
        try:
            app = make_app()
        except Exception as error:
            if (cause := _cause(error)) != logged:
                log.warning("a new worker cannot start yet, and will keep trying: %s", logged := cause)
        else:
            log.info("worker %s is serving", os.getpid())
            return app
        time.sleep(RETRY_SECONDS)


def _follow_supervisor() -> None:
    """Stop when the supervisor is gone, so that killing it leaves no worker holding the port."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=follow, daemon=True).start()


def _cause(error: Exception) -> str:
    return (str(error) if isinstance(error, WalktalkError | OSError) else "") or repr(error)


def _ending(exit_code: int | None) -> str:
    """How a process ended: the signal that killed it, or its exit code."""
    names = {-number: number.name for number in signal.Signals}
    return names.get(exit_code or 0, f"exit code {exit_code}")
