"""What to answer: a line of `predict`'s input, or the body of an HTTP request."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from walktalk.read.dialogue.messages import Message


class Request(BaseModel, coerce_numbers_to_str=True):
    messages: list[Message]
    starts: list[str] | None = None
    relations: list[str] | None = None
    types: list[str] | None = None
    now: datetime | None = None

    def arguments(self) -> dict[str, Any]:
        """Those of `Bot.reply`, without the further fields of a subclass."""
        return {name: getattr(self, name) for name in Request.model_fields}
