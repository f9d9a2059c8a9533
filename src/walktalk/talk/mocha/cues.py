"""Which relations people's words before a name have stated: "was in" is for a role, and never for a script."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

FEWEST = 3  # uses, for a cue to be known
TELLING = 0.6  # the share of its commonest relation, for a cue to state one
ADMITTED = 0.12  # the share that a relation needs of a telling cue


def _cues(gap: Sequence[str]) -> list[str]:
    return [*gap, *(" ".join(pair) for pair in pairwise(("<", *gap, ">")))]


class Cues:
    def __init__(self, shares: dict[str, dict[int, float]]) -> None:
        self.shares = shares
        self._telling = {cue for cue, relations in shares.items() if max(relations.values()) >= TELLING}

    @classmethod
    def learn(cls, uses: Iterable[tuple[Sequence[str], int]]) -> "Cues":
        """From the words before each name, and the relation that it stood in."""
        counts: dict[str, dict[int, int]] = {}
        for gap, relation in uses:
            for cue in dict.fromkeys(_cues(gap)):
                relations = counts.setdefault(cue, {})
                relations[relation] = relations.get(relation, 0) + 1
        totals = {cue: total for cue, relations in counts.items() if (total := sum(relations.values())) >= FEWEST}
        return cls({cue: {r: round(n / total, 4) for r, n in counts[cue].items()} for cue, total in totals.items()})

    def support(self, gap: Sequence[str], relation: int) -> float:
        """The relation's least share of any telling cue: 1 where there is none, and 0 where one rules it out."""
        least = min((self.shares[cue].get(relation, 0.0) for cue in _cues(gap) if cue in self._telling), default=1.0)
        return least if least >= ADMITTED else 0.0

    def familiar(self, gap: Sequence[str], relation: int) -> bool:
        """Whether the last words have led to this relation before."""
        return relation in self.shares.get(_cues(gap)[-2 if gap else -1], ())
