"""A small graph in the making, whose relations are spelled and directed at random, and the forms of walks on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from walktalk.errors import WalktalkError
from walktalk.graph.build import Entity, build_graph
from walktalk.graph.graph import REVERSE, Triple
from walktalk.graph.labels import loose_key
from walktalk.training.parser.draft import Draft, identifier
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.notation import Turn, take
from walktalk.training.parser.world import NOW
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.form import NoForm

VALUES = ("number", "date", "year", "text", "flag")  # in place of a tail's type
FLIPPED = 0.3  # the share of relations between things that are stored from tail to head
_STYLES = ("spaced", "spaced", "snake", "snake", "snake", "camel", "camel", "shouted", "title")


@dataclass(frozen=True)
class Link:
    name: str  # as the graph has it
    head: str
    tail: str
    flipped: bool = False
    mutual: bool = False


@dataclass(frozen=True)
class Step:
    link: Link
    forwards: bool = True  # from the head to the tail, however the facts are stored

    @property
    def against_facts(self) -> bool:
        return not self.link.mutual and self.forwards == self.link.flipped

    @property
    def end(self) -> str:
        return self.link.tail if self.forwards else self.link.head

    def name(self, undone: bool = False) -> str:
        return REVERSE * (self.against_facts != undone) + self.link.name


def spelled(name: str, style: str) -> str:
    """
    >>> [spelled("date of birth", style) for style in ("snake", "camel", "shouted", "title")]
    ['date_of_birth', 'dateOfBirth', 'DATE_OF_BIRTH', 'Date Of Birth']
    """
    first, *rest = words = name.split()
    snake, camel = "_".join(words), first + "".join(map(str.capitalize, rest))
    return {"snake": snake, "shouted": snake.upper(), "camel": camel, "title": name.title()}.get(style, name)


class Sketch:
    """Add the links and the facts first: the graph is built when it is first needed."""

    def __init__(self, dice: Dice) -> None:
        self.dice, self.typed, self._style = dice, dice.chance(0.5), dice.pick(_STYLES)
        self.links: list[Link] = []
        self.pairs: dict[Link, list[tuple[str, str]]] = {}  # each fact's head and tail
        self.types: dict[str, str] = {}  # by name
        self._starts: dict[str, str] = {}

    def link(self, names: Sequence[str], inverse: Sequence[str], head: str, tail: str, mutual: bool = False) -> Link:
        flipped = bool(inverse) and tail not in VALUES and self.dice.chance(FLIPPED)
        taken = {loose_key(link.name) for link in self.links} | {"name"}
        name = self.dice.pick([name for name in (inverse if flipped else names) if loose_key(name) not in taken])
        self.links.append(link := Link(spelled(name, self._style), head, tail, flipped, mutual))
        self.pairs[link] = []
        return link

    def admits(self, name: str, type_: str) -> bool:
        """Whether the name is free for a thing of this type. It is then taken."""
        kind = "text" if type_ in VALUES else type_
        return self.types.setdefault(name, kind) == kind

    def add(self, link: Link, head: str, tail: str) -> None:
        fits = head != tail and self.admits(head, link.head) and self.admits(tail, link.tail)
        if fits and (head, tail) not in self.pairs[link]:
            self.pairs[link].append((head, tail))

    @cached_property
    def catalog(self) -> Catalog:
        facts: list[Triple] = []
        for link, pairs in self.pairs.items():
            facts += [(head, link.name, tail) for head, tail in pairs if not link.flipped]
            facts += [(tail, link.name, head) for head, tail in pairs if link.flipped or link.mutual]
        used = {name for head, _, tail in facts for name in (head, tail)}
        things = {name: Entity(name, type_) for name, type_ in self.types.items() if type_ != "text" and name in used}
        return Catalog(build_graph(facts, things if self.typed else None))

    def type_with(self, step: str, name: str = "") -> str:
        """The type, stated or induced, that has the most things with this step, and the named thing among them."""
        if (key := f"{step}\n{name}") not in self._starts:
            graph, schema = self.catalog.graph, self.catalog.schema
            named = [own for entity in graph.find(name) for own in schema.types_of(entity)] if name else schema.types
            having = {own: about.owners for own in named if (about := schema.properties(own).get(step))}
            if not having:
                raise Unfit
            self._starts[key] = identifier(max(having, key=lambda own: (having[own], -schema.types[own].count)))
        return self._starts[key]

    def draft(self, origin: str, steps: Sequence[Step]) -> Draft:
        """The form of a walk from a quoted name, or from THOSE or the like.

        Its things are those after the last step against the facts, and the steps from there on are shown.
        """
        turn = max((at + 1 for at, step in enumerate(steps) if step.against_facts), default=0)
        shown = ".".join(identifier(step.name()) for step in steps[turn:])
        if turn:
            back = [step.name(undone=True) for step in reversed(steps[:turn])]
            draft = Draft(self.type_with(back[0]), (f"{'.'.join(map(identifier, back))} = {origin}",))
        elif origin.startswith('"'):
            draft = Draft(f"{self.type_with(steps[0].name(), origin[1:-1])} {origin}")
        else:
            draft = Draft(origin)
        return replace(draft, show=(shown,) if shown else ())

    def checked(self, message: str, form: Draft | str, earlier: Sequence[Turn] = ()) -> Turn:
        try:
            return take(message, str(form), earlier, self.catalog, NOW)
        except (NoForm, WalktalkError):
            raise Unfit from None
