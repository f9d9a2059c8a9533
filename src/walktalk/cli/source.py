"""The SOURCE that most commands answer from."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from walktalk.cli.options import Answering
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.bot import Bot

Source = Annotated[Path, Argument(help="A model folder, or a graph file.", metavar="SOURCE")]


def load(source: Path, options: Answering) -> "Bot":
    if not source.exists():
        raise WalktalkError(f"{source} does not exist; SOURCE is a model folder or a graph file")
    gc.disable()  # imports and a model make many objects and no garbage, and each collection would go over them all
    try:
        from walktalk.bot import Bot

        return Bot.load(source, **vars(options))
    finally:
        gc.freeze()
        gc.enable()
