"""Download OpenDialKG's official files, and split its dialogues."""

import csv
import hashlib
import io
import logging
import re
import tempfile
from collections.abc import Iterator
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError

from walktalk.errors import WalktalkError
from walktalk.read.dialogue.read import read_dialogues
from walktalk.read.files import check_size, read_text

log = logging.getLogger(__name__)

URL = "https://raw.githubusercontent.com/facebookresearch/opendialkg/main/data"
LICENCE = (
    "OpenDialKG (Moon, Shah, Kumar and Subba, ACL 2019) is licensed under CC BY-NC 4.0: give credit, and make no "
    "commercial use of it (https://creativecommons.org/licenses/by-nc/4.0/)."
)
TIMEOUT = 30.0  # seconds of silence from the server
DIALOGUES, GRAPH, NOTICE = "opendialkg.csv", "opendialkg_triples.txt", "LICENCE.txt"
SPLITS = ("train", "valid", "test")
_FILES = (GRAPH, *(f"{split}.csv" for split in SPLITS), NOTICE)


def fetch_opendialkg(out: Path, seed: int, base_url: str, force: bool) -> dict[str, int]:
    """Write the graph and a 70/15/15 split to `out`, and count each split's dialogues. A failure changes nothing."""
    if not base_url.lower().startswith(("http://", "https://")):
        raise WalktalkError(f"the address {base_url!r} must start with http:// or https://")
    try:
        _check_destination(out, force)
        # Staged on the same disk as `out`, and no folder is made until there is something to put in it.
        out = out.resolve()
        nearest = next(folder for folder in (out, *out.parents) if folder.exists())
        with tempfile.TemporaryDirectory(prefix=".opendialkg-", dir=nearest) as scratch:
            (staged := Path(scratch, "new")).mkdir()
            urls = {name: f"{base_url.rstrip('/')}/{name}" for name in (DIALOGUES, GRAPH)}
            _download(urls[DIALOGUES], whole := Path(scratch, DIALOGUES))
            counts = split_dialogues(urls[DIALOGUES], whole, staged, seed)
            _download(urls[GRAPH], staged / GRAPH)
            _check_graph(urls[GRAPH], staged / GRAPH)
            (staged / NOTICE).write_text(f"{LICENCE}\nSplit 70/15/15 by dialogue, with the seed {seed}.\n", "utf-8")
            _publish(staged, out)
    except OSError as error:
        raise WalktalkError(f"cannot write to {out}: {error.strerror or error}") from error
    return counts


def _check_destination(out: Path, force: bool) -> None:
    if out.exists() and not out.is_dir():
        raise WalktalkError(f"{out} is a file; choose a folder for --out")
    for file in (out / name for name in _FILES):
        if file.is_dir():
            raise WalktalkError(f"{file} is a folder; choose another --out")
        if file.exists() and not force:
            raise WalktalkError(f"{file} exists. Choose another --out, or replace it with --force.")


def _download(url: str, file: Path) -> None:
    log.info("downloading %s", url)
    with file.open("wb") as stream:
        for chunk in _chunks(url):
            check_size(url, stream.tell() + len(chunk))
            stream.write(chunk)


def _chunks(url: str) -> Iterator[bytes]:
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=TIMEOUT) as response:
            while chunk := response.read(1 << 20):
                yield chunk
            if response.length:  # what the server promised and did not send
                raise IncompleteRead(b"")
    except (OSError, HTTPException, ValueError) as error:
        raise WalktalkError(f"cannot download {url}: {_cause(error)}. Nothing was written.") from error


def _cause(error: object) -> str:
    if isinstance(error, HTTPError):
        return f"the server answered {error.code} {error.reason}"
    if isinstance(error, URLError):
        return _cause(error.reason)
    if isinstance(error, TimeoutError):
        return f"the server sent nothing for {TIMEOUT:g} seconds"
    if isinstance(error, IncompleteRead | ConnectionResetError):
        return "the connection closed before the end of the file"
    return str(getattr(error, "strerror", None) or error).strip()


def _not_official(url: str, why: str) -> WalktalkError:
    return WalktalkError(f"{url} is cut short, or is not OpenDialKG's file: {why}. Nothing was written.")


def split_dialogues(url: str, whole: Path, folder: Path, seed: int) -> dict[str, int]:
    """Rows are dealt by a hash of the seed and their number, which no version of Python or NumPy changes."""
    try:
        count = len(read_dialogues(whole))
        header, *rows = filter(any, csv.reader(io.StringIO(read_text(whole), newline=""), strict=True))
    except (WalktalkError, csv.Error) as error:
        why = str(error).replace(f"{whole}, ", "").replace(str(whole), "it")
        raise _not_official(url, re.split(r"\. |: expected", why)[0]) from error
    if "Messages" not in header or len(rows) != count or any(len(row) != len(header) for row in rows):
        raise _not_official(url, "expected a Messages column, and rows as long as the header")
    order = sorted(range(count), key=lambda at: hashlib.sha256(f"{seed} {at}".encode()).digest())
    held = (15 * count + 50) // 100
    parts = dict(zip(SPLITS, (order[2 * held :], order[:held], order[held : 2 * held]), strict=True))
    for split, part in parts.items():
        with (folder / f"{split}.csv").open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([header, *(rows[at] for at in sorted(part))])
    return {split: len(part) for split, part in parts.items()}


def _check_graph(url: str, file: Path) -> None:
    """A server that gives no length can stop anywhere, and a proxy can answer with a page of its own."""
    first, *_, last = 2 * file.read_bytes().strip(b"\r\n").split(b"\n")
    if first.count(b"\t") != 2 or last.count(b"\t") != 2:
        raise _not_official(url, "expected three tab-separated cells on each line")


def _publish(staged: Path, out: Path) -> None:
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        staged.rename(out)
        return
    for name in _FILES:  # all go before any comes, so that a kill never leaves splits of two seeds side by side
        (out / name).unlink(missing_ok=True)
    for name in _FILES:
        (staged / name).rename(out / name)
