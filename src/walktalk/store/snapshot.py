"""Noticing that a model folder has changed, and whether its files were replaced or written over in place."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from walktalk.graph.arrays import mapped_files
from walktalk.store.folder import MANIFEST, current_parts


class FileState(NamedTuple):
    inode: int
    size: int
    modified: int  # nanoseconds
    mode: int


@dataclass(frozen=True)
class Snapshot:
    """The state of a folder's manifest and of the files that it points to. Two are equal if nothing has changed."""

    files: dict[Path, FileState]

    @classmethod
    def of(cls, folder: Path) -> "Snapshot":
        """It is empty for a graph file, and for a folder that is missing or unreadable."""
        try:
            files = [folder / MANIFEST, *(folder / str(current_parts(folder))).rglob("*")]
            return cls({file: _state(file) for file in files})
        except (OSError, ValueError, RecursionError):
            return cls({})

    def mapped(self) -> "Snapshot":
        """Only the arrays that a loaded model maps into memory, and so goes on reading from the disk."""
        mapped = mapped_files({file: was.size for file, was in self.files.items()})
        return Snapshot({file: self.files[file] for file in mapped})

    def overwritten(self) -> bool:
        """Whether a file has since been written in place, as `cp` does. Deleting or replacing one harms no reader."""
        for file, was in self.files.items():
            try:
                now = _state(file)
            except OSError:
                continue
            if now.inode == was.inode and (now.size, now.modified) != (was.size, was.modified) and file.is_file():
                return True
        return False


def _state(file: Path) -> FileState:
    stat = file.stat()
    return FileState(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_mode)
