"""The hidden folder where a run keeps its checkpoints until the model is saved."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from walktalk.errors import WalktalkError
from walktalk.store.leftovers import CHECKPOINTS

_LOCK = "lock"


def run_folder(out: Path) -> Path:
    """Where the run that trains `out` works: beside it, or inside it if only `out` is writable (a mounted volume)."""
    out = out.resolve()
    inside = out / CHECKPOINTS
    if inside.is_dir() or (out.is_dir() and not os.access(out.parent, os.W_OK)):
        return inside
    return out.with_name(f".{out.name}{CHECKPOINTS}")


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary run folder for the processes other than rank 0, whose checkpoints are not kept."""
    with TemporaryDirectory(prefix="walktalk-") as folder:
        yield Path(folder)


@contextmanager
def running(out: Path, identity: str, resume: bool) -> Iterator[Path]:
    """Lock the run's folder against other runs, and yield a place in it for checkpoints.

    `identity` is a digest of the inputs and settings; with `resume`, the checkpoints of the same identity are kept.
    The folder is removed on success, and on a failure that leaves nothing to resume.
    """
    folder = run_folder(out)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout as error:
        raise WalktalkError(f"another run is training {out}") from error
    checkpoints = folder / identity
    with lock:
        earlier = [path for path in folder.iterdir() if path.is_dir()]
        if resume and any(path != checkpoints and any(path.glob("*.safetensors")) for path in earlier):
            raise WalktalkError(
                f"cannot resume {out}: the files or settings differ from the interrupted run's. "
                "Repeat its command, or leave out --resume to start again."
            )
        for path in earlier:
            if not (resume and path == checkpoints):
                shutil.rmtree(path)
        checkpoints.mkdir(exist_ok=True)
        try:
            yield checkpoints
        except WalktalkError:
            if not any(checkpoints.glob("*.safetensors")):
                _remove(folder, checkpoints)
            raise
        _remove(folder, checkpoints)
    with suppress(OSError):  # Windows gives up the lock's file only once it is released
        folder.rmdir()


def _remove(folder: Path, checkpoints: Path) -> None:
    """Remove the run's folder while its lock is held, the lock last, so that the next run's files are never touched."""
    shutil.rmtree(checkpoints, ignore_errors=True)
    with suppress(OSError):
        (folder / _LOCK).unlink()
        folder.rmdir()
