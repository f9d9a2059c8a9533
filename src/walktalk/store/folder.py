"""The model folder: a manifest, and one numbered folder of parts that it points to.

Saving moves a new folder of parts in and then replaces the manifest, so a reader sees the old model or the new one.
"""

import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.graph.arrays import MAPPED

FORMAT = 2
KIND = "walktalk model"
MANIFEST = "manifest.json"
_PARTS = r"parts-\d+"


class EncoderInfo(BaseModel):
    name: str
    revision: str


class Manifest(BaseModel):
    kind: str = KIND
    format_version: int = FORMAT
    settings: dict[str, Any]
    encoder: EncoderInfo
    graph: dict[str, int]
    metrics: dict[str, Any] = {}
    run: str = ""  # identifies the inputs and settings of the training run
    parts: str = Field(default="parts-1", pattern=f"^{_PARTS}$")
    files: dict[str, tuple[int, int | None]] = {}  # size and CRC-32


def check_destination(out: Path) -> None:
    """Refuse a place where saving would destroy something that is not a model."""
    if out.exists() and not (out.is_dir() and (not any(out.iterdir()) or _stored(out) is not None)):
        raise WalktalkError(f"{out} exists and is not a walktalk model, so it is left as it is; choose another --out")


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A place to write a model, from which a rename reaches `out`."""
    check_destination(out)
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".saving-", dir=out if current_parts(out) else out.resolve().parent) as folder:
        yield Path(folder) / "staged"


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Wait for any other update of a model folder to finish."""
    from filelock import FileLock

    with FileLock(folder / ".lock"):
        yield


def current_parts(folder: Path) -> object:
    """What the manifest points to. It changes with every save."""
    return (_stored(folder) or {}).get("parts") if folder.is_dir() else None


def publish(staged: Path, manifest: Manifest, out: Path) -> None:
    """Make the parts in `staged/parts` the model at `out`."""
    check_destination(out)
    files = sorted(file for file in (staged / "parts").rglob("*") if file.is_file())
    for file in files:
        file.chmod(staged.stat().st_mode & 0o666)  # safetensors writes files that only their owner can read
        _sync(file)
    old = [path for path in out.glob("parts-*") if re.fullmatch(_PARTS, path.name)]
    name = f"parts-{max((int(path.name[6:]) for path in old), default=0) + 1}"
    sums = {file.relative_to(staged / "parts").as_posix(): _fingerprint(file) for file in files}
    (staged / MANIFEST).write_text(
        manifest.model_copy(update={"parts": name, "files": sums}).model_dump_json(indent=1), "utf-8"
    )
    _sync(staged / MANIFEST)
    (staged / "parts").rename(staged / name)
    if not out.exists():
        staged.rename(out)
        return
    if not (out / MANIFEST).exists():  # claim an empty folder first, so that a rerun after a kill may still use it
        (out / MANIFEST).write_text(json.dumps({"kind": KIND}), "utf-8")
    shutil.move(staged / name, out / name)
    Path(shutil.move(staged / MANIFEST, out / f"{MANIFEST}.new")).replace(out / MANIFEST)
    for path in old:
        shutil.rmtree(path)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a folder whose files are all as they were saved."""
    if not (folder / MANIFEST).exists():
        raise WalktalkError(f"{folder} is not a model folder: it has no {MANIFEST}")
    if (stored := _stored(folder)) is None:
        raise damaged(folder, f"{MANIFEST} is unreadable, or is not walktalk's")
    if isinstance(version := stored.get("format_version"), int) and version > FORMAT:
        raise WalktalkError(
            f"{folder} has format {version}, newer than this walktalk reads ({FORMAT}); upgrade walktalk"
        )
    try:
        manifest = Manifest.model_validate(stored)
    except ValidationError as error:
        raise damaged(folder, f"{MANIFEST}: {first_problem(error)}") from error
    for name, saved in manifest.files.items():
        file = folder / manifest.parts / name
        if not file.is_file():
            raise damaged(folder, f"{manifest.parts}/{name} is missing")
        if _fingerprint(file) != saved:
            raise damaged(folder, f"{manifest.parts}/{name} has changed since it was saved")
    return manifest


def damaged(folder: Path, cause: str) -> WalktalkError:
    return WalktalkError(f"the model folder {folder} is damaged: {cause}. Copy it again, or train it again.")


def _stored(folder: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return stored if isinstance(stored, dict) and stored.get("kind") == KIND else None


def _fingerprint(file: Path) -> tuple[int, int | None]:
    size = file.stat().st_size
    if size > MAPPED:  # checked by its size alone, so that opening it reads none of it
        return size, None
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return size, checksum


def _sync(file: Path) -> None:
    with file.open("r+b") as stream:
        os.fsync(stream.fileno())
