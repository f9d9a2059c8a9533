"""Reading a user's file, with one clear message for each way that it can fail."""

import codecs
import gzip
import logging
import os
import zlib
from pathlib import Path

from walktalk.errors import WalktalkError

log = logging.getLogger(__name__)

File = str | os.PathLike[str]

# What detection chooses among. With rarer encodings too, it takes small Western files for DOS or Macintosh text.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "big5", "cp932", "cp949"),
)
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


def read_text(path: Path, encoding: str | None = None, warn: bool = False) -> str:
    """The file's text, without a byte-order mark. `warn` names a detected encoding that is not UTF-8."""
    return decode_noted(path, read_bytes(path), encoding, warn)[0]


def decode(path: Path, data: bytes) -> str:
    return decode_noted(path, data, None, warn=False)[0]


def decode_noted(path: Path, data: bytes, given: str | None, warn: bool = True) -> tuple[str, dict[str, str]]:
    """The text, in the `given` encoding or else the detected one, and a note that names any encoding but UTF-8."""
    import chardet

    # chardet names no encoding for binary data, nor for text that has many control characters.
    encoding = given or chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    problem = f"is not text in {given}, which --encoding names" if given else "is not a text file"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise WalktalkError(f"{path} {problem}: byte {error.start + 1:,} cannot be read as {encoding}") from error
    except (LookupError, ValueError) as error:
        raise WalktalkError(f"unknown encoding {encoding!r}: expected one such as utf-8, cp1250 or gbk") from error
    if "\0" in text:
        raise WalktalkError(f"{path} {problem}: it holds zero bytes")
    if not text or text.isspace():
        raise WalktalkError(f"{path} is empty")
    if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
        return text, {}
    if warn and not given:
        log.warning("%s: reading it as %s. If names look garbled, save it as UTF-8 or pass --encoding.", path, encoding)
    return text, {"encoding": encoding}


def lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR alone: `str.splitlines` also splits at characters that a name may hold."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
