"""Reading a user's file, with one clear message for each way that it can fail."""

import gzip
import math
import os
import zlib
from pathlib import Path

from walktalk.errors import WalktalkError

File = str | os.PathLike[str]

ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]  # in order of preference
MAX_BYTES = 2 * 1024**3  # of a file, before and after decompression
GZIP = b"\x1f\x8b"


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed if it is gzipped."""
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
            chunks, size = [], 0
            while chunk := stream.read(1 << 24):
                check_size(path, size := size + len(chunk))
                chunks.append(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WalktalkError(f"{path} is a damaged gzip file: {error}") from error
    except OSError as error:
        raise WalktalkError(f"cannot read {path}: {error.strerror}") from error
    return b"".join(chunks)


def check_size(path: object, size: int) -> None:
    if size > MAX_BYTES:
        raise WalktalkError(f"{path} is too large: the limit is {MAX_BYTES / 1024**3:g} GiB, after decompression too")


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark."""
    return decode(path, read_bytes(path))


def decode(path: Path, data: bytes) -> str:
    from charset_normalizer import from_bytes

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
