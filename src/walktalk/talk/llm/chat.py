"""What the talker needs from a chat model, wherever it runs."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Protocol

from walktalk.errors import WalktalkError, how_to_install
from walktalk.read.dialogue import Message

CUT_OFF = "the reply was cut off at max_tokens = {}"
TIMED_OUT = "no reply within timeout = {:g} seconds"


class ChatError(Exception):
    """The model gave no usable reply. The message is safe to log: it is one line of plain text, with no key."""


class Chat(Protocol):
    """A chat model, behind an endpoint or in this process."""

    def complete(self, prompt: Sequence[Message]) -> str:
        """The model's finished reply, or a `ChatError`. Threads may call it at once."""


def require(package: str, extra: str) -> None:
    """Check that an optional package is installed, without the cost of importing it."""
    if find_spec(package) is None:
        raise WalktalkError(f"the llm talker needs the {package} package: {how_to_install(extra)}")
