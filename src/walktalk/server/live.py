"""The model that is serving, replaced when its folder changes."""

import gc
import logging
import os
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from prometheus_client import Counter

from walktalk.errors import WalktalkError
from walktalk.store.folder import current_parts, read_manifest
from walktalk.store.snapshot import Snapshot

if TYPE_CHECKING:
    from walktalk.bot import Bot
    from walktalk.server.served import Served

POLL = 0.5  # seconds between looks at the folder

log = logging.getLogger(__name__)


class Live:
    """`now` is the model to answer with. Between `start` and `stop`, a thread keeps it in step with the folder."""

    def __init__(self, source: object, load: Callable[[], "Bot"]) -> None:
        source = source if isinstance(source, Path) else Path(os.devnull)  # a database's URL has no files to watch
        self._source, self._load = source, load
        was_model = current_parts(source)
        self.now = self._open()
        self._watches = bool(was_model or current_parts(source))  # a graph file is read once
        self._stopping = threading.Event()
        self._watcher: threading.Thread | None = None

    def start(self, reloads: Counter) -> None:
        if self._watches:
            self._watcher = threading.Thread(target=self._watch, args=[reloads], name="walktalk-reload", daemon=True)
            self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._watcher:
            self._watcher.join()

    def _open(self) -> "Served":
        """Load and warm the model, again if files were written over meanwhile: it could be half of each model."""
        while True:
            self._seen = Snapshot.of(self._source)  # before loading, so that no change is missed
            bot = self._load()
            from walktalk.server.served import Served  # a slow import, which a missing SOURCE need not wait for

            served = Served(bot, self._seen)
            if not self._seen.overwritten():
                return served

    def _watch(self, reloads: Counter) -> None:
        last, retired, spoiled = self._seen, list["weakref.ref[Bot]"](), False
        while not self._stopping.wait(POLL):
            state = Snapshot.of(self._source)
            if not spoiled and self.now.is_spoiled():
                log.warning("%s was written over in place; requests get 503 until it opens again", self._source)
            spoiled = self.now.is_spoiled()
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
        """Switch to the model that the folder now holds, and say whether it opened."""
        try:
            if not current_parts(self._source):
                read_manifest(self._source)  # says what is wrong, where `load` might take the folder for a graph
            self.now = self._open()
        except Exception as error:  # whatever is wrong with the new model, the worker goes on
            cause = error if isinstance(error, WalktalkError | OSError) else repr(error)
            outcome = "requests still get 503" if self.now.is_spoiled() else "the old model goes on serving"
            log.warning("%s changed but does not open, so %s: %s", self._source, outcome, cause)
        else:
            log.info("%s changed; now serving graph %s", self._source, self.now.bot.graph_version)
            return True
        _collect()
        return False


def _collect() -> None:
    """Free the models that are no longer used. Their caches make cycles, and loading hid those from the collector."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
