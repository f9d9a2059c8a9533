"""Further words for a graph's relations and types, from aliases and from dialogues."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Glossary:
    """By stored name. The parser reads each phrase as another label of its relation or type."""

    relations: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
