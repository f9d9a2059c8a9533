"""The model folder: a manifest, and one numbered folder of parts that it points to.

A writer takes the folder's lock, moves a new folder of parts in, and then replaces the manifest, so a reader sees the
old model or the new one. Readers take no lock, since the folder may be read-only. Everything that a save writes is
inside the folder, since its parent may be read-only or on another disk.
"""

import errno
import json
import logging
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.graph.arrays import MAPPED
from walktalk.read.urls import source_name
from walktalk.store import leftovers

FORMAT = 3
KIND = "walktalk model"
MANIFEST = "manifest.json"

T = TypeVar("T")

log = logging.getLogger(__name__)


class EncoderInfo(BaseModel):
    """Which pretrained encoder the model holds a copy of."""

    name: str
    revision: str
    digest: str = ""  # SHA-256 of its weights, which each start would otherwise work out


class Manifest(BaseModel):
    """The contents of manifest.json."""

    kind: str = KIND
    format_version: int = FORMAT
    settings: dict[str, Any]
    encoder: EncoderInfo
    graph: dict[str, int]  # how many entities, facts and so on it has
    metrics: dict[str, Any] = {}
    selection: dict[str, list[str]] = {}  # the `include` and `exclude` that the graph was read with
    run: str = ""  # identifies the inputs and settings of the training run
    parts: str = Field(default="parts-1", pattern=f"^{leftovers.PARTS_PATTERN}$")
    files: dict[str, tuple[int, int | None]] = {}  # size and CRC-32, by path within the parts


def check_destination(out: Path) -> None:
    """Refuse a place where saving would destroy something that is not a model."""
    folder = out.resolve()
    # The manifest is looked for last, because another writer's first save may add it at any moment.
    if folder.exists() and not (folder.is_dir() and (leftovers.is_vacant(folder) or _raw_manifest(folder) is not None)):
        raise WalktalkError(f"{out} exists and is not a walktalk model, so it is left as it is; choose another --out")


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """Become the only writer of the model at `out`, and yield the path at which to build what `publish` moves in.

    What killed writers left is cleared on entry, and the replaced parts on exit. So drop every reference to arrays
    that were mapped from those parts before leaving the block.
    """
    check_destination(out)
    folder = out.resolve()
    _make_durably(folder)
    with _locked(folder):
        _clear_leftovers(folder)
        leftovers.clear_beside(folder)
        try:
            yield Path(mkdtemp(prefix=leftovers.STAGING_PREFIX, dir=folder)) / leftovers.STAGED
        finally:
            _clear_leftovers(folder)


def publish(staged: Path, manifest: Manifest, out: Path) -> None:
    """Make the parts in `staged/parts` the model at `out`. Call it inside the `staging` block that gave `staged`.

    Each step is on the disk before the next begins, so that a power cut too leaves the old model or the new one.
    """
    check_destination(out)
    folder, parts = staged.parents[1], staged / "parts"  # the folder that is locked, even if a link has since moved
    contents = sorted(parts.rglob("*"))
    files = [path for path in contents if path.is_file()]
    for file in files:
        file.chmod(staged.stat().st_mode & 0o666)  # safetensors writes files that only their owner can read
    name = _next_parts(folder)
    fingerprints = {file.relative_to(parts).as_posix(): _fingerprint(file) for file in files}
    (staged / MANIFEST).write_text(
        manifest.model_copy(update={"parts": name, "files": fingerprints}).model_dump_json(indent=1), "utf-8"
    )
    for path in (*contents, parts, staged / MANIFEST):
        _sync(path)
    parts.rename(folder / name)
    _sync(folder)
    (staged / MANIFEST).replace(folder / MANIFEST)
    _sync(folder)


def current_parts(folder: Path) -> object:
    """The name of the parts that the manifest points to, or None if there is no model. Every save changes it."""
    return (_raw_manifest(folder) or {}).get("parts") if folder.is_dir() else None


def read_consistently(folder: Path, read: Callable[[], T]) -> T:
    """Call `read`, and call it again whenever a writer replaced the model as it ran.

    The old parts were then being removed, so neither an error nor a result can be trusted: a part that is optional
    would just seem to be absent.
    """
    while True:
        before = current_parts(folder)
        try:
            result = read()
        except Exception:
            if current_parts(folder) == before:
                raise
        else:
            if current_parts(folder) == before:
                return result


def read_manifest(folder: Path) -> Manifest:
    """The folder's manifest, once every file that it lists is found to be as it was saved."""
    return read_consistently(folder, lambda: _verified_manifest(folder))


def damaged(folder: Path, cause: str) -> WalktalkError:
    """The error for a model folder that cannot be opened."""
    return WalktalkError(f"the model folder {folder} is damaged: {cause}. Copy it again, or train it again.")


def _verified_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).exists():
        raise WalktalkError(f"{source_name(folder)} is not a model folder: it has no {MANIFEST}")
    if (stored := _raw_manifest(folder)) is None:
        raise damaged(folder, f"{MANIFEST} is unreadable, or is not walktalk's")
    if isinstance(version := stored.get("format_version"), int) and version > FORMAT:
        raise WalktalkError(
            f"{folder} has format {version}, newer than this walktalk reads ({FORMAT}); upgrade walktalk"
        )
    try:
        manifest = Manifest.model_validate(stored)
    except ValidationError as error:
        raise damaged(folder, f"{MANIFEST}: {first_problem(error)}") from error

    def fault(name: str) -> str | None:
        if not (file := folder / manifest.parts / name).is_file():
            return f"{manifest.parts}/{name} is missing"
        return (
            None
            if _fingerprint(file) == manifest.files[name]
            else f"{manifest.parts}/{name} has changed since it was saved"
        )

    def faults(names: Iterable[str]) -> list[str]:
        return list(filter(None, map(fault, names)))

    by_size = sorted(manifest.files, key=lambda name: manifest.files[name][0] * (manifest.files[name][1] is not None))
    with ThreadPoolExecutor(1) as pool:  # the largest file that is read, the encoder's, is near half of a folder
        largest = pool.submit(faults, by_size[-1:])
        if found := faults(by_size[:-1]) + largest.result():
            raise damaged(folder, found[0])
    return manifest


def _raw_manifest(folder: Path) -> dict[str, Any] | None:
    """The unchecked JSON of the manifest, or None if it is missing, unreadable or another program's."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return stored if isinstance(stored, dict) and stored.get("kind") == KIND else None


def _fingerprint(file: Path) -> tuple[int, int | None]:
    """A file's size and CRC-32."""
    size = file.stat().st_size
    if size > MAPPED:  # checked by its size alone, so that opening it reads none of it
        return size, None
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return size, checksum


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Wait for the folder's other writers, in any thread or process. The system frees a killed writer's lock.

    The file stays afterwards: were it deleted, one waiter could lock the old file and another a new one.
    """
    from filelock import FileLock, Timeout

    lock = FileLock(folder / leftovers.LOCK)
    try:
        held = lock.acquire(timeout=0)
    except Timeout:
        log.info("waiting for another writer of %s to finish", folder)
        held = lock.acquire()
    with held:
        yield


def _next_parts(folder: Path) -> str:
    """A free name with a higher number than the current parts', by which readers notice the change."""
    current = str(current_parts(folder))
    last = int(current.removeprefix("parts-")) if re.fullmatch(leftovers.PARTS_PATTERN, current) else 0
    return next(name for number in count(last + 1) if not os.path.lexists(folder / (name := f"parts-{number}")))


def _clear_leftovers(folder: Path) -> None:
    """Remove what the current model does not need. A failure is no error, since the next writer tries again."""
    with suppress(OSError):
        leftovers.clear_staging(folder)
        current = str(current_parts(folder))
        if not (re.fullmatch(leftovers.PARTS_PATTERN, current) and (folder / current).is_dir()):
            return  # the manifest is missing or damaged, so other parts may be the only copy
        _sync(folder)  # a writer may have been killed before its manifest reached the disk
        leftovers.clear_parts(folder, current, [part.name for part in (folder / current).iterdir()])


def _make_durably(folder: Path) -> None:
    """Create a folder and its missing parents, and write their names to the disk."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for path in missing:
        with suppress(PermissionError):  # a parent can be writable and yet not readable
            _sync(path.parent)


def _sync(path: Path) -> None:
    """Wait until a file's contents, or a folder's list of names, are on the disk."""
    is_folder = path.is_dir()
    if is_folder and os.name == "nt":  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if not (is_folder and error.errno in (errno.EINVAL, errno.ENOTSUP)):  # some network disks cannot sync one
            raise
    finally:
        os.close(descriptor)
