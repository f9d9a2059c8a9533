"""Reading a user's text file, with one clear message for each way that it can fail."""

import math
from pathlib import Path

from walktalk.errors import WalktalkError

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # in order of preference


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark."""
    from charset_normalizer import from_bytes

    try:
        data = path.read_bytes()
    except OSError as error:
        raise WalktalkError(f"cannot read {path}: {error.strerror}") from error
    # A table of symbols looks like noise to the library's score, so the order of preference decides and not the score.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda found: ENCODINGS.index(found.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise WalktalkError(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
    if not text or text.isspace():
        raise WalktalkError(f"{path} is empty")
    return text


def lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR alone: `str.splitlines` also splits at characters that a name may hold."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
