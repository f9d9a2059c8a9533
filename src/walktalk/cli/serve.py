"""The HTTP server's command."""

import logging
import os
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

from walktalk.cli.options import Answering
from walktalk.cli.source import Source, load
from walktalk.cli.terminal import Notes
from walktalk.errors import WalktalkError, needing
from walktalk.server.settings import KEY_VARIABLE, Serving, cores_each

if TYPE_CHECKING:
    from walktalk.bot import Bot


def serve(
    source: Source,
    options: Answering,
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 for every network.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    workers: Annotated[int, Option(min=1, max=256, help="Processes; one for each core serves the most.")] = 1,
    threads: Annotated[
        int | None, Option(min=1, max=256, help="Turns that a worker answers at once; by default its cores, up to 4.")
    ] = None,
    queue: Annotated[int, Option(min=0, help="Turns that may wait in a worker; more get 503.")] = Serving.queue,
    allow_origin: Annotated[
        list[str] | None, Option(help="Let this site's pages call the API, or * for any; may be repeated.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(help="Also answer to this host name, as a proxy's, or * for any; may be repeated.")
    ] = None,
    log_requests: Annotated[bool, Option("--log-requests", help="Log each request's route, status and time.")] = False,
    log_text: Annotated[bool, Option("--log-text", help="Log each turn's last message and its reply.")] = False,
) -> None:
    """Serve the HTTP API and the web page. WALKTALK_API_KEY, if set, is the key that requests need."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise WalktalkError(f"{KEY_VARIABLE} holds characters that an HTTP header cannot")
    with needing("serve"):
        from walktalk.server import run

    threads = threads or cores_each(workers)
    origins = tuple(origin.rstrip("/").lower() for origin in allow_origin or ())
    settings = Serving(workers, threads, queue, origins, tuple(allow_host or ()), log_requests, log_text, key)
    run.serve(source, partial(_load, source, options), host, port, settings)


def _load(source: object, options: Answering) -> "Bot":
    """Open SOURCE in a worker, which is a new process and so has to set its log up again."""
    if not (log := logging.getLogger("walktalk")).handlers:
        log.handlers, log.propagate = [Notes()], False
        log.setLevel(logging.INFO)
    return load(source, options)
