"""What the talker's network is told of one turn. L tokens, C candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from walktalk.graph.arrays import Ints
from walktalk.read.dialogue import Message
from walktalk.talk.mocha.candidates import Candidates
from walktalk.text.encoder import Encoded, Floats

HEARD = 40  # tokens of the last message
FLAGS = 4


class TurnInputs(NamedTuple):
    tokens: NDArray[np.float16]  # [L, text]: the encoder's states of the last message
    flags: Floats  # [FLAGS]
    focus: int  # the relation to speak of first
    entities: Ints  # [C]
    features: Floats  # [C, FEATURES]
    arrival: Ints  # [C]: the relation by which the walker reached each

    @classmethod
    def of(cls, history: Sequence[Message], table: Candidates, encoded: Encoded, focus: int) -> "TurnInputs":
        last = history[-1]
        flags = [last.role == "user", last.role != "user", len(history) == 1, "?" in last.content]
        return cls(
            tokens=encoded.states[-HEARD:].astype(np.float16),
            flags=np.array(flags, dtype=np.float32),
            focus=focus,
            entities=table.entities,
            features=table.features,
            arrival=np.array([table.relation(route[-1] if route else None) for route in table.routes], dtype=np.int64),
        )
