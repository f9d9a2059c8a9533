"""What a `Bot` returns."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

Status = Literal["answered", "unknown", "ambiguous", "no_entity"]
Cell = bool | int | float | str | None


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
class Table:
    """An answer as rows. `total` counts them all, and `rows` has at most 10,000.

    A cell is an entity's name, a plain number, a truth value, None, or else the text as the source has it.
    """

    columns: list[str]
    rows: list[list[Cell]]
    total: int

    def is_numeric(self, column: int) -> bool:
        """Whether a column holds plain numbers and nothing else, gaps aside."""
        return {type(row[column]) for row in self.rows} - {type(None)} in ({int}, {float}, {int, float})

    def as_json(self) -> dict[str, Any]:
        return {"columns": self.columns, "rows": self.rows, "total": self.total}


@dataclass(frozen=True)
class Alternative:
    """Another way to understand a question. `Bot.query` runs its `query`."""

    reading: str
    query: dict[str, Any]
    confidence: float


@dataclass(frozen=True)
class Answer:
    """A turn. Where the reply needs no walk, `paths` is worked out when first read, on the graph that answered."""

    text: str
    status: Status
    answers: list[Entity]
    total: int  # how many answers there are, listed or not
    paths: list[Path]
    evidence: list[list[str]]
    confidence: float | None = None  # that a question was understood rightly
    sources: list[list[str]] = field(default_factory=list)  # of each fact of the evidence, if the graph has any
    graph_version: str = ""  # changes whenever the graph does
    table: Table | None = None  # of an answered question or query
    query: dict[str, Any] | None = None  # the query that was run, as plain JSON values
    reading: str | None = None  # that query in one line of English
    sampled: bool = False  # more facts lie behind the answer than `evidence` lists
    alternatives: list[Alternative] = field(default_factory=list)  # the next likeliest readings of a question

    @property
    def answer_paths(self) -> list[Path]:
        """Of a question, just the paths to its answers, which cost no walk. Of any other turn, `paths`."""
        own: list[Path] | None = vars(self).get("_answer_paths")
        return self.paths if own is None else own

    def as_json(self, reply: bool = True, paths: bool = True) -> dict[str, Any]:
        """The shape that `predict` and `ask --json` print."""
        return {
            "status": self.status,
            **({"reply": self.text, "evidence": self.evidence} if reply else {}),
            **({"sources": self.sources} if reply and self.sources else {}),
            **({"sampled": True} if reply and self.sampled else {}),
            "table": self.table.as_json() if self.table else None,
            "query": self.query,
            "reading": self.reading,
            "answers": [{"id": entity.id, "name": entity.name} for entity in self.answers],
            "total": self.total,
            "confidence": self.confidence,
            "alternatives": [asdict(alternative) for alternative in self.alternatives],
            "graph_version": self.graph_version,
            **({"paths": [path.as_json() for path in self.paths]} if paths else {}),
        }

    def __getstate__(self) -> dict[str, Any]:
        """A pickle or a copy holds the paths, and not the model that finds them."""
        paths = self.paths
        return {name: value for name, value in vars(self).copy().items() if name != "_find_paths"} | {"paths": paths}

    if not TYPE_CHECKING:  # a type checker would take every misspelt attribute to exist

        def __getattr__(self, name):
            """Python calls this only for what is not set. Threads that race here all get the first one's list."""
            state = vars(self)
            if name == "paths" and (find := state.get("_find_paths")):
                state.setdefault("paths", find())
                state.pop("_find_paths", None)
            return object.__getattribute__(self, name)


def with_lazy_paths(answer: Answer, find: Callable[[], list[Path]], answer_paths: list[Path]) -> Answer:
    """A copy whose `paths` are those that `find` gives, if they are ever read."""
    lazy = replace(answer)
    vars(lazy).update(_find_paths=find, _answer_paths=answer_paths)
    del vars(lazy)["paths"]
    return lazy
