"""One step's worth of questions about one domain, with the relations that they ask for."""

import re
from dataclasses import dataclass
from random import Random

from walktalk.graph.relations import inverse, is_backwards, is_forwards, undirected
from walktalk.talk.english.inflect import plural
from walktalk.text.words import words
from walktalk.training.reader.domain import Domain
from walktalk.training.reader.grammar import ASKED, literal_phrases, literal_questions
from walktalk.understand.reader import FLAG, NONE, STOP, key_text

QUESTIONS = 40
ENTRIES = 16  # of a larger domain, one episode sees this many
DROPPED = 0.2  # of the relations are left out of an episode, so that their questions have no answer
OTHERS = 2  # keys that come before the relations': `NONE` and `STOP`

_OPENINGS = (
    "do you know", "can you tell me", "could you tell me", "tell me", "i'd like to know", "any idea", "and", "ok so",
    "quick question", "remind me", "please", "i was wondering", "i need to know", "so", "hey", "thanks and", "now",
)  # fmt: skip
_CLOSINGS = ("please", "again", "exactly", "these days", "right now", "then", "by any chance", "at the moment")
_PRONOUNS = (("it", "it", "its"), ("they", "them", "their"), ("he", "him", "his"), ("she", "her", "her"))
_BEFORE_SUBJECT = {"is", "are", "was", "were", "does", "do", "did", "has", "have", "can", "will", "should", ""}


@dataclass(frozen=True)
class Question:
    text: str
    right: tuple[list[int], list[int]]  # for each hop, the keys that answer it; none for a hop that is not scored
    types: tuple[str, str]  # where each hop starts


@dataclass(frozen=True)
class Episode:
    keys: list[str]
    key_types: list[str]  # where each key starts
    questions: list[Question]


def episode(domain: Domain, rng: Random) -> Episode:
    writer = _Writer(domain, rng)
    kinds = (writer.one_hop, writer.two_hops, writer.joined, writer.unanswered, writer.no_flag)
    questions: list[Question] = []
    while len(questions) < QUESTIONS:
        questions += filter(None, [rng.choices(kinds, (50, 26, 14, 8, 2))[0]()])
    return Episode(writer.keys, writer.key_types, questions)


class _Writer:
    """A directed relation is `2 · entry + backwards`."""

    def __init__(self, domain: Domain, rng: Random) -> None:
        self._domain, self._rng = domain, rng
        self._entries = rng.sample(domain.entries, min(ENTRIES, len(domain.entries)))
        self._all = range(2 * len(self._entries))
        self._typed = rng.random() < 0.55 if domain.typed is None else domain.typed
        self._turned = [bool(entry.inverse) and rng.random() < 0.25 for entry in self._entries]
        self._names = [
            rng.choice(e.inverse if t else e.names) for e, t in zip(self._entries, self._turned, strict=True)
        ]
        kept = [at for at in range(len(self._entries)) if at == 0 or rng.random() >= DROPPED]
        directed = [2 * at + back for at in kept for back in (0, 1)]
        self._places = {relation: OTHERS + at for at, relation in enumerate(directed)}
        self.keys, self.key_types = list(map(self._key, directed)), list(map(self._start, directed))

    def one_hop(self) -> Question:
        relation = self._rng.choices(self._all, list(map(self._worth, self._all)))[0]
        return self._made(self._question(relation), relation, [STOP])

    def two_hops(self) -> Question | None:
        first = self._rng.choices(self._all, list(map(self._worth, self._all)))[0]
        seconds = [
            r for r in self._all if self._start(r) == self._start(inverse(first)) and not self._ends_in_value(first)
        ]
        if not seconds or self._start(first) == "flag" or not (inner := self._phrase(first)):
            return None
        missing = self._domain.unanswered.get(self._start(inverse(first)))
        if missing and self._rng.random() < 0.1:
            return self._made(self._rng.choice(missing).replace("X", inner), first, [NONE])
        second = self._rng.choices(
            seconds, [0.3 if r == inverse(first) else 0.6 if is_backwards(r) else 1 for r in seconds]
        )[0]
        return self._made(self._question(second).replace("X", inner), first, self._right(second))

    def joined(self) -> Question | None:
        """Two constraints, of which the other's entity keeps its name."""
        own = self._rng.choice(self._all[1::2])
        others = [r for r in self._all[1::2] if r != own and self._start(inverse(r)) == self._start(inverse(own))]
        if not others:
            return None
        parts = [own, self._rng.choice(others)]
        self._rng.shuffle(parts)
        noun = plural(self._start(inverse(own)).split()[-1])
        opening = self._rng.choice([f"which {noun}", f"list the {noun}", noun, f"any {noun}", "who", "anything"])
        clauses = [self._clause(relation) for relation in parts]
        if not all(clauses):
            return None
        texts = [self._question(parts[0]) if self._rng.random() < 0.4 else f"{opening} {clauses[0]}", clauses[1]]
        texts[1] = re.sub("^(that|who|which) ", self._rng.choice(["", "and ", "that ", "also "]), texts[1])
        texts = [t if r == own else t.replace("X", self._example(r)) for t, r in zip(texts, parts, strict=True)]
        return self._made(" ".join(texts), own, [STOP], plain=True)

    def unanswered(self) -> Question | None:
        if not self._domain.unanswered:
            return None
        kind, questions = self._rng.choice(list(self._domain.unanswered.items()))
        return Question(self._worded(self._rng.choice(questions), kind), ([NONE], []), (kind, ""))

    def no_flag(self) -> Question | None:
        relation = self._rng.choice(self._all)
        if self._entries[undirected(relation)].is_flag or "flag" not in self.key_types:
            return None
        text = " ".join(words(self._question(relation).replace("X", self._example(relation))))
        return Question(f"{FLAG} {text}", ([NONE], []), ("flag", ""))

    def _made(self, text: str, first: int, second: list[int], plain: bool = False) -> Question:
        kind, right = self._start(first), self._right(first)
        text = f"{FLAG} " * (kind == "flag") + self._worded(text, kind, plain or self._ends_in_value(inverse(first)))
        return Question(text, (right, [] if right == [NONE] else second), (kind, self._start(inverse(first))))

    def _worth(self, relation: int) -> float:
        """How often to ask for a relation: most where only its direction tells it from another."""
        if self._start(relation) == self._start(inverse(relation)):
            return 1.6
        return 0.3 if self._ends_in_value(inverse(relation)) else 0.7 if is_backwards(relation) else 1.0

    def _right(self, relation: int) -> list[int]:
        both = (relation, inverse(relation))[: 1 + self._entries[undirected(relation)].mutual]
        return [self._places.get(one, NONE) for one in both] if relation in self._places else [NONE]

    def _start(self, relation: int) -> str:
        return self._entries[undirected(relation)].types[is_backwards(relation)]

    def _ends_in_value(self, relation: int) -> bool:
        return self._start(inverse(relation)) in ("number", "date", "year", "text", "flag")

    def _example(self, relation: int) -> str:
        """An entity where the relation starts."""
        return self._rng.choice(self._entries[undirected(relation)].examples)[is_backwards(relation)]

    def _key(self, relation: int) -> str:
        kind = self._start(inverse(relation)) if self._typed and not self._ends_in_value(relation) else ""
        backwards = is_backwards(relation) != self._turned[undirected(relation)]
        return key_text(self._names[undirected(relation)], backwards, kind, self._example(inverse(relation)))

    def _literal(self, relation: int) -> tuple[str, str, bool]:
        """A name of the relation, mostly this episode's, with an example of its tail and its direction."""
        entry, name, turned = (
            self._entries[undirected(relation)],
            self._names[undirected(relation)],
            self._turned[undirected(relation)],
        )
        if self._rng.random() < 0.4:
            name = self._rng.choice(entry.names + entry.inverse)
            turned = name not in entry.names
        return name, "true" if entry.is_flag else entry.examples[0][not turned], is_backwards(relation) != turned

    def _question(self, relation: int) -> str:
        entry, rng = self._entries[undirected(relation)], self._rng
        written = entry.questions[is_backwards(relation)]
        if written and rng.random() > (0.45 if entry.types[0] == entry.types[1] else 0.25):
            return rng.choice(written)
        text = rng.choice(literal_questions(*self._literal(relation)))
        kind = [] if self._ends_in_value(relation) else ["who", f"which {self._start(inverse(relation))}"]
        return text.replace(ASKED, rng.choice(["what", *kind]))

    def _clause(self, relation: int) -> str:
        """What follows a noun to pick the heads of a relation: "made by X"."""
        literal = [text for text in literal_phrases(*self._literal(relation)) if not text.startswith(("X", "the "))]
        return self._rng.choice(2 * self._entries[undirected(relation)].heads + literal or [""])

    def _phrase(self, relation: int) -> str:
        entry, rng = self._entries[undirected(relation)], self._rng
        written, noun = entry.heads if is_backwards(relation) else entry.tails, self._start(inverse(relation))
        if written and rng.random() < 0.7:
            text, whole = rng.choice(written), is_forwards(relation)
        else:
            text = rng.choice(literal_phrases(*self._literal(relation)) or [""])
            whole = text.startswith(("X", "the "))
        return text if whole or not text else f"the {rng.choice([noun, noun, plural(noun), 'one'])} {text}"

    def _worded(self, text: str, kind: str, named: bool = False) -> str:
        """As one person might put it: with a pronoun or no subject, with courtesies, with a slip of the finger."""
        rng, chance = self._rng, 1.0 if named else self._rng.random()
        if chance < 0.16:
            subject, object_, owner = rng.choice(_PRONOUNS)
            before = ["", *text.partition("X")[0].split()][-1]
            text = text.replace("X's", owner).replace("X", subject if before in _BEFORE_SUBJECT else object_)
        elif chance < 0.23:
            text = re.sub(r" (of|for) X$", "", text).replace("X's", "the")
        elif chance < 0.3:
            text = text.replace("X", rng.choice([f"the {kind} X", f"the X {kind}", "the X", f"{kind} X"]))
        parts = words(text.replace("the the ", "the "))
        if rng.random() < 0.06 and len(word := parts[at := rng.randrange(len(parts))]) > 4:
            cut = rng.randrange(1, len(word) - 1)
            parts[at] = word[:cut] + word[cut + 1] + word[cut] * rng.randrange(2) + word[cut + 2 :]
        opening = words(rng.choice(_OPENINGS)) if rng.random() < 0.15 else []
        return " ".join([*opening, *parts, *([rng.choice(_CLOSINGS)] if rng.random() < 0.06 else [])])
