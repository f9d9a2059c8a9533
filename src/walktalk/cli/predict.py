"""One answer for each line of a JSON Lines file."""

import io
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from walktalk.cli.terminal import print_json
from walktalk.errors import WalktalkError, first_problem
from walktalk.read.dialogue.request import Request

if TYPE_CHECKING:
    from walktalk.bot import Bot

BATCH = 128


def open_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold anything, as they arrive. `-` is standard input."""
    try:
        stream = open(0 if str(path) == "-" else path, "rb")  # noqa: SIM115 (read after the model has loaded)
    except OSError as error:
        raise WalktalkError(f"cannot read {path}: {error.strerror}") from error
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="surrogateescape")
    return ((number, line) for number, line in enumerate(text, start=1) if line.strip())


def predict(bot: "Bot", lines: Iterator[tuple[int, str]], name: Path, reply: bool) -> None:
    """Print an answer or an error for each line, and then raise if any line failed.

    A file's lines are encoded in batches. A pipe's are not, since its writer may be waiting for an answer.
    """
    count, failed, first, size = 0, 0, "", BATCH if str(name) != "-" and name.is_file() else 1
    while batch := [(number, *_parsed(line)) for number, line in islice(lines, size)]:
        bot.prepare(request.messages for _, _, request in batch if isinstance(request, Request))
        for number, id_, request in batch:
            result = _answer(bot, request, reply) if isinstance(request, Request) else request
            if isinstance(result, str):
                result = {"error": f"line {number}: {result}"}
                failed, first = failed + 1, first or result["error"]
            print_json({"id": id_, **result})
        count += len(batch)
    if not count:
        raise WalktalkError(f"{name} is empty")
    if failed:
        raise WalktalkError(f"{failed} of {count} lines got an error; the first is {name}, {first}")


def _parsed(line: str) -> tuple[Any, Request | str]:
    """A line's id, and its request or what is wrong with it."""
    try:
        value = json.loads(line.encode(), parse_constant=str)
    except (ValueError, RecursionError) as error:
        return None, f"not valid JSON in UTF-8: {error}"
    id_ = value.get("id") if isinstance(value, dict) else None
    try:
        return id_, Request.model_validate(value)
    except ValidationError as error:
        return id_, first_problem(error)


def _answer(bot: "Bot", request: Request, reply: bool) -> dict[str, Any] | str:
    """The answer as it is printed, or what is wrong with the request."""
    try:
        answer = bot.reply(**request.arguments(), talk=reply)
    except WalktalkError as error:
        return str(error)
    return answer.as_json(reply)
