"""Starting the server: the port, uvicorn's settings and each worker's application."""

import ipaddress
import logging
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import uvicorn
from fastapi import FastAPI

from walktalk.errors import WalktalkError
from walktalk.server.connection import LimitedConnection
from walktalk.server.metrics import FOLDER_VARIABLE
from walktalk.server.settings import KEY_VARIABLE, Serving, cores_each
from walktalk.server.sites import ANY, host_name
from walktalk.server.workers import Supervisor

if TYPE_CHECKING:
    from walktalk.bot import Bot

GRACE = 60  # seconds that a shutdown waits for what is in flight
KEEP_ALIVE = 75  # seconds; longer than proxies keep an idle connection, so that they close it first
REBALANCE = 5  # seconds after which a connection is retired, so that long-lived ones spread over the workers

log = logging.getLogger(__name__)


def serve(source: object, load: Callable[[], "Bot"], host: str, port: int, settings: Serving) -> None:
    """Answer until SIGINT or SIGTERM. Each worker calls `load`, and again whenever the folder `source` changes."""
    settings = replace(settings, hosts=tuple(map(host_name, settings.hosts)))
    with bound(host, port) as listener, ExitStack() as cleanup:
        address, port = listener.getsockname()[:2]
        if settings.key or not ipaddress.ip_address(address).is_loopback:
            hosts = settings.hosts or (ANY,)  # the key keeps other sites out, or else anyone may read the graph
            if not settings.key:
                log.warning(
                    "anyone who can reach %s can read the graph; set %s to require a key", address, KEY_VARIABLE
                )
        else:
            hosts = (*settings.hosts, host.lower())
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        announce = partial(log.info, "serving %s at %s, with its API described at %s/docs", source, url, url)
        options: dict[str, Any] = {"factory": True, "workers": settings.workers, "timeout_worker_healthcheck": GRACE}
        if settings.workers > 1:
            os.environ[FOLDER_VARIABLE] = cleanup.enter_context(TemporaryDirectory(prefix="walktalk-"))
            options["limit_connection_max_age"] = REBALANCE
        make_app = partial(_application, source, load, replace(settings, hosts=hosts))
        Supervisor(configured(make_app, **options), listener, make_app, announce).run()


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
    """uvicorn's settings. Its own access log is off, as it would show query strings."""
    quiet: dict[str, Any] = {"log_config": None, "log_level": "error", "access_log": False, "server_header": False}
    return uvicorn.Config(
        app,
        http=LimitedConnection,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE,
        timeout_graceful_shutdown=GRACE,
        **quiet | options,
    )


def _application(source: object, load: Callable[[], "Bot"], settings: Serving) -> FastAPI:
    """Load the model in a worker, having shared the cores out among its turns before any library takes them all."""
    share = str(cores_each(settings.workers * settings.threads))
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ.setdefault(pool, share)
    from walktalk.server.live import Live

    live = Live(source, load)
    from walktalk.server.app import create_app  # after `load` has said what is wrong with SOURCE, if anything

    return create_app(live, settings)
