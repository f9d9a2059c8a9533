"""One answer for each line of a JSON Lines file."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from walktalk.cli.terminal import print_json
from walktalk.dialogue import Message
from walktalk.errors import WalktalkError, first_problem

if TYPE_CHECKING:
    from walktalk.bot import Bot


class Request(BaseModel, coerce_numbers_to_str=True):
    messages: list[Message]
    starts: list[str] | None = None
    relations: list[str] | None = None
    types: list[str] | None = None


def open_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold anything, as they arrive. `-` is standard input."""
    try:
        stream = open(0 if str(path) == "-" else path, "rb")  # noqa: SIM115 (read after the model has loaded)
    except OSError as error:
        raise WalktalkError(f"cannot read {path}: {error.strerror}") from error
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="surrogateescape")
    return ((number, line) for number, line in enumerate(text, start=1) if line.strip())


def predict(bot: "Bot", lines: Iterator[tuple[int, str]], name: Path, reply: bool) -> None:
    count, failed, first = 0, 0, ""
    for number, line in lines:
        result = _answer(bot, line, reply)
        if "error" in result:
            result["error"] = f"line {number}: {result['error']}"
            failed, first = failed + 1, first or result["error"]
        print_json(result)
        count += 1
    if not count:
        raise WalktalkError(f"{name} is empty")
    if failed:
        raise WalktalkError(f"{failed} of {count} lines got an error; the first is {name}, {first}")


def _answer(bot: "Bot", line: str, reply: bool) -> dict[str, Any]:
    try:
        value = json.loads(line.encode(), parse_constant=str)
    except (ValueError, RecursionError) as error:
        return {"id": None, "error": f"not valid JSON in UTF-8: {error}"}
    id_ = value.get("id") if isinstance(value, dict) else None
    try:
        request = Request.model_validate(value)
        answer = bot._answer(request.messages, request.starts, reply, request.relations, request.types)
        return {"id": id_, **answer.as_json(reply)}
    except ValidationError as error:
        return {"id": id_, "error": first_problem(error)}
    except WalktalkError as error:
        return {"id": id_, "error": str(error)}
