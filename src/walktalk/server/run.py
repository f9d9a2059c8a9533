"""Listening, in one process or several."""

import ipaddress
import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import uvicorn
from fastapi import FastAPI
from prometheus_client.multiprocess import mark_process_dead
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from walktalk.errors import WalktalkError
from walktalk.server.live import Live
from walktalk.server.metrics import FOLDER_VARIABLE
from walktalk.server.settings import KEY_VARIABLE, Serving, share_of

if TYPE_CHECKING:
    from walktalk.bot import Bot

GRACE = 60  # seconds that a shutdown waits for what is in flight
KEEP_ALIVE = 75  # seconds; longer than proxies keep an idle connection, so that they close it first
REBALANCE = 5  # seconds after which a connection is retired, so that long-lived ones spread over the workers

log = logging.getLogger(__name__)


def serve(source: Path, load: Callable[[], "Bot"], host: str, port: int, settings: Serving) -> None:
    """Answer until SIGINT or SIGTERM. Each worker calls `load`, and again whenever the folder `source` changes."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has finished
    with bound(host, port) as listener, suppress(KeyboardInterrupt):
        address, port = listener.getsockname()[:2]
        if not settings.key and not ipaddress.ip_address(address).is_loopback:
            log.warning("anyone who can reach %s can read the graph; set %s to require a key", address, KEY_VARIABLE)
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        announce = partial(log.info, "serving %s at %s, with its API described at %s/docs", source, url, url)
        make = partial(_application, source, load, settings)
        if settings.workers == 1:
            server = uvicorn.Server(configured(make()))
            listener.listen()
            announce()
            server.run([listener])
            return
        with TemporaryDirectory(prefix="walktalk-") as folder:
            os.environ[FOLDER_VARIABLE] = folder
            options = {"workers": settings.workers, "limit_connection_max_age": REBALANCE, "factory": True}
            config = configured(partial(_worker, make, Path(folder)), timeout_worker_healthcheck=GRACE, **options)
            _Supervisor(config, listener, Path(folder), announce).run()
            if (failed := Path(folder, "failed")).exists():
                raise WalktalkError(failed.read_text("utf-8"))


def bound(host: str, port: int) -> socket.socket:
    """A socket that holds the port, and refuses connections until something listens."""
    listener = None
    try:
        choices = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
        family, kind, protocol, _, address = min(choices, key=lambda choice: choice[0])  # IPv4, for a name with both
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        if listener:
            listener.close()
        cause = getattr(error, "strerror", None) or "not a host name"
        raise WalktalkError(f"cannot listen on {host} port {port}: {cause}; choose another --host or --port") from error
    return listener


def configured(app: Any, **options: Any) -> uvicorn.Config:
    """uvicorn's own access log is off, as it would show query strings."""
    quiet: dict[str, Any] = {"log_config": None, "log_level": "error", "access_log": False, "server_header": False}
    return uvicorn.Config(
        app, ws="none", timeout_keep_alive=KEEP_ALIVE, timeout_graceful_shutdown=GRACE, **quiet | options
    )


def _application(source: Path, load: Callable[[], "Bot"], settings: Serving) -> FastAPI:
    """The cores are shared out among the turns that run at once, before any library sizes its threads."""
    share = str(share_of(settings.workers * settings.threads))
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(pool, share)
    live = Live(source, load)
    from walktalk.server.app import create_app

    return create_app(live, settings)


def _worker(make: Callable[[], FastAPI], folder: Path) -> FastAPI:
    """Leave it to the supervisor to say, once, why the model does not open."""
    threading.Thread(target=_follow_parent, daemon=True).start()
    try:
        return make()
    except Exception as error:
        cause = str(error) if isinstance(error, WalktalkError | OSError) else repr(error)
        if (folder / "ready").exists():  # it replaces a worker, and the others still have a good model
            log.warning("a new worker cannot start: %s", cause)
            time.sleep(10)
            os._exit(1)
        (note := folder / str(os.getpid())).write_text(cause, "utf-8", "replace")
        note.replace(folder / "failed")
        os._exit(STARTUP_FAILURE)


def _follow_parent() -> None:
    """A supervisor that is killed leaves no worker holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


class _Supervisor(Multiprocess):
    """uvicorn's, which replaces a worker that dies. It also says when all are warm, and drops a dead one's gauges."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, folder: Path, announce: Callable[[], None]
    ) -> None:
        super().__init__(config, [listener])
        self._folder, self._announce = folder, announce
        logging.getLogger("uvicorn.error").disabled = True  # in this process alone, which speaks for itself

    def keep_subprocess_alive(self) -> None:
        if (self._folder / "failed").exists():
            self.should_exit.set()
            return
        before = {process.pid for process in self.processes}
        if any(process.exitcode is not None for process in self.processes):  # a ping to a dying one waits out GRACE
            super().keep_subprocess_alive()
        for pid in before - {process.pid for process in self.processes}:
            log.warning("worker %s died, and another takes its place", pid)
            mark_process_dead(pid, str(self._folder))  # type: ignore[no-untyped-call]
        if not (ready := self._folder / "ready").exists() and all(process.is_ready(1) for process in self.processes):
            ready.touch()
            self._announce()

    def terminate_all(self) -> None:
        self.sockets[0].close()  # or new connections would wait, unanswered, until the last worker is done
        super().terminate_all()
