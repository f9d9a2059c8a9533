"""What a `Bot` returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["answered", "unknown", "ambiguous", "no_entity"]


def with_arrows(triples: Sequence[Sequence[str]]) -> str:
    """A walk on one line.

    >>> with_arrows([["Ponyo", "directed by", "Miyazaki"], ["Miyazaki", "~written by", "Arrietty"]])
    'Ponyo ─directed by→ Miyazaki ←written by─ Arrietty'
    """
    hops = (f" ←{name[1:]}─ {tail}" if name.startswith("~") else f" ─{name}→ {tail}" for _, name, tail in triples)
    return triples[0][0] + "".join(hops)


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
    sources: list[list[str]] = field(default_factory=list)  # of each triple, if the graph has any

    def as_json(self) -> dict[str, Any]:
        sources = {"sources": self.sources} if self.sources else {}
        return {"triples": self.triples, "ids": self.ids, "score": self.score, **sources}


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
    sources: list[list[str]] = field(default_factory=list)  # of each fact of the evidence, if the graph has any
    graph_version: str = ""  # changes whenever the graph does

    def as_json(self, reply: bool = True) -> dict[str, Any]:
        """The shape that `predict` and `ask --json` print."""
        return {
            "status": self.status,
            **({"reply": self.text, "evidence": self.evidence} if reply else {}),
            **({"sources": self.sources} if reply and self.sources else {}),
            "answers": [{"id": entity.id, "name": entity.name} for entity in self.answers],
            "total": self.total,
            "confidence": self.confidence,
            "graph_version": self.graph_version,
            "paths": [path.as_json() for path in self.paths],
        }
