"""The SOURCE that most commands answer from."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from walktalk.cli.options import Answering
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.bot import Bot


def path_or_url(text: str) -> object:
    """A `Path`, or a database's URL, which `Path` would spoil. The URL prints without its password."""
    from walktalk.read.urls import as_source

    return as_source(text)


Source = Annotated[
    Any, Argument(help="A model folder, a graph file or a database's URL.", metavar="SOURCE", parser=path_or_url)
]


def check_exists(source: object) -> None:
    if isinstance(source, Path) and not source.exists():
        from walktalk.read import source_name

        raise WalktalkError(f"{source_name(source)} does not exist; SOURCE is a model folder or a graph file")


def load(source: object, options: Answering) -> "Bot":
    check_exists(source)
    gc.disable()  # imports and a model make many objects and no garbage, and each collection would go over them all
    try:
        from walktalk.bot import Bot

        return Bot.load(source, **vars(options))
    finally:
        gc.freeze()
        gc.enable()
