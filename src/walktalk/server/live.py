"""The model that is serving, replaced when its folder changes."""

import gc
import logging
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from prometheus_client import Counter

from walktalk.errors import WalktalkError
from walktalk.store.folder import MANIFEST, current_parts, read_manifest

if TYPE_CHECKING:
    from walktalk.bot import Bot
    from walktalk.server.served import Served

POLL = 0.5  # seconds

log = logging.getLogger(__name__)


class Live:
    def __init__(self, source: Path, load: Callable[[], "Bot"]) -> None:
        self._source, self._load = source, load
        self._seen = _state(source) if current_parts(source) else None  # before loading, so that no change is missed
        self.now = _warmed(load())
        self._stopping = threading.Event()
        self._watcher: threading.Thread | None = None

    def start(self, reloads: Counter) -> None:
        if self._seen is not None:
            self._watcher = threading.Thread(target=self._watch, args=[reloads], name="walktalk-reload", daemon=True)
            self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._watcher:
            self._watcher.join()

    def _watch(self, reloads: Counter) -> None:
        last, retired = self._seen, list["weakref.ref[Bot]"]()
        while not self._stopping.wait(POLL):
            state = _state(self._source)
            if state == last != self._seen:  # changed, and no longer being written
                self._seen, old = state, weakref.ref(self.now.bot)
                if swapped := self._reload():
                    retired.append(old)
                reloads.labels("ok" if swapped else "failed").inc()
            if any(bot() is None for bot in retired):  # its last turn is over
                retired = [bot for bot in retired if bot()]
                _collect()
            last = state

    def _reload(self) -> bool:
        try:
            if not current_parts(self._source):
                read_manifest(self._source)  # says what is wrong, where `load` might take the folder for a graph
            self.now = _warmed(self._load())
        except Exception as error:  # whatever is wrong with the new model, the old one is still good
            cause = error if isinstance(error, WalktalkError | OSError) else repr(error)
            log.warning("%s changed but does not open, so the old model goes on serving: %s", self._source, cause)
        else:
            log.info("%s changed; now serving graph %s", self._source, self.now.bot.graph_version)
            return True
        _collect()
        return False


def _warmed(bot: "Bot") -> "Served":
    from walktalk.server.served import Served  # imports torch, which a SOURCE that is missing need not wait for

    return Served(bot)


def _state(folder: Path) -> list[object]:
    """Changes whenever the manifest does, or a file that it points to."""
    try:
        files = [folder / MANIFEST, *sorted((folder / str(current_parts(folder))).rglob("*"))]
        return [(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_mode) for stat in map(Path.stat, files)]
    except (OSError, ValueError, RecursionError):
        return []


def _collect() -> None:
    """A model's caches make cycles, and loading hid them from the collector."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
