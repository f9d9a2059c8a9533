"""Reading an endpoint's error: its reason, a version that is safe to log, and the parameter that it objects to."""

import json
import re

from walktalk.talk.llm.settings import Parameter

MOST_REASON_CHARACTERS = 300
_KEY_PIECE = 6  # a word that shares this many characters in a row with the key is hidden

# That a parameter is not accepted at all, as opposed to its value being too high or too low.
_UNSUPPORTED = re.compile(
    r"unsupported|unrecogni[sz]ed|unknown|unexpected|forbidden|deprecated|\binstead\b"
    r"|(?:not|n't|no longer) (?:be )?(?:support|allow|permit|accept)",
    re.IGNORECASE,
)


def reason_in(body: bytes) -> str:
    """The message in an error's body, which may be JSON or plain text. It is empty for a web page."""
    text = body.decode("utf-8", "replace").strip()
    try:
        return _message(json.loads(text))
    except (ValueError, RecursionError):
        return "" if text.startswith(("<", "{", "[")) else text


def _message(error: object) -> str:
    """The text of an error as OpenAI, Google, Ollama, vLLM or FastAPI shape it, with the parameter that it blames."""
    if isinstance(error, list):
        return "; ".join(filter(None, map(_message, error)))
    if not isinstance(error, dict):
        return error if isinstance(error, str) else ""
    text = next(filter(None, (_message(error.get(name)) for name in ("message", "detail", "msg", "error"))), "")
    location = error.get("loc")
    blamed = location[-1] if isinstance(location, list) and location else error.get("param")
    return f"{blamed}: {text}" if isinstance(blamed, str) and blamed not in text else text


def quotable(reason: str, key: str) -> str:
    """The reason as one short line of printable text, without the key, even a shortened or masked one."""
    pieces = {part[at : at + _KEY_PIECE] for part in key.split() for at in range(max(len(part) - _KEY_PIECE, 0) + 1)}
    words = "".join(letter if letter.isprintable() else " " for letter in reason).split()[:MOST_REASON_CHARACTERS]
    line = " ".join("[hidden]" if "***" in word or any(piece in word for piece in pieces) else word for word in words)
    return line if len(line) <= MOST_REASON_CHARACTERS else f"{line[: MOST_REASON_CHARACTERS - 3]}..."


def accepted_instead(sent: tuple[Parameter, ...], reason: str) -> tuple[Parameter, ...]:
    """The parameters to try after a request was refused. They are those `sent` if the reason objects to none.

    The limit on a reply's length caps its cost, so it is tried under its newer name before it is given up, and is
    kept if only its value is at fault.

    >>> accepted_instead(("max_tokens", "temperature"), "Unsupported parameter: 'max_tokens'")
    ('max_completion_tokens', 'temperature')
    >>> accepted_instead(("max_tokens", "temperature"), "max_tokens is too large")
    ('max_tokens', 'temperature')
    """
    named = set(re.findall(r"\w+", reason.lower()))
    unsupported = _UNSUPPORTED.search(reason)
    instead: list[Parameter] = []
    for parameter in sent:
        if parameter not in named or (parameter != "temperature" and not unsupported):
            instead.append(parameter)
        elif parameter == "max_tokens":
            instead.append("max_completion_tokens")
    return tuple(instead)
