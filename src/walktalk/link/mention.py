"""What the linker finds in one message."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.link.index import Form
from walktalk.link.utterance import Utterance

SURE = 0.5  # the confidence from which a mention counts as naming its entity
CLEAR = 0.7  # and from which its words cannot be meant as common ones


class Mention(NamedTuple):
    entity: int
    first: int  # word positions
    stop: int
    form: Form
    confidence: float  # by rule; the walker's start scorer learns its own view
    coverage: float = 1.0  # the share of the name that was written
    spelling: float = 1.0
    marked: bool = False
    rarity: float = 1.0
    verbatim: bool = False  # the name to the letter
    nested: bool = False  # part of a longer mention

    @property
    def span(self) -> tuple[int, int]:
        return self.first, self.stop


@dataclass(frozen=True)
class Reading:
    """A message's mentions, the most confident first."""

    utterance: Utterance
    mentions: tuple[Mention, ...]
    touched: Ints  # sorted: the entities that share a word with the message
    overlap: NDArray[np.float32]  # [touched]: the share of each name that the message holds

    @cached_property
    def sure(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.confidence >= SURE]
