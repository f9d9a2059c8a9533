"""What a `Bot` returns."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

Status = Literal["answered", "unknown", "ambiguous", "no_entity"]


@dataclass(frozen=True)
class Entity:
    id: str
    name: str


@dataclass(frozen=True)
class Path:
    """A walk: `[head, relation, tail]` triples of display names, and the ids of its entities in order."""

    triples: list[list[str]]
    ids: list[str]
    score: float


@dataclass(frozen=True)
class Step:
    """The attention after some hops: on entities by id, and on the one-hop paths that it just took."""

    nodes: dict[str, float]
    edges: list[Path]


@dataclass(frozen=True)
class Answer:
    text: str
    status: Status
    answers: list[Entity]
    total: int  # how many answers there are, listed or not
    paths: list[Path]
    evidence: list[list[str]]
    confidence: float | None = None  # that the best answer to a specific question is right

    def as_json(self, reply: bool = True) -> dict[str, Any]:
        """The shape that `predict` and `ask --json` print."""
        return {
            "status": self.status,
            **({"reply": self.text, "evidence": self.evidence} if reply else {}),
            "answers": [asdict(entity) for entity in self.answers],
            "total": self.total,
            "confidence": self.confidence,
            "paths": [asdict(path) for path in self.paths],
        }
