"""A subject's relations, with the ways that people ask for them."""

from dataclasses import dataclass, field
from pathlib import Path

PHRASEBOOK = Path(__file__).parent / "phrasebook"


@dataclass(frozen=True)
class Entry:
    """One relation. Pairs are (forwards, backwards) or (head, tail); in a phrase, X is where the walk starts."""

    names: list[str]
    types: tuple[str, str]
    examples: list[tuple[str, str]]
    inverse: list[str] = field(default_factory=list)  # names of its reverse
    mutual: bool = False
    questions: tuple[list[str], list[str]] = ([], [])
    tails: list[str] = field(default_factory=list)  # "X's maker"
    heads: list[str] = field(default_factory=list)  # "made by X"


@dataclass(frozen=True)
class Domain:
    name: str
    entries: list[Entry]
    unanswered: dict[str, list[str]]  # by type: questions that no entry answers


def phrasebook() -> list[Domain]:
    return [_read(file) for file in sorted(PHRASEBOOK.glob("*.txt"))]


def _read(file: Path) -> Domain:
    domain = Domain(file.stem, [], {})
    for block in file.read_text("utf-8").strip().split("\n\n"):
        lines = [line.split(": ", 1) for line in block.splitlines()]
        for kind, questions in (value.split(": ", 1) for key, value in lines if key == "unanswered"):
            domain.unanswered.setdefault(kind, []).extend(questions.split(" | "))
        if "relation" in (fields := {key: value.split(" | ") for key, value in lines}):
            inverse = fields.get("inverse", [])
            domain.entries.append(
                Entry(
                    names=fields["relation"],
                    types=_pair(fields["types"][0]),
                    examples=list(map(_pair, fields["examples"])),
                    inverse=[] if inverse == ["same"] else inverse,
                    mutual=inverse == ["same"],
                    questions=(fields["ask"], fields["ask back"]),
                    tails=fields.get("tail", []),
                    heads=fields["heads"],
                )
            )
    return domain


def _pair(text: str) -> tuple[str, str]:
    first, second = text.split(" > ", 1)
    return first, second
