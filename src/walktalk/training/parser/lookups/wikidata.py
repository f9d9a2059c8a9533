"""Graphs for SimpleQuestions' one-fact questions, with the names that the questions hold and made-up facts."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from walktalk.training.parser.draft import quoted
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.phrases import HE, IT, SHE
from walktalk.training.parser.lookups.sketch import Link, Sketch, Step
from walktalk.training.parser.lookups.spans import templates
from walktalk.training.parser.lookups.wording import Telling, filled, finished, with_pronoun
from walktalk.training.parser.world import Conversation

MOST_OF_A_KIND = 230  # questions for one relation in one direction
MOST_ALIKE = 4  # with the same words around the name
PER_GRAPH = 75
MOST_GRAPHS = 110
_TYPE_WORDS = {
    "film": "films?|movies?|show|program|tv|netflix",
    "album": "albums?|record",
    "song": "songs?|track",
    "book": "books?|novel|literary|literature",
    "game": "games?",
    "person": "artists?|band|musicians?|singer|who|plays?|makes?|performs?|sings?",
}


@dataclass(frozen=True, eq=False)
class Relation:
    heads: tuple[str, ...]
    tail: str
    names: tuple[str, ...]
    inverse: tuple[str, ...]
    cells: tuple[str, ...]
    family: str


@dataclass(frozen=True, eq=False)
class Question:
    relation: Relation
    forwards: bool
    template: str
    name: str
    heads: tuple[str, ...]  # the types of head that its words allow


def relations() -> dict[str, Relation]:
    found = {}
    for line in Path(__file__).with_name("wikidata.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            label, types, *lists, family = (part.strip() for part in line.split(";"))
            heads, tail = types.split(" > ")
            names, inverse, cells = (tuple(filter(None, part.split(" | "))) for part in lists)
            found[label] = Relation(tuple(heads.split()), tail, names, inverse, cells, family)
    return found


def questions(path: Path, dice: Dice) -> list[Question]:
    """Those whose name is clear, with no relation and no wording far commoner than the others."""
    known, asked = relations(), defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            asked[row["relation"]].append(row["question"])
    found = []
    for label, texts in asked.items():
        if relation := known.get(label.removeprefix("~")):
            names = defaultdict(list)
            for template, name in templates(label, dice.sample(texts, len(texts))):
                names[template].append(name)
            own = [
                Question(relation, label[0] != "~", template, name, heads)
                for at in range(MOST_ALIKE)
                for template, filling in names.items()
                if (heads := _heads(relation, template))
                for name in filling[at : at + 1]
            ]
            found += own[:MOST_OF_A_KIND]
    return dice.sample(found, len(found))


def _heads(relation: Relation, template: str) -> tuple[str, ...]:
    if len(relation.heads) == 1:
        return relation.heads
    said = [type_ for type_, words in _TYPE_WORDS.items() if re.search(rf"\b({words})\b", template)]
    if said := [type_ for type_ in said if type_ != "person" or type_ in relation.heads]:
        return tuple(type_ for type_ in said[:1] if type_ in relation.heads)
    musical = [type_ for type_ in relation.heads if type_ in ("album", "song", "person")]
    return tuple(musical) if "music" in template and musical else relation.heads


def sketches(path: Path, dice: Dice) -> Iterator[tuple[Sketch, list[Conversation]]]:
    waiting = questions(path, dice)
    by_relation: dict[Relation, list[Question]] = defaultdict(list)
    tails: dict[Relation | None, list[str]] = defaultdict(list)  # under None, people for any relation
    for question in waiting:
        by_relation[question.relation].append(question)
        if not question.forwards:
            tails[question.relation].append(question.name)
        elif question.heads == ("person",):
            tails[None].append(question.name)
    telling = Telling([own.template for own in group] for group in by_relation.values())
    for _ in range(MOST_GRAPHS):
        if not waiting:
            break
        graph = _Graph(dice, waiting, by_relation)
        taken = [question for question in waiting if graph.fits(question)][:PER_GRAPH]
        done = set(taken or waiting[:1])
        waiting = [question for question in waiting if question not in done]
        yield graph.sketch, graph.conversations(taken, tails, telling)


class _Graph:
    def __init__(self, dice: Dice, waiting: list[Question], asked: dict[Relation, list[Question]]) -> None:
        """The types and relations are those of the first questions that wait, so that every kind gets its turn."""
        self.dice, self.asked, self.sketch = dice, asked, Sketch(dice)
        self.links: dict[Relation, Link] = {}
        self.types: list[str] = []
        self._capitals = dice.chance(0.7)
        size, most_types = dice.randint(6, 20), dice.randint(2, 4)
        spare = [group[0] for group in dice.sample(list(asked.values()), len(asked))]
        for question in waiting[:400] + spare:
            own = [type_ for type_ in self.types if type_ in question.heads]
            room = len(self.types) < most_types or (question in spare[-20:] and len(self.links) < 6)
            if question.relation not in self.links and len(self.links) < size and (own or room):
                head, relation = dice.pick(own or question.heads), question.relation
                with suppress(Unfit):
                    self.links[relation] = self.sketch.link(relation.names, relation.inverse, head, relation.tail)
                    self.types += [head] * (not own)
        # One relation of a type that has several is left out, to be asked for in vain.
        for type_ in self.types:
            held = [relation for relation, link in self.links.items() if link.head == type_]
            if len(held) > 3 and len(self.links) > 6:
                del self.sketch.pairs[self.links.pop(dice.pick(held))]

    def fits(self, question: Question) -> bool:
        return question.relation in self.links and self.links[question.relation].head in question.heads

    def _stored(self, name: str, type_: str) -> str:
        return " ".join(word.capitalize() for word in name.split()) if self._capitals and type_ != "text" else name

    def conversations(
        self, taken: list[Question], tails: dict[Relation | None, list[str]], telling: Telling
    ) -> list[Conversation]:
        dice, sketch = self.dice, self.sketch
        named: dict[str, list[str]] = defaultdict(list)  # by type
        for question in taken:
            link = self.links[question.relation]
            type_ = link.head if question.forwards else link.tail
            named[type_].append(self._stored(question.name, type_))
        for relation, link in self.links.items():
            others = [own.name for own in self.asked[relation] if own.forwards and link.head in own.heads]
            named[link.head] += [self._stored(name, link.head) for name in dice.sample(others, min(2, len(others)))]
        for relation, link in self.links.items():
            own = tails[relation] or (tails[None] if link.tail == "person" else [])
            pool = [*relation.cells, *(self._stored(name, link.tail) for name in dice.sample(own, min(4, len(own))))]
            pool += named[link.tail][:6] if link.tail in self.types else []
            asked = {
                (own.forwards, self._stored(own.name, link.head if own.forwards else link.tail))
                for own in taken
                if own.relation is relation
            }
            for head in dict.fromkeys(named[link.head]):
                if pool and ((True, head) in asked or dice.chance(0.7)):
                    sketch.add(link, head, dice.pick(pool))
            for tail in sorted(name for forwards, name in asked if not forwards):
                sketch.add(link, dice.pick(named[link.head] or [f"{link.head} 1"]), tail)
        found = []
        for question in taken:
            with suppress(Unfit):
                found.append(self._look_up(question))
        for _ in range(len(found) // 5):
            with suppress(Unfit):
                found.append(self._missing(named, telling))
        return dice.sample(found, len(found))

    def _look_up(self, question: Question) -> Conversation:
        dice, sketch, link = self.dice, self.sketch, self.links[question.relation]
        name = self._stored(question.name, link.head if question.forwards else link.tail)
        message = filled(question.template, dice.pick((name, question.name)))
        draft = sketch.draft(quoted(name), [Step(link, question.forwards)])
        turn, found = sketch.checked(message, draft), [(finished(dice, message), str(draft))]
        if question.forwards and link.head != link.tail and dice.chance(0.2):
            with suppress(Unfit):
                of_answer = link.tail in self.types and dice.chance(0.6)
                type_ = link.tail if of_answer else link.head
                relation = dice.pick(
                    [own for own, other in self.links.items() if other.head == type_ and other != link]
                )
                further = dice.pick([own for own in self.asked[relation] if own.forwards and type_ in own.heads])
                if not re.search(r"\b(is|was|did|does|of|for|in|\w+ed|wrote) X", further.template):
                    raise Unfit
                pronoun = dice.pick((HE, SHE)) if type_ == "person" else IT
                message = dice.say("<and> {m}", m=with_pronoun(further.template, pronoun))
                origins = ("THOSE", "ANSWER") if draft.show else (quoted(name), "THOSE")
                draft = sketch.draft(origins[of_answer], [Step(self.links[relation])])
                sketch.checked(message, draft, [turn])
                found.append((finished(dice, message), str(draft)))
        return found

    def _missing(self, named: dict[str, list[str]], telling: Telling) -> Conversation:
        dice, type_ = self.dice, self.dice.pick(self.types)
        families = {relation.family for relation in self.links}
        relation = dice.pick([own for own in self.asked if type_ in own.heads and own.family not in families])
        question = dice.pick([own for own in self.asked[relation] if own.forwards and type_ in own.heads])
        name = dice.pick([name for name in named[type_] if self.sketch.catalog.graph.find(name)])
        word = telling.word(re.sub(rf"\b({_TYPE_WORDS.get(type_, type_)})\b", "", question.template), relation.names)
        return [(finished(dice, filled(question.template, name)), f"MISSING {quoted(word)}")]
