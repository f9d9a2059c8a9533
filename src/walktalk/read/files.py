"""Reading a user's file, with one clear message for each way that it can fail."""

import codecs
import gzip
import logging
import os
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.graph.memory import reserve
from walktalk.progress import counting

log = logging.getLogger(__name__)

File = str | os.PathLike[str]

# What detection chooses among. With rarer encodings too, it takes small Western files for DOS or Macintosh text.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "big5", "cp932", "cp949"),
)
MAX_BYTES = 2 * 1024**3  # of a file that is read whole, before and after decompression
MAX_EXPANSION = 100  # how many times its own size a compressed file may hold, once that is over `MAX_BYTES`
BLOCK = 1 << 23  # bytes that are read at a time
GZIP = b"\x1f\x8b"


def read_blocks(path: Path) -> Generator[bytes, None, None]:
    """The file's content, decompressed if it is gzipped. A long file gets a progress bar."""
    try:
        stored, size, shown = path.stat().st_size, 0, 0
        label = f"reading {path.name}" if stored > 8 * BLOCK else None
        with path.open("rb") as file, counting(stored, label, "B") as advance:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
            while block := stream.read(BLOCK):
                size += len(block)
                if stream is not file and size > MAX_EXPANSION * stored:
                    check_size(path, size)
                if label:
                    advance(file.tell() - shown)
                    shown = file.tell()
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WalktalkError(f"{path} is a damaged gzip file: {error}") from error
    except OSError as error:
        raise WalktalkError(f"cannot read {path}: {error.strerror}") from error


def read_bytes(path: Path, blocks: Iterable[bytes] | None = None) -> bytes:
    """All of `read_blocks`, which the caller may have begun."""
    with suppress(OSError):  # reading it says what is wrong
        check_size(path, path.stat().st_size)
    found, size = [], 0
    for block in read_blocks(path) if blocks is None else blocks:
        check_size(path, size := size + len(block))
        reserve(len(block), "bytes to parse at once")
        found.append(block)
    return b"".join(found)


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
    note: dict[str, str] = {}
    return "".join(decode_blocks(path, [data], given, note, warn)), note


def decode_blocks(
    path: Path, blocks: Iterable[bytes], given: str | None, note: dict[str, str], warn: bool = True
) -> Iterator[str]:
    """`decode_noted` a block at a time, adding to `note`. The first block beyond ASCII decides the encoding."""
    problem = f"is not text in {given}, which --encoding names" if given else "is not a text file"
    encoding, decoder, done, is_blank = "ascii", None, 0, True
    for block, following in pairwise(chain(blocks, [b""])):
        try:
            if not decoder and (given or not block.isascii() or b"\0" in block):
                encoding = given or _detected(block, following)
                decoder = _decoder(encoding, block)
            begun = len(decoder.getstate()[0]) if decoder else 0  # bytes of a character that the last block cut
            text = decoder.decode(block, final=not following) if decoder else block.decode(encoding)
        except UnicodeDecodeError as error:
            at = done - begun + error.start + 1
            raise WalktalkError(f"{path} {problem}: byte {at:,} cannot be read as {encoding}") from error
        except (LookupError, ValueError) as error:
            raise WalktalkError(f"unknown encoding {encoding!r}: expected one such as utf-8, cp1250 or gbk") from error
        if "\0" in text:
            raise WalktalkError(f"{path} {problem}: it holds zero bytes")
        text, done = text.removeprefix("\ufeff") if is_blank else text, done + len(block)
        is_blank = is_blank and (not text or text.isspace())
        if is_blank and not following:
            break
        if not note and not is_blank and codecs.lookup(encoding).name not in ("ascii", "utf-8", "utf-8-sig"):
            note["encoding"] = encoding
            if warn and not given:
                advice = "If names look garbled, save it as UTF-8 or pass --encoding."
                log.warning("%s: reading it as %s. %s", path, encoding, advice)
        yield text
    if is_blank:
        raise WalktalkError(f"{path} is empty")


def _detected(block: bytes, following: bytes) -> str:
    import chardet

    if following and b"\0" not in block:  # the block may end inside a character, so go on to a line's end
        block += following.partition(b"\n")[0]
    # chardet names no encoding for binary data, nor for text that has many control characters.
    return chardet.detect(block, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"] or "utf-8"


def _decoder(encoding: str, start: bytes) -> codecs.IncrementalDecoder:
    "".encode(encoding)  # which refuses a codec that is not for text
    name = codecs.lookup(encoding).name
    lacks_mark = name in ("utf-16", "utf-32") and not start.lstrip(b"\0").startswith((b"\xff\xfe", b"\xfe\xff"))
    return codecs.getincrementaldecoder(f"{name}-le" if lacks_mark else name)()


def lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR alone: `str.splitlines` also splits at characters that a name may hold."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
