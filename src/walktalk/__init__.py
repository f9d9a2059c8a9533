"""Make a knowledge graph hold a conversation."""

from importlib import import_module
from typing import TYPE_CHECKING

from walktalk.answer import Alternative, Answer, Entity, Path, Step, Table
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.bot import Bot
    from walktalk.store.updating import update
    from walktalk.training.pipeline import train

__all__ = ["Alternative", "Answer", "Bot", "Entity", "Path", "Step", "Table", "WalktalkError", "train", "update"]
_LAZY = {
    "Bot": "walktalk.bot",
    "train": "walktalk.training.pipeline",
    "update": "walktalk.store.updating",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'walktalk' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
