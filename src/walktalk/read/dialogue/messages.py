"""Chat messages, and the labels that a dialogues file may put on them."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.graph import Triple

MAX_CHARACTERS = 100_000


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _encodable(text: str) -> str:
    """Replace the lone surrogates that a mis-encoded command line or a JSON escape can hold."""
    return text.encode(errors="replace").decode()


def _short_enough(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"a message may have at most {MAX_CHARACTERS:,} characters")
    return text


def _as_json_text(query: object) -> object:
    """As text, a query leaves its message hashable. It is checked when it is run."""
    return json.dumps(query, default=str) if isinstance(query, dict) else query


QueryText = Annotated[str | None, BeforeValidator(_as_json_text, json_schema_input_type=dict[str, Any] | str | None)]
Role = Annotated[Literal["user", "assistant", "system"], BeforeValidator(_lower)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    role: Role
    content: Annotated[str, AfterValidator(_short_enough), AfterValidator(_encodable)]
    query: QueryText = Field(
        default=None, exclude=True, description="What a user's message means, in place of parsing it."
    )


class LabelledMessage(Message):
    """Labels say what this message brings up: whole `paths`, or `targets` with or without `starts`."""

    query: Annotated[None, BeforeValidator(lambda _: None)] = Field(default=None, exclude=True)  # a log's own field
    paths: list[Annotated[list[Triple], Field(min_length=1)]] | None = None
    starts: list[str] | None = None
    targets: list[str] | None = None


class Dialogue(BaseModel):
    messages: list[LabelledMessage]
    unspoken: list[list[Triple]] = Field(default=[], exclude=True)  # paths that no message follows


Messages = Sequence[Message | Mapping[str, Any]]
_MESSAGES = TypeAdapter(list[Message])


def spoken(messages: Messages) -> tuple[Message, ...]:
    """Check a caller's messages, and leave out the system's."""
    try:
        checked = _MESSAGES.validate_python(messages)
    except ValidationError as error:
        raise WalktalkError(f'messages must be a list of {{"role", "content"}}: {first_problem(error)}') from error
    return tuple(message for message in checked if message.role != "system")


def alternating(texts: Sequence[str]) -> list[dict[str, str]]:
    """Turns that alternate and end with the user's."""
    return [{"role": "user" if (len(texts) - at) % 2 else "assistant", "content": t} for at, t in enumerate(texts)]
