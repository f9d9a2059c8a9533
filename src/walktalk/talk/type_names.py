"""A readable noun for a group of entities that take part in the same relations."""

from collections import Counter
from functools import cached_property

import numpy as np

from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.relations import directed_count, is_backwards, is_forwards, undirected
from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.inflect import is_participle, simple_past, singular
from walktalk.text.encoder import Encoder, Floats, unit
from walktalk.text.words import readable, words

IS_A = {"a", "class", "has type", "instance of", "is a", "is an", "isa", "rdf type", "type"}
NOUNS = """album animal award book building chemical city company country date disease drug event film food game genre
language number organization person place plant product school software song sport team topic vehicle year"""
OTHER = "other"
PERSONAL = {"birth", "born", "gender", "nationality", "spouse"}  # words of relations that start from people
LOOKED_AT = 24  # members whose names the encoder reads
_AGENTS = {verb: noun for noun, verb in lex.AGENTS.items()} | {"directed": "director", "wrote": "writer"}


def is_a_facts(graph: Graph) -> tuple[Ints, Ints]:
    """The members and the classes of the facts that say what an entity is."""
    relations = [2 * number for number, name in enumerate(graph.relations) if readable(name) in IS_A]
    edges = np.flatnonzero(np.isin(graph.edge_relation, relations))
    return np.searchsorted(graph.offsets, edges, side="right") - 1, graph.edge_tail[edges]


def tail_noun(relation: str) -> str | None:
    """What a relation's name calls its tails, if anything.

    >>> [tail_noun(name) for name in ("hasGenre", "written_by", "starred actors", "place of birth", "contained by")]
    ['genre', 'writer', 'actor', 'place', None]
    """
    parts = readable(relation.partition("(")[0]).split()
    if not parts or " ".join(parts) in IS_A:
        return "category" if parts else None
    if parts[-1] == "by" and len(parts) > 1:
        return _AGENTS.get(simple_past(parts[-2]))
    if parts[-1] in lex.PREPOSITIONS:
        return None
    end = next((at for at, word in enumerate(parts) if at and word in lex.PREPOSITIONS), len(parts))
    nouns = [word for word in parts[:end] if not is_participle(word) and not word.endswith("ing")]
    noun = singular(nouns[-1]) if nouns else None
    return None if noun in lex.NEVER_NOUNS or noun in lex.CLAUSE_WORDS else noun


class Namer:
    def __init__(self, graph: Graph, encoder: Encoder) -> None:
        self.graph, self.encoder = graph, encoder
        self._members, self._classes = is_a_facts(graph)

    def name(self, members: Ints) -> str:
        """The noun of a relation that points at most of them, their `is-a` value, "person", or the nearest noun."""
        roles = self._roles(members)
        if not roles or max(roles.values()) < len(members) / 5:
            return OTHER
        pointed: Counter[str] = Counter()
        for relation, count in roles.items():
            if is_backwards(relation) and (noun := tail_noun(self.graph.relations[undirected(relation)])):
                pointed[noun] = max(pointed[noun], count)
        for noun, count in pointed.most_common(1):
            if count >= len(members) / 2:
                return noun
        if name := self._class(members):
            return name
        wording = {role: readable(self.graph.relations[undirected(role)]) for role in roles}
        for role, count in roles.items():
            credited = is_backwards(role) and wording[role].endswith(" by") and count >= len(members) / 2
            lived = is_forwards(role) and PERSONAL.intersection(wording[role].split()) and count >= len(members) / 10
            if lived or (credited and not wording[role].split()[-2].endswith("ed")):
                return "person"
        return self._nearest_noun(members, {wording[r]: count for r, count in roles.items() if is_forwards(r)})

    def _roles(self, members: Ints) -> dict[int, int]:
        """How many of the members have each directed relation."""
        edges, owners = self.graph.edges(members)
        width = directed_count(self.graph)
        pairs = np.unique(owners * width + self.graph.edge_relation[edges])
        return dict(Counter((pairs % width).tolist()))

    def _class(self, members: Ints) -> str | None:
        """The `is-a` value of most members that have any, unless very few do."""
        own = np.isin(self._members, members)
        described = len(np.unique(self._members[own]))
        for value, count in Counter(self._classes[own].tolist()).most_common(1):
            if count >= max(described / 2, len(members) / 100):
                return " ".join(words(self.graph.names[value])) or None
        return None

    def _nearest_noun(self, members: Ints, relations: dict[str, int]) -> str:
        """The general noun nearest to the best-connected members' names and to the relations that leave them."""
        known = members[np.argsort(-self.graph.degree(members), kind="stable")[:LOOKED_AT]]
        meaning = self.encoder.vectors([self.graph.names[int(entity)] for entity in known]).mean(axis=0)
        if common := [name for name, count in relations.items() if count >= len(members) / 5]:
            meaning += self.encoder.vectors([", ".join(common)])[0] / 2
        theirs = {tail_noun(name) for name in common}  # what has a genre is not a genre
        return next(noun for at in np.argsort(-self._nouns @ meaning) if (noun := NOUNS.split()[int(at)]) not in theirs)

    @cached_property
    def _nouns(self) -> Floats:
        vectors = self.encoder.vectors(NOUNS.split())
        return unit(vectors - vectors.mean(axis=0))
