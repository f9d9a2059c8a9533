"""Graphs made from the phrasebook's domains, with conversations in its paraphrases."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from walktalk.talk.english.shapes import inflected
from walktalk.training.parser.domain import Domain, Entry
from walktalk.training.parser.draft import Draft, identifier, quoted
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.phrases import HE, IT, SHE
from walktalk.training.parser.generate.vocabulary import BIRTH, PEOPLE
from walktalk.training.parser.lookups.sketch import VALUES, Link, Sketch, Step
from walktalk.training.parser.lookups.wording import SLOT, Telling, filled, finished, with_pronoun
from walktalk.training.parser.notation import Turn
from walktalk.training.parser.world import Conversation

MOST_RELATIONS = 20
MISSING = 0.18  # of first turns, which comes to about an eighth of all
_PLURAL = {"is": "are", "was": "were", "does": "do", "has": "have"}


@dataclass(frozen=True)
class Asked:
    message: str
    form: Draft | str
    steps: tuple[Step, ...] = ()
    name: str = ""  # that the walk starts from


class Domains:
    """One graph: most of a domain's relations, and perhaps some of another's."""

    def __init__(self, dice: Dice, domain: Domain, other: Domain, telling: Telling) -> None:
        self.dice, self.domain, self.telling, self.sketch = dice, domain, telling, Sketch(dice)
        entries = dice.sample(domain.entries, len(domain.entries))
        size = dice.randint(min(6, len(entries)), max(len(entries) - 2, min(6, len(entries))))
        kept, self.left_out = entries[:size], entries[size:]
        own_types = {type_ for entry in entries for type_ in entry.types} - set(VALUES)
        foreign = [entry for entry in other.entries if own_types.isdisjoint(entry.types)] if dice.chance(0.3) else []
        self.entries: dict[Link, Entry] = {}
        for entry in (kept + foreign[: dice.randint(4, 10)])[:MOST_RELATIONS]:
            with suppress(Unfit):
                self.entries[self.sketch.link(entry.names, entry.inverse, *entry.types, entry.mutual)] = entry
        self._add_facts(entries + foreign)
        self._plurals = {inflected(link.head.split(), True) for link in self.entries}
        self.entries = {link: entry for link, entry in self.entries.items() if self.sketch.pairs[link]}

    def _add_facts(self, entries: list[Entry]) -> None:
        """The phrasebook's own examples, and then enough random facts for a walk to go on from most things."""
        names: dict[str, list[str]] = {}
        for entry in entries:
            for pair in entry.examples:
                for type_, name in zip(entry.types, pair, strict=True):
                    if name not in names.setdefault(type_, []) and self.sketch.admits(name, type_):
                        names[type_].append(name)
        for link, entry in self.entries.items():
            tails = [tail for _, tail in entry.examples] if link.tail in VALUES else names[link.tail]
            for head, tail in entry.examples:
                self.sketch.add(link, head, tail)
            for head in names[link.head]:
                if tails and head not in dict(entry.examples) and self.dice.chance(0.85):
                    self.sketch.add(link, head, self.dice.pick(tails))

    def conversation(self) -> Conversation:
        dice = self.dice
        openings = {self._missing: MISSING, self._look_up: 0.47, self._path: 0.27, self._described: 0.08}
        asked = [dice.weighted(openings)()]
        turns = [self.sketch.checked(asked[0].message, asked[0].form)]
        for _ in range(dice.pick((0, 0, 0, 1, 2, 3)) if asked[0].steps else 0):
            with suppress(Unfit):
                follow_up = self._follow_up(asked[-1], turns[-1])
                if all(follow_up.form != earlier.form for earlier in asked):
                    turns.append(self.sketch.checked(follow_up.message, follow_up.form, turns))
                    asked.append(follow_up)
        return [(finished(dice, own.message), str(own.form)) for own in asked]

    def _steps_from(self, type_: str) -> list[Step]:
        forwards = [Step(link) for link in self.entries if link.head == type_]
        return forwards + [Step(link, False) for link in self.entries if link.tail == type_ and type_ not in VALUES]

    def _origin(self, step: Step) -> tuple[str, str]:
        """A name or a value that the step leads on from: as the form has it, and as the message does."""
        name = self.dice.pick(self.sketch.pairs[step.link])[not step.forwards]
        if '"' in name or "\\" in name:
            raise Unfit
        if not step.forwards and re.fullmatch(r"\d{4}-\d\d-\d\d", name) and self.dice.chance(0.5):
            name = name[:4]
        return name, name.lower() if self.dice.chance(0.2) else name

    def _asked(self, template: str, message: str, origin: str, steps: tuple[Step, ...]) -> Asked:
        """`template` is the question for the last step."""
        last = steps[-1]
        draft, entry = self.sketch.draft(origin, steps), self.entries[last.link]
        if last.forwards and last.link.tail == "flag":
            return Asked(message, replace(draft, show=(), ask=f"{draft.show[0]} = TRUE"))
        born = last.link.tail in ("date", "year") and any(re.fullmatch(BIRTH.labels, name) for name in entry.names)
        if last.forwards and born and re.search("how old|what age", template):
            return Asked(message, replace(draft, show=(f"AGE({draft.show[0]})",)))
        if template.startswith("how many") and last.end not in VALUES:
            return Asked(message, replace(draft, show=(f"COUNT({draft.show[0]})" if draft.show else "COUNT",)))
        return Asked(message, draft, steps, origin[1:-1] if origin.startswith('"') else "")

    def _template(self, step: Step) -> str:
        return self.dice.pick(self.entries[step.link].questions[not step.forwards])

    def _look_up(self) -> Asked:
        step = Step(self.dice.pick(list(self.entries)), self.dice.chance(0.65))
        template = self._template(step)
        if step.link.tail == "flag" and not step.forwards:
            return Asked(template, self.sketch.draft("TRUE", [step]), (step,))
        name, said = self._origin(step)
        if not SLOT.search(template):
            raise Unfit
        return self._asked(template, filled(template, said), quoted(name), (step,))

    def _phrase(self, step: Step, inner: str) -> str:
        """What the step leads to: "the painter of X", "the artwork hanging at X"."""
        entry = self.entries[step.link]
        if step.forwards:
            return self._nested(self.dice.pick(entry.tails), inner)
        phrase = self.dice.pick(entry.heads)
        several = phrase.startswith(("that", "who ", "which")) or self.dice.chance(0.3)
        return f"the {inflected(step.link.head.split(), several)} {self._nested(phrase, inner)}"

    def _nested(self, template: str, inner: str) -> str:
        """A description goes only where it cannot be misread: not before a 's, and not after an article."""
        if not SLOT.search(template):
            raise Unfit
        is_long, is_description = inner.startswith("the "), inner.startswith("the ") or "'s " in inner
        if (is_long and "X's" in template) or (is_description and re.search(r"\b(the|an?|our|some|any) X", template)):
            raise Unfit
        if is_long and inner.split()[1] in self._plurals:
            template = re.sub(r"\b(is|was|does|has)(?= X)", lambda found: _PLURAL[found[0]], template)
        return filled(template, inner)

    def _path(self) -> Asked:
        dice = self.dice
        steps = [Step(dice.pick([link for link in self.entries if link.tail != "flag"]), dice.chance(0.6))]
        name, said = self._origin(steps[0])
        for _ in range(dice.pick((1, 1, 1, 1, 2))):
            last = steps[-1]
            said = self._phrase(last, said)
            # Going back the way it came leads to others only from a thing that many share.
            steps.append(dice.pick([s for s in self._steps_from(last.end) if s.link != last.link or last.forwards]))
        template = self._template(steps[-1])
        return self._asked(template, self._nested(template, said), quoted(name), tuple(steps))

    def _described(self) -> Asked:
        """The things that meet one or two conditions, or their number."""
        dice, first = self.dice, self.dice.pick(list(self.entries))
        others = [link for link in self.entries if link.head == first.head and link != first]
        links = [first, *(dice.sample(others, 1) if others and dice.chance(0.5) else [])]
        phrases, tests = [], []
        for link in links:
            step = Step(link, False)
            name, said = ("", "") if link.tail == "flag" else self._origin(step)
            phrases.append(filled(dice.pick(self.entries[link].heads), said))
            tests.append(f"{identifier(Step(link).name())} = {quoted(name) if name else 'TRUE'}")
        counts = dice.chance(0.35)
        frames = (
            "how many {x} are there; [number of|count the|how many] {x}" if counts else "<list> [the|all|] {x}; {x}"
        )
        message = dice.say(frames, x=f"{inflected(first.head.split(), True)} {' and '.join(phrases)}")
        draft = Draft(self.sketch.type_with(Step(first).name()), tuple(tests), show=("COUNT",) * counts)
        if not counts and len(links) == 1 and first.flipped:  # a plain look-up, which has its own form
            draft = self.sketch.draft(quoted(name), [Step(first, False)])
        return Asked(message, draft)

    def _missing(self) -> Asked:
        """A question for a relation that was left out, or that the domain never had."""
        dice, sketch = self.dice, self.sketch
        if self.left_out and dice.chance(0.7):
            entry = dice.pick(self.left_out)
            forwards = entry.types[1] in VALUES or dice.chance(0.75)
            type_, templates, names = entry.types[not forwards], entry.questions[not forwards], entry.names
        else:
            type_ = dice.pick(list(self.domain.unanswered))
            templates, names = self.domain.unanswered[type_], []
        name = dice.pick(
            [name for name, own in sketch.types.items() if own == type_ and sketch.catalog.graph.find(name)]
        )
        template = dice.pick(templates)
        word = self.telling.word(re.sub(rf"\b{re.escape(type_)}s?\b", "", template), names)
        if any(word[:5] in link.name.lower() for link in self.entries):
            raise Unfit
        return Asked(filled(template, name), f"MISSING {quoted(word)}")

    def _follow_up(self, last: Asked, turn: Turn) -> Asked:
        dice = self.dice
        if not last.steps or not turn.result or not turn.result.rows or not isinstance(last.form, Draft):
            raise Unfit
        first, final = last.steps[0], last.steps[-1]
        subject = first.link.head if first.forwards else first.link.tail
        if last.name and len(last.steps) == 1 and dice.chance(0.15):
            name, said = self._origin(first)
            if name == last.name:
                raise Unfit
            draft = self.sketch.draft(quoted(name), last.steps)
            again = Draft("AGAIN", draft.where) if draft.where else Draft(f"AGAIN {quoted(name)}")
            return Asked(dice.say("<about> {x}; <about> {x}; [no,|sorry,] i meant {x}", x=said), again)
        if len(last.steps) == 1 and subject not in VALUES and (final.end in VALUES or dice.chance(0.45)):
            if last.form.where and not last.name:
                raise Unfit
            type_, origin = subject, quoted(last.name) if last.form.where else "THOSE"
        elif len(turn.result.rows) == 1:
            type_, origin = final.end, "ANSWER" if last.form.show else "THOSE"
        else:
            raise Unfit
        if subject == final.end:  # the pronoun could be either
            raise Unfit
        step = dice.pick([step for step in self._steps_from(type_) if step.link != final.link])
        template = self._template(step)
        pronoun = dice.pick((HE, SHE)) if type_.split()[-1] in PEOPLE else IT
        message = with_pronoun(template, pronoun) if dice.chance(0.85) else filled(template, f"that {type_}")
        if not SLOT.search(template):
            raise Unfit
        return self._asked(template, dice.say("<and> {m}", m=message), origin, (step,))
