"""Which relations people's words around a name have stated: "was in" is for a role, and never for a script."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from walktalk.talk.mocha.story import Story

FEWEST = 3  # uses, for a cue to be known
TELLING = 0.6  # the share of its commonest relation, for a cue to state one
ADMITTED = 0.12  # the share that a relation needs of a telling cue
PROVEN = 1000  # a frame must have stated a relation once, and once more for every this many uses of all frames
CACHED = 1 << 15  # answers of `support`: the same few words stand before a name in turn after turn

Counts = dict[str, dict[int, int]]
Use = tuple[Sequence[str], str, int]  # the words, their frame, and the relation that they stated


def frame_before(story: Story) -> str:
    """The last three words before a name, and what they follow if they are fewer."""
    return " ".join([*("<name>" if len(story.said) > story.earlier else "<start>", *story.gap)[-3:], "_"])


def frame_after(story: Story) -> str:
    """The first four words after a sentence's only name."""
    return " ".join(["_", *story.gap[:4]])


def _cues(gap: Sequence[str]) -> list[str]:
    return [*gap, *(" ".join(pair) for pair in pairwise(("<", *gap, ">")))]


class Cues:
    def __init__(self, cues: Counts, frames: Counts, asides: Iterable[str]) -> None:
        """`asides` are the sentences that people wrote with no name in them."""
        self.cues, self.frames, self.asides = cues, frames, frozenset(asides)
        totals = {cue: sum(relations.values()) for cue, relations in cues.items()}
        self._telling = {
            c: n for c, n in totals.items() if n >= FEWEST and max(cues[c].values(), default=0) >= TELLING * n
        }
        self._enough = min(1 + sum(sum(relations.values()) for relations in frames.values()) // PROVEN, 4)
        self.support = lru_cache(maxsize=CACHED)(self._support)

    @classmethod
    def learn(cls, uses: Iterable[Use], asides: Iterable[str] = ()) -> "Cues":
        cues: Counts = {}
        frames: Counts = {}
        for gap, frame, relation in uses:
            for relations in (
                frames.setdefault(frame, {}),
                *(cues.setdefault(c, {}) for c in dict.fromkeys(_cues(gap))),
            ):
                relations[relation] = relations.get(relation, 0) + 1
        return cls(cues, frames, asides)

    def _support(self, gap: tuple[str, ...], relation: int) -> float:
        """The relation's least share of any telling cue: 1 where there is none, and 0 where one rules it out."""
        shares = (self.cues[cue].get(relation, 0) / self._telling[cue] for cue in _cues(gap) if cue in self._telling)
        least = min(shares, default=1.0)
        return least if least >= ADMITTED else 0.0

    def proven(self, frame: str, relation: int) -> bool:
        """Whether people have stated this relation in just these words."""
        return self.frames.get(frame, {}).get(relation, 0) >= self._enough
