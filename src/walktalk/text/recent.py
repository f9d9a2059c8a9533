"""The token states of the latest messages, which the next turns of their conversations will need again."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from walktalk.text.encoder import Encoded, Encoder

KEPT = 512


class RecentStates:
    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self._kept: OrderedDict[str, Encoded] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> list[Encoded]:
        """Each text's token states. Texts that are not in the cache are encoded in batches."""
        with self._lock:
            found = {text: self._kept.get(text) for text in texts}
        new = [text for text, encoded in found.items() if encoded is None]
        made = {new[at]: encoded for at, encoded in self.encoder.run(new, self.encoder.turn_tile)} if new else {}
        states = {text: encoded or made[text] for text, encoded in found.items()}
        with self._lock:
            for text, encoded in states.items():
                self._kept[text] = encoded
                self._kept.move_to_end(text)
            while len(self._kept) > KEPT:
                self._kept.popitem(last=False)
        return [states[text] for text in texts]
