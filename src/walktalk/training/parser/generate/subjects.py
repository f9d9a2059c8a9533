"""A graph's types and properties, each with the words for it and a way to draw its cells."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property

from walktalk.graph import Graph
from walktalk.graph.column import Column
from walktalk.graph.graph import REVERSE
from walktalk.graph.labels import spoken
from walktalk.graph.nouns import tail_noun
from walktalk.graph.property import EntityType, Property
from walktalk.talk.english import lexicon as lex
from walktalk.talk.english.grammar import flag_shape, shape_of
from walktalk.talk.english.inflect import is_participle, is_plural
from walktalk.talk.english.shapes import Noun, Verb, head_index, inflected
from walktalk.training.parser.draft import identifier
from walktalk.training.parser.generate import vocabulary as words
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.phrases import Predicate, be, predicates

LONGEST = 50  # characters in a cell that someone would type
_UNIT = re.compile(rf"\s*[(\[].*?[)\]]|(?<=\w) (in )?({'|'.join(sorted(lex.UNITS))}|min|mins|pct)$")
_KEY = re.compile(r"\b(id|key|code|zip|postcode|phone|fax|isbn|ssn|number|no)$")


def sayable(text: str) -> bool:
    return 0 < len(text) <= LONGEST and text.isprintable() and '"' not in text and any(map(str.isalnum, text))


class Field:
    """A property of a subject, or a qualifier of one of its relations."""

    def __init__(self, owner: "Subject", about: Property, column: Column) -> None:
        self.owner, self.about, self.column = owner, about, column
        self.step, self.kind, self.many, self.backwards = (
            identifier(about.name),
            about.kind,
            about.many,
            about.backwards,
        )
        label = spoken(about.name.removeprefix(REVERSE), link=True) if self.kind == "link" else about.label
        self.label = " ".join(_UNIT.sub("", label).replace("#", "number of").split()) or label
        if self.kind != "link":
            self.label = self.label.removeprefix(f"{owner.one} ")
        self.is_key = bool(_KEY.search(self.label))
        self.is_date = self.kind in ("date", "year") and not about.doubt
        self.is_amount = self.kind in ("number", "duration") and not about.doubt and not self.is_key
        self.is_named = self.kind in ("link", "text")
        self.repeats = self.is_named and not self.backwards and 1 < about.distinct < about.facts
        self.narrowed = about.targets != column.property.targets  # to one of the types that the relation leads to
        self.step += f":{identifier(about.targets[0])}" if self.narrowed else ""
        self.noun = ""  # what the stored relation calls its tail
        self.verbs: list[Predicate] = []  # the owner is their subject and the value their object
        self.converses: list[Predicate] = []  # the value is their subject
        self.counted = ""  # what an amount counts: "goals"
        self.measure: words.Measure | None = None
        self._read_label()

    def _read_label(self) -> None:
        label, name = self.label, self.about.name.removeprefix(REVERSE)
        if self.kind == "truth":
            self.noun = re.sub(r"^(is|has) | (yn|flag)$", "", label)
            if isinstance(shape := flag_shape(name, True), Verb):
                self.verbs = predicates(shape.predicate)
        elif self.is_named:
            self._read_relation()
        elif self.is_date:
            event = re.sub(r"\b(date|year|of|on|in|at|time|datetime)\b", "", label).strip()
            stated = event if is_participle(event) and " " not in event else ""
            self.verbs = predicates(*(words.looked_up(words.EVENTS, event) or (stated and f"was {stated}")).split(", "))
            bare = stated and not re.search("date|year", label)
            self.noun = f"{'year' if self.kind == 'year' else 'date'} {event}" if bare else label
            self.noun = f"{'year' if self.kind == 'year' else 'date'} of birth" if label == "born" else self.noun
        else:
            self.noun = label
            counted = re.sub(r"^(total )?(number|num|no\.?) (of )?", "", label)
            counted = inflected(counted.split()[:-1], True) if re.search(r"\w count$", counted) else counted
            self.counted = counted if self.is_amount and is_plural(counted.split()[-1]) and not self.about.unit else ""

    def _read_relation(self) -> None:
        shape = shape_of(self.label, ["Name"])
        if isinstance(shape, Verb) and shape.predicate != "has" and shape.tail == "{tail}":
            self.verbs, self.converses = predicates(shape.predicate), predicates(shape.active)
            self.noun = " ".join(shape.noun) or (self.label.endswith(" by") and tail_noun(self.label)) or ""
        elif isinstance(shape, Noun) and shape.inverse:
            self.verbs = [be(f"{shape.article or 'the'} {' '.join(shape.words)} of".replace("the part", "part"))]
        elif self.label.split()[-1] in lex.PREPOSITIONS:
            self.verbs = predicates(self.label if is_plural(self.label.split()[0]) else f"is {self.label}")
        if not self.verbs:
            self.noun = re.sub(r"^has (an? )?", "", self.label)
            self.noun = inflected(self.noun.split(), False) if self.many or self.backwards else self.noun
        if not self.verbs or self.converses:
            verbs, converses = words.looked_up(words.VERBS, self.noun) or ("", "")
            self.verbs += predicates(*verbs.split(", "))
            self.converses += predicates(*converses.split(", "))
        if self.backwards:
            self.verbs, self.converses = self.converses, self.verbs

    @cached_property
    def target(self) -> "Subject | None":
        """The type that a link leads to, if it leads to just one, or if the types are only induced."""
        targets = [self.owner.all.get(name) for name in self.about.targets]
        first = targets[0] if targets else None
        return first if first and (len(targets) == 1 or first.type.induced) else None

    @cached_property
    def reverse(self) -> "Field | None":
        name = self.about.name.removeprefix(REVERSE) if self.backwards else REVERSE + self.about.name
        fields = [field for field in self.target.fields if field.about.name == name] if self.target else []
        return next((field for field in fields if not field.narrowed or field.target is self.owner), None)

    @cached_property
    def is_plain(self) -> bool:
        """Whether naming the other type is enough to mean this link: "Ann's orders"."""
        if not self.target or self.target is self.owner or self.target.vague:
            return False
        if (self.owner if self.backwards else self.target).type.induced and not self.noun:
            return False  # the type is named for some other relation
        return sum(self.target.type.name in field.about.targets for field in self.owner.fields) == 1

    @cached_property
    def nouns(self) -> list[str]:
        """What the values are to their owner, in the singular."""
        plain = [self.target.one] if self.target and self.is_plain and (self.backwards or not self.noun) else []
        return plain if self.backwards or not self.noun else [self.noun]

    @cached_property
    def is_person(self) -> bool:
        if self.target and self.target.person:
            return True
        return not self.backwards and self.is_named and self.noun.rpartition(" ")[2] in words.PEOPLE

    @cached_property
    def is_place(self) -> bool:
        return self.is_named and not self.backwards and bool(re.fullmatch(words.PLACES, self.noun))

    @cached_property
    def qualifiers(self) -> list["Field"]:
        schema, name = self.owner.graph.schema, self.about.name
        columns = [schema.qualifier(name, own) for own in self.about.qualifiers if "`" not in own]
        return [Field(self.owner, column.property, column) for column in columns if len(column)]

    def rows(self, entity: int) -> range:
        owners = self.column.owners
        key = owners.dtype.type(entity)  # any other type would make NumPy convert the whole column
        return range(owners.searchsorted(key, "left"), owners.searchsorted(key, "right"))

    def row(self, dice: Dice, entity: int | None = None) -> int:
        """One of the entity's facts, or of anyone's."""
        row = dice.pick(range(len(self.column)) if entity is None else self.rows(entity))
        if self.target and not self.owner.graph.schema.is_member(self.target.type.name)[self.column.nodes[row]]:
            raise Unfit
        return row

    def cell(self, row: int) -> str:
        if not sayable(text := self.column.text(row)):
            raise Unfit
        return text


class Subject:
    """A type."""

    def __init__(self, graph: Graph, type_: EntityType, subjects: dict[str, "Subject"]) -> None:
        self.graph, self.type, self.all = graph, type_, subjects
        self.start = identifier(type_.name)
        self.vague = type_.label == "row" or type_.label.startswith("thing with ")  # its label says nothing
        label = ["entry" if type_.label == "row" else "thing"] if self.vague else type_.label.split()
        self.one, self.many = inflected(label, False), inflected(label, True)
        self.person = self.one.split()[head_index(label)] in words.PEOPLE

    @cached_property
    def _nouns(self) -> list[str]:
        """Its own noun, and others for it that name nothing else in the graph."""
        noun = inflected(self.type.label.split(), False)
        alike = words.ANYTHING if self.vague else next((own for own in words.SYNONYMS if noun in own), ())
        taken = {own.type.label for own in self.all.values()} | {spoken(name) for name in self.graph.relations}
        return [noun] * 4 * (not self.vague) + [other for other in alike if other not in taken] or ["thing"]

    def reword(self, dice: Dice) -> None:
        """Choose what the next conversation calls these things."""
        if self.fields and len(self._nouns) > 1:
            noun = dice.pick(self._nouns).split()
            self.one, self.many = inflected(noun, False), inflected(noun, True)

    @cached_property
    def fields(self) -> list[Field]:
        schema, name = self.graph.schema, self.type.name
        usable = [
            Field(self, about, schema.column(name, about.name))
            for whole in schema.properties(name).values()
            for about in self._by_target(whole)
            if about.facts and "`" not in about.name and any(map(str.isalpha, about.label))
            if about.walked or re.search(r"\b(id|(first|last) name)$", about.label)
        ]
        labels = Counter((field.label, field.backwards, field.about.targets) for field in usable)
        fields = [field for field in usable if labels[field.label, field.backwards, field.about.targets] == 1]
        _give_measures(fields)
        return fields

    def _by_target(self, about: Property) -> list[Property]:
        """Where tables share a key's name, the link back to each is a field of its own."""
        types = self.graph.schema.types
        if not about.backwards or len(about.targets) < 2 or any(types[name].induced for name in about.targets):
            return [about]
        return [replace(about, targets=(name,)) for name in about.targets]

    @cached_property
    def own(self) -> list[Field]:
        """Its columns, as opposed to the links that lead to it."""
        return [field for field in self.fields if not field.backwards and (field.nouns or field.verbs)]

    @cached_property
    def links(self) -> list[Field]:
        return [field for field in self.fields if field.target and field.reverse]

    @cached_property
    def ordered(self) -> list[Field]:
        return [field for field in self.own if field.is_amount or field.is_date]

    def member(self, dice: Dice) -> int:
        members = self.graph.schema.members(self.type.name)
        return int(members[dice.randrange(len(members))])

    def name(self, entity: int) -> str:
        if not sayable(name := self.graph.names[entity]):
            raise Unfit
        return name


def _give_measures(fields: list[Field]) -> None:
    """An adjective goes to the first measure that has it, so "oldest" means one column."""
    taken: set[tuple[str, str]] = set()
    dates = [field for field in fields if field.is_date]
    for measure in (*words.MEASURES, words.ANY_DATE):
        fitting = [
            field
            for field in fields
            if (field.is_date if measure.dated else field.is_amount) and not field.measure
            if re.fullmatch(measure.labels, field.label) or (measure is words.ANY_DATE and len(dates) == 1)
        ]
        adjectives = {*measure.adjectives(True), *measure.adjectives(False)}
        if len(fitting) == 1 and taken.isdisjoint(adjectives):
            fitting[0].measure = measure
            taken |= adjectives


def subjects_of(graph: Graph) -> list[Subject]:
    subjects: dict[str, Subject] = {}
    for name, type_ in graph.schema.types.items():
        if type_.count and "`" not in name and type_.label.strip():
            subjects[name] = Subject(graph, type_, subjects)
    return list(subjects.values())
