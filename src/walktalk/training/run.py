"""The hidden folder beside `--out` where a run keeps its checkpoints until the model is saved."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from walktalk.errors import WalktalkError


def run_folder(out: Path) -> Path:
    out = out.resolve()
    return out.with_name(f".{out.name}.training")


@contextmanager
def scratch() -> Iterator[Path]:
    """The folder of a process that writes nothing to keep."""
    with TemporaryDirectory(prefix="walktalk-") as folder:
        yield Path(folder)


@contextmanager
def running(out: Path, identity: str, resume: bool) -> Iterator[Path]:
    """Hold the run's folder. It is removed on success, and on a failure that leaves nothing to resume."""
    folder = run_folder(out)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout as error:
        raise WalktalkError(f"another run is training {out}") from error
    mine = folder / identity
    with lock:
        earlier = [path for path in folder.iterdir() if path.is_dir()]
        if resume and any(path != mine and any(path.glob("*.safetensors")) for path in earlier):
            raise WalktalkError(
                f"cannot resume {out}: the files or settings differ from the interrupted run's. "
                "Repeat its command, or leave out --resume to start again."
            )
        for path in earlier:
            if not (resume and path == mine):
                shutil.rmtree(path)
        mine.mkdir(exist_ok=True)
        try:
            yield mine
        except WalktalkError:
            if not any(mine.glob("*.safetensors")):
                shutil.rmtree(folder, ignore_errors=True)
            raise
    shutil.rmtree(folder, ignore_errors=True)
