"""What writers leave in and beside a model folder, and its removal.

A folder of ours is known by its name and by what it holds, so that a user's own `parts-2024` is never taken for one.
"""

import logging
import os
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

LOCK = ".lock"
CHECKPOINTS = ".training"  # a training run's folder, when it cannot be beside the model
STAGING_PREFIX = ".saving-"
STAGED = "staged"  # the only entry of a staging folder
PARTS_PATTERN = r"parts-\d+"
ABANDONED_AFTER = 600  # seconds without a write, after which a staging folder that no lock guards counts as dead

_PENDING_MANIFEST = "manifest.json.new"  # left by the writers of formats 1 and 2
_IN_EVERY_MODEL = {"graph", "hints.json"}
_OF_EARLIER_FORMATS = {"profile", "reader"}
_PART_NAMES = (
    _IN_EVERY_MODEL | _OF_EARLIER_FORMATS | {"encoder", "index", "names", "parser", "talker", "vocabulary", "walker"}
)

log = logging.getLogger(__name__)


def is_vacant(folder: Path) -> bool:
    """Whether a folder is empty, but for what a first save that is running, or was killed, has put there."""
    entries = list(folder.iterdir())
    had_writer = (folder / LOCK).is_file() and (folder / LOCK).stat().st_size == 0
    return all(
        entry.name in (CHECKPOINTS, "lost+found")  # the second is at the top of a newly formatted volume
        or (had_writer and (entry.name == LOCK or _is_staging(entry) or _is_parts(entry)))
        or not os.path.lexists(entry)  # a running writer removed it after it was listed
        for entry in entries
    )


def clear_staging(folder: Path) -> None:
    """Remove the staging folders of a model. The caller holds its lock, so none of them is in use."""
    for entry in list(folder.iterdir()):
        if _is_staging(entry):
            _remove(entry)
    with suppress(OSError):
        (folder / _PENDING_MANIFEST).unlink()


def clear_parts(folder: Path, keep: str, part_names: Collection[str]) -> None:
    """Remove every `parts-N` but `keep`, whose entries are `part_names`. The caller holds the lock."""
    for entry in list(folder.iterdir()):
        if entry.name != keep and _is_parts(entry, part_names):
            _remove(entry)


def clear_beside(folder: Path) -> None:
    """Remove the staging folders that the writers of formats 1 and 2 left beside a model on its first save.

    They name no model and hold no lock, so only their age shows that their writer is dead.
    """
    with suppress(OSError):  # the parent need not be readable
        if any((folder.parent / name).exists() for name in (LOCK, "manifest.json")):
            return  # the parent is a model too, and these are for its own writers to clear
        for entry in list(folder.parent.glob(f"{STAGING_PREFIX}*")):
            with suppress(OSError):  # another model's writer may be clearing it too
                if _is_staging(entry) and time.time() - _last_written(entry) > ABANDONED_AFTER:
                    _remove(entry)


def _is_staging(path: Path) -> bool:
    entries = _entries(path) if path.name.startswith(STAGING_PREFIX) else None
    return entries is not None and entries <= {STAGED}


def _is_parts(path: Path, part_names: Collection[str] = ()) -> bool:
    """Whether this is a model's folder of parts: a whole one, or what an interrupted removal left of one."""
    entries = _entries(path) if re.fullmatch(PARTS_PATTERN, path.name) else None
    return entries is not None and (entries >= _IN_EVERY_MODEL or entries <= _PART_NAMES.union(part_names))


def _entries(path: Path) -> set[str] | None:
    """The names in a folder, or None for a file, a link or a folder that cannot be read."""
    try:
        return None if path.is_symlink() else {entry.name for entry in path.iterdir()}
    except OSError:
        return None


def _last_written(folder: Path) -> float:
    return max(path.lstat().st_mtime for path in (folder, *folder.rglob("*")))


def _remove(folder: Path) -> None:
    """Remove as much as the system allows. Windows, for one, keeps a file that any process has mapped."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        log.info("could not remove %s; a later save will try again", folder)
