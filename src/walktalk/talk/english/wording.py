"""From paths to sentences."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.labels import spoken
from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.grammar import flag_shape, shape_of
from walktalk.talk.english.inflect import indefinite, singular
from walktalk.talk.english.overrides import Override, read_override
from walktalk.talk.english.pronouns import pronoun
from walktalk.talk.english.shapes import Shape, Verb
from walktalk.talk.english.spelling import split_relation

_OWNERS_SEEN = 10  # of a relation, to tell what kind of thing has it

Triple = tuple[str, str, str]
"""Display names in walking order; `~relation` is a fact walked backwards."""


class Wording:
    """Says paths in English.

    `overrides` maps a relation, as the graph spells it, to a template such as "{head} reports to {tail}", or to a
    table with a `forward` and optionally a `backward` template. Head and tail are always those of the stored fact.

    With a `graph`, the sentences follow its columns' kinds: a 0 in a column of flags is a "not".

    >>> Wording().say([[("Hayao Miyazaki", "~directed_by", "Ponyo")]])
    'Hayao Miyazaki directed Ponyo.'
    """

    def __init__(
        self, overrides: Mapping[str, str | Mapping[str, str]] | None = None, graph: Graph | None = None
    ) -> None:
        self._overrides = {relation: read_override(relation, value) for relation, value in (overrides or {}).items()}
        self._graph = graph

    def override(self, relation: str) -> Override | None:
        """The user's own sentences for a relation, if there are any."""
        return self._overrides.get(relation)

    def passive(self, relation: str) -> str | None:
        """ "published by", for a bare "published" that only books have, since a book publishes nothing."""
        if self._graph is None or spoken(relation) not in lex.MAKING:
            return None
        schema = self._graph.schema
        with suppress(WalktalkError):
            column = schema.column(None, relation)
            types = [schema.types_of(owner) for owner in column.owners[:_OWNERS_SEEN].tolist()]
            nouns = [{singular(spoken(name).rpartition(" ")[2]) for name in own} for own in types]
            if column.property.kind in ("link", "text") and all(own & lex.WORKS for own in nouns):
                return f"{spoken(relation)} by"
        return None

    def _shape(self, relation: str, tails: Sequence[str]) -> Shape:
        if (true := self._truth(relation, tails)) is None:
            return shape_of(self._label(relation, tails[0]), tails)
        return flag_shape(relation, true) or Verb("has", tail=f'"{split_relation(relation).label}" listed as {{tail}}')

    def _label(self, relation: str, tail: str) -> str:
        """The "id" of a foreign key is left out where the tail is the row that it refers to, and not the key."""
        graph, label = self._graph, spoken(relation, link=True)
        if graph is None or label == spoken(relation):
            return self.passive(relation) or relation
        return label if any(graph.type_of[entity] >= 0 for entity in graph.find_any_case(tail)) else relation

    def _truth(self, relation: str, tails: Sequence[str]) -> bool | None:
        """What a tail such as 0 or T means, where the graph's schema has the relation as a flag."""
        if self._graph is None or len(tails) != 1 or tails[0].lower() not in ("0", "1", "t", "f", "y", "n"):
            return None
        with suppress(WalktalkError):
            if (column := self._graph.schema.column(None, relation)).property.kind == "truth":
                return bool(column.parse(tails[0]).low)
        return None

    def say(self, paths: Sequence[Sequence[Triple]], *, more: int = 0, also: bool = False) -> str:
        """State paths that share their start and their relations.

        `more` counts the answers left out, and `also` says that others were given earlier.
        """
        if not paths or not paths[0]:
            return ""
        relations = [relation for _, relation, _ in paths[0]]
        sentences: list[str] = []
        ends_with_middle = False
        for hop, walked in enumerate(relations):
            relation, backward = walked.removeprefix("~"), walked.startswith("~")
            before = relations[hop - 1] if hop else ""
            turns_back = bool(hop) and before != walked and before.removeprefix("~") == relation
            again = turns_back or (also and hop == len(relations) - 1)
            known, answer = ("{tail}", "{head}") if backward else ("{head}", "{tail}")
            override = self._overrides.get(relation)
            relative = None
            if ends_with_middle and not override:
                relative = pronoun(before.removeprefix("~"), tail=not before.startswith("~"))
                relative = relative or pronoun(relation, tail=backward)
            groups = _answers_by_entity(paths, hop)
            if override and not override.takes_list(backward):
                groups = [(entity, [name]) for entity, names in groups for name in names]
            # After several hops, the answers left out may lie behind other middle entities.
            counted = more if len(relations) == 1 and (not override or override.takes_list(backward)) else 0
            more -= counted
            for entity, names in groups:
                heads, tails = (names, [entity]) if backward else ([entity], names)
                shape = override or self._shape(relation, tails)
                template = shape.template(backward, len(names) + counted > 1, again)
                joins = relative is not None and template.startswith(f"{known} ")
                if joins:
                    template = template.removeprefix(known)
                text = _fill(template, heads, tails, counted, backward)
                sentences.append(f"{sentences.pop()}, {relative}{text}" if joins else text)
                ends_with_middle = template.endswith(answer) and len(groups) == len(names) == 1
                ends_with_middle = ends_with_middle and not (joins or override)
        if more > 0:
            sentences.append(f"There {'is' if more == 1 else 'are'} {more} more")
        return " ".join(text if text.endswith((".", "!", "?", "…", "。")) else f"{text}." for text in sentences)


def _answers_by_entity(paths: Sequence[Sequence[Triple]], hop: int) -> list[tuple[str, list[str]]]:
    groups: dict[str, dict[str, None]] = {}
    for path in paths:
        groups.setdefault(path[hop][0], {})[path[hop][2]] = None
    return [(entity, list(names)) for entity, names in groups.items()]


def _fill(template: str, heads: list[str], tails: list[str], more: int, backward: bool) -> str:
    """Substitute in one pass, so that a name which looks like a placeholder stays text."""
    values = {
        "head": listed(heads, more if backward else 0),
        "tail": listed(tails, 0 if backward else more),
        "a tail": listed([indefinite(tail) for tail in tails], 0 if backward else more),
    }
    return re.sub(r"\{(head|tail|a tail)\}", lambda found: values[found[1]], template)


def listed(names: Sequence[str], more: int = 0, conjunction: str = "and") -> str:
    """A, B and 12 more; semicolons part names that hold commas."""
    *first, last = [*names, f"{more:,} more"] if more > 0 else names
    if len(first) > 1 and any(", " in name for name in names):
        return f"{'; '.join(first)}; {conjunction} {last}"
    return f"{', '.join(first)} {conjunction} {last}" if first else last
