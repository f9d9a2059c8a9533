"""Conditions that some real thing meets, each as a form and in words."""

import dataclasses
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from walktalk.talk.english.inflect import indefinite
from walktalk.talk.english.shapes import inflected
from walktalk.training.parser.draft import identifier, quoted
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.operands import amount, mention, moment, period, small_number, typed
from walktalk.training.parser.generate.phrases import Predicate, be, have, predicates
from walktalk.training.parser.generate.subjects import Field, Subject
from walktalk.training.parser.generate.vocabulary import BIRTH

COMPARISONS = {
    ">": "[over|over|above|more than|more than|greater than|higher than|in excess of] {v}",
    "<": "[under|under|below|less than|less than|lower than] {v}",
    ">=": "[at least|at least|no less than|a minimum of] {v}; {v} [or more|or above|and up|or higher]",
    "<=": "[at most|no more than|up to|not more than|a maximum of] {v}; {v} [or less|or under|or lower]",
    "=": "[exactly|] {v}",
}
COUNTS = {
    ">": "[more than|more than|over] {v}",
    "<": "[fewer than|less than|under] {v}",
    ">=": "[at least|at least|no fewer than] {v}; {v} or more",
    "<=": "[at most|no more than] {v}; {v} or fewer",
    "=": "[exactly|just|only|] {v}",
}
_ADJECTIVAL = ("colour", "color", "genre", "type", "category", "status", "nationality", "brand", "kind", "style")


@dataclass(frozen=True)
class Condition:
    form: str
    field: Field | None  # the first step of its path
    predicates: list[Predicate]  # "costs over $5"
    after: list[str] = dataclasses.field(
        default_factory=list
    )  # other words that can follow the noun: "whose price is over $5"
    before: str = ""  # a word that can precede the noun: "red"
    brief: str = ""  # enough to replace a like condition in a follow-up: "over $5"
    denied: bool = False  # whether the predicates are to be negated

    def said(self, dice: Dice, plural: bool = True) -> str:
        """As a verb phrase."""
        chosen = dice.pick(self.predicates).agreeing(plural)
        return chosen.denied(dice.chance(0.6)) if self.denied else chosen.says

    def modifier(self, dice: Dice, plural: bool = True, person: bool = False) -> str:
        """As it follows a noun."""
        if self.after and (not self.predicates or dice.chance(0.3)):
            return dice.pick(self.after)
        if (reduced := dice.pick(self.predicates).reduced) and dice.chance(0.6):
            return f"not {reduced}".replace("not with ", "without ") if self.denied else reduced
        return f"{'who' if person else dice.pick(('that', 'that', 'which'))} {self.said(dice, plural)}"


def plural_of(noun: str) -> str:
    return inflected(noun.split(), True)


def equal_to(dice: Dice, own: Field, form: str, value: str) -> Condition:
    """`value` is the words for whatever the form's operand is."""
    said = [verb.then(value) for verb in own.verbs] * 2
    after = [dice.say("[that|] {v} {c.says}", v=value, c=converse) for converse in own.converses]
    if own.noun and not own.backwards:
        frames = "[the|] {n} {v}; [the|] {n} {v}; {v} [as|as|for] [the|] {n}; {a} of {v}"
        said.append(have(dice.say(frames, n=own.noun, a=indefinite(own.noun), v=value)))
        frames = "[whose|where the|where] {n} is {v}; with {n} [=|of|set to|] {v}; with {v} {n}"
        after.append(dice.say(frames, n=own.noun, v=value))
    if own.is_plain and (own.noun or not own.verbs):
        after += [dice.say("with {v}" if own.many else "[for|of|from|with] {v}", v=value)] * (1 if own.verbs else 2)
        said += [have(value)] if own.backwards or own.many else []
    if not said and not after:
        raise Unfit
    return Condition(form, own, said, after, brief=value)


def equality(dice: Dice, own: Field, row: int) -> Condition:
    cell = own.cell(row)
    found = equal_to(dice, own, f"{own.step} = {quoted(cell)}", value := typed(dice, cell))
    if own.repeats and own.noun.endswith(_ADJECTIVAL) and len(cell) > 2 and cell.replace(" ", "").isalpha():
        return replace(found, before=value, predicates=[*found.predicates, be(value)])
    return found


def negation(dice: Dice, own: Field, row: int) -> Condition:
    found, cell = equality(dice, own, row), own.cell(row)
    frames = "whose {n} [is not|isn't] {v}; with a {n} other than {v}; [except|excluding|apart from] those {r}"
    reduced = dice.pick(found.predicates).reduced
    after = [dice.say(frames, n=not own.backwards and own.noun, v=found.brief, r=reduced)]
    return Condition(f"{own.step} != {quoted(cell)}", own, found.predicates, after, denied=True)


def either(dice: Dice, own: Field, row: int) -> Condition:
    cells = list(dict.fromkeys(own.cell(at) for at in (row, *(own.row(dice) for _ in range(dice.pick((1, 1, 2)))))))
    if len(cells) < 2:
        raise Unfit
    form = " OR ".join(f"{own.step} = {quoted(cell)}" for cell in cells)
    return equal_to(dice, own, form, dice.say("[either||] {a} or {b}", a=", ".join(cells[:-1]), b=cells[-1]))


def both(dice: Dice, own: Field, row: int) -> Condition:
    first, second = own.cell(row), own.cell(own.row(dice, int(own.column.owners[row])))
    if first == second:
        raise Unfit
    form = f"{own.step} = {quoted(first)} AND {own.step} = {quoted(second)}"
    return replace(equal_to(dice, own, form, dice.say("[both|both|] {a} and {b}", a=first, b=second)), brief="")


def _amounts(dice: Dice, own: Field, form: str, bound: str, count: str) -> Condition:
    """`bound` is "over 5", and `count` the same as it precedes a plural."""
    said = [have(dice.say("{a} [of|] {b}; {n} {b}", a=indefinite(own.noun), n=own.noun, b=bound))]
    after = [dice.say("[whose|where the|where] {n} is {b}", n=own.noun, b=bound)]
    if own.counted:
        said = [have(f"{count} {own.counted}")]
    if own.measure and own.measure.verb:
        said += [verb.then(bound) for verb in predicates(own.measure.verb)] * 2
    if own.measure and ((own.about.unit and own.about.unit in bound) or own.label in ("age", "price")):
        said.append(be(bound))
    return Condition(form, own, said, after, brief=bound)


def comparison(dice: Dice, own: Field, row: int) -> Condition:
    op = dice.pick((">", ">", ">", "<", "<", "<", ">=", "<=", "="))
    value = amount(dice, own, row, exact=op == "=")
    form = f"{own.step} {op} {quoted(value)}"
    found = _amounts(dice, own, form, dice.say(COMPARISONS[op], v=value), dice.say(COUNTS[op], v=value))
    if op in "<>" and own.measure and (adjective := dice.maybe(own.measure.adjectives(op == ">"))):
        found.predicates.extend([be(f"{adjective[0]} than {value}")] * 2)
    if dice.chance(0.2):
        found.after.append(f"with {own.noun} {op} {value}")
    return found


def between(dice: Dice, own: Field, row: int) -> Condition:
    rows = sorted((row, own.row(dice)), key=lambda at: own.column.numbers[at])
    low, high = (str(moment(own, at).year) if own.is_date else amount(dice, own, at, exact=True) for at in rows)
    if low == high:
        raise Unfit
    form = f"{own.step} BETWEEN {quoted(low)} {quoted(high)}"
    bound = dice.say("between {a} and {b}; between {a} and {b}; from {a} to {b}", a=low, b=high)
    return _dates(dice, own, form, bound) if own.is_date else _amounts(dice, own, form, bound, bound)


def _dates(dice: Dice, own: Field, form: str, bound: str) -> Condition:
    said = [verb.then(bound) for verb in own.verbs] * 3 + [have(f"{indefinite(own.noun)} {bound}")]
    if own.measure and own.measure is not BIRTH and " than " not in bound:
        said += [be("from " + re.sub("^(from|in|on|during) ", "", bound))] * ("since" not in bound)
        return Condition(form, own, said, [bound], brief=bound)
    return Condition(form, own, said, [dice.say("whose {n} [is|was|falls] {b}", n=own.noun, b=bound)], brief=bound)


def dated(dice: Dice, own: Field, row: int) -> Condition:
    if own.measure is BIRTH and dice.chance(0.35):
        op, age = dice.pick("<>"), str(dice.randrange(18, 70))
        frames = "[older than|over|above] {v}" if op == ">" else "[younger than|under|below] {v}"
        bound = dice.say(frames, v=age)
        said = [be(bound), be(f"{bound} years old")]
        return Condition(f"AGE({own.step}) {op} {quoted(age)}", own, said)
    when, preposition = period(dice, own, row)
    op = dice.pick(("=", "=", "=", "=", ">", ">", "<", "<", ">=", "<="))
    bounds = {
        "=": f"{preposition} {{v}}" + "; during {v}; in {v}" * (preposition == "in"),
        ">": "[after|after|later than] {v}",
        "<": "[before|before|earlier than|prior to] {v}",
        ">=": f"since {{v}}; {preposition} {{v}} or later; from {{v}} onwards",
        "<=": f"no later than {{v}}; {preposition} {{v}} or earlier; up to {{v}}",
    }
    found = _dates(dice, own, f"{own.step} {op} {quoted(when)}", dice.say(bounds[op], v=when))
    return replace(found, before=when) if op == "=" and when.isdigit() and own.label == "year" else found


def flagged(dice: Dice, own: Field, row: int) -> Condition:
    true = dice.chance(0.65)
    form = f"{own.step} = {'TRUE' if true else 'FALSE'}"
    after = [
        dice.say(
            "[where|with] {n} [is|=|set to] {v}", n=own.noun, v=dice.pick(("true", "yes") if true else ("false", "no"))
        )
    ]
    adjective = bool(own.verbs) and own.verbs[0].aux == "is" and " " not in own.verbs[0].bare
    before = ("" if true else "non-") + own.verbs[0].bare if adjective else ""
    said = own.verbs or [be(dice.say("[marked as|marked|flagged as|] {n}", n=own.noun))]
    return Condition(form, own, said, after if dice.chance(0.3) else [], before, denied=not true)


def presence(dice: Dice, own: Field, row: int) -> Condition:
    has, noun = dice.chance(0.3), dice.maybe(own.nouns)
    if not own.backwards and own.about.owners == own.owner.type.count and dice.chance(0.8):
        raise Unfit
    slots = {"a": noun and indefinite(noun), "n": noun, "ns": noun and own.many and plural_of(noun)}
    anything = "anyone" if own.is_person else "anything"
    verbs = [verb.then(anything) for verb in own.verbs if own.kind == "link" and (own.backwards or not noun)]
    said = [*verbs, *([have(dice.say("{a} [||listed|on record]; any {ns}; {a}", **slots))] if noun else [])]
    if not said:
        raise Unfit
    frames = "with at least one {n}; with {a}" if has else "with no {n}; with no {ns}; [without|missing|lacking] {a}"
    after = [dice.say(frames, **slots)] if noun else []
    if not has and noun and dice.chance(0.5):
        return Condition(
            f"NOT HAS {own.step}", own, [have(dice.say("no {ns}; no {n} [|listed|at all]", **slots))], after
        )
    return Condition(f"{'' if has else 'NOT '}HAS {own.step}", own, said, after, denied=not has)


def how_many(dice: Dice, own: Field, row: int) -> Condition:
    op = dice.pick((">", ">", ">=", ">=", "<", "=", "<="))
    number = small_number(dice, max(1 + (op == "<"), min(len(own.rows(int(own.column.owners[row]))), 20) - (op == ">")))
    count = dice.say(COUNTS[op], v=number)
    nouns = own.nouns or ([own.target.one] if own.target else [])
    things = dice.pick(nouns) if number in ("1", "one") else plural_of(dice.pick(nouns))
    said = [verb.then(f"{count} {things}") for verb in own.verbs] + [have(f"{count} {things}")] * len(own.nouns)
    if not said:
        raise Unfit
    return Condition(f"COUNT[{own.step}] {op} {quoted(number)}", own, said, brief=count)


def _relative(dice: Dice, own: Field, high: bool, other: str, possessive: str) -> list[Predicate]:
    """Has more of the field than something else."""
    if own.is_date:
        said = [verb.then(f"{'after' if high else 'before'} {other}") for verb in own.verbs]
        said.append(have(f"{'a later' if high else 'an earlier'} {own.noun} than {other}"))
    elif own.counted:
        said = [have(f"{'more' if high else dice.pick(('fewer', 'less'))} {own.counted} than {other}")]
    else:
        frames = "a [higher|greater|bigger|larger] {n} than {x}" if high else "a [lower|smaller] {n} than {x}"
        frames += "; {a} above {xs}" if high else "; {a} below {xs}"
        said = [have(dice.say(frames, n=own.noun, a=indefinite(own.noun), x=other, xs=possessive))]
    if own.measure:
        said += [be(f"{adjective} than {other}") for adjective, _ in own.measure.adjectives(high)] * 2
        if own.measure.verb and not own.measure.verb.startswith("is "):
            said += [verb.then(f"{'more' if high else 'less'} than {other}") for verb in predicates(own.measure.verb)]
    return said


def against_named(dice: Dice, own: Field, row: int) -> Condition:
    high, name = dice.chance(0.55), own.owner.name(int(own.column.owners[own.row(dice)]))
    other = mention(dice, own.owner, name)
    form = f"{own.step} {'>' if high else '<'} ({own.owner.start} {quoted(name)} SHOW {own.step})"
    return Condition(form, own, _relative(dice, own, high, other.text, other.possessive))


def against_average(dice: Dice, own: Field, row: int) -> Condition:
    high = dice.chance(0.6)
    form = f"{own.step} {'>' if high else '<'} ({own.owner.start} SHOW AVG({own.step}))"
    said = _relative(dice, own, high, dice.pick(("average", "the average")), "the average")
    return Condition(form, own, said, [f"with {'above' if high else 'below'} average {own.noun}"])


def against_column(dice: Dice, own: Field, row: int) -> Condition:
    alike = [f for f in own.owner.ordered if f is not own and (f.kind, f.about.unit) == (own.kind, own.about.unit)]
    other = dice.pick([f for f in alike if own.is_date or own.about.unit or (own.counted and f.counted)])
    high = dice.chance(0.5)
    form = f"{own.step} {'>' if high else '<'} {other.step}"
    if own.counted and other.counted:
        return Condition(form, own, [have(f"{'more' if high else 'fewer'} {own.counted} than {other.counted}")])
    more, less = (
        ("[after|later than]", "[before|earlier than]") if own.is_date else ("[above|more than]", "[below|less than]")
    )
    bound = dice.say(f"{more if high else less} the {{n}}", n=other.noun)
    said = [verb.then(bound) for verb in own.verbs] + [have(f"{indefinite(own.noun)} {bound}")]
    return Condition(form, own, said, [f"whose {own.noun} is {bound}"])


def same_as(dice: Dice, own: Field, row: int) -> Condition:
    name = own.owner.name(int(own.column.owners[row]))
    other, noun = mention(dice, own.owner, name).text, dice.pick(own.nouns)
    if own.reverse:
        form = f"{own.step}.{own.reverse.step} = {quoted(name)}"
    else:
        form = f"{own.step} = ({own.owner.start} {quoted(name)} SHOW {own.step})"
    said = [have(f"the same {noun} as {other}"), *predicates(f"shares {indefinite(noun)} with {other}")]
    said += [verb.then(f"{'in ' * own.is_date}the same {noun} as {other}") for verb in own.verbs]
    return Condition(f"{form} AND SELF != {quoted(name)}", own, said)


def spelled(dice: Dice, own: Field | None, text: str) -> Condition:
    """A part of a cell, or with no field a part of the thing's name."""
    parts = [word for word in text.split() if word.isalpha() and len(word) > 2]
    op = dice.pick(("CONTAINS", "CONTAINS", "STARTS", "ENDS"))
    part = dice.pick(parts)
    if op != "CONTAINS":
        part = dice.pick((text[0], text[0], text.split()[0]) if op == "STARTS" else (text[-1], text.split()[-1]))
    if not part.isalpha() or part == text:
        raise Unfit
    noun, shown = own.noun if own else "name", dice.pick((part, f"'{part}'", f'"{part}"'))
    shown = f"the {'letter' if len(part) == 1 else 'word'} {shown}" if dice.chance(0.25) else shown
    verbs = {
        "CONTAINS": ("contains", "includes", "mentions"),
        "STARTS": ("starts with", "begins with"),
        "ENDS": ("ends with", "ends in"),
    }
    (verb,) = predicates(f"{dice.pick(verbs[op])} {shown}")
    said = [have(f"{indefinite(noun)} {dice.pick((verb.reduced, f'that {verb.says}'))}")]
    said += [have(f"{shown} in the {noun}")] * 2 if op == "CONTAINS" else [verb] * (own is None)
    return Condition(f"{own.step if own else 'SELF'} {op} {quoted(part)}", own, said, [f"whose {noun} {verb.says}"])


def text_part(dice: Dice, own: Field, row: int) -> Condition:
    if not own.noun:
        raise Unfit
    return spelled(dice, own, own.column.text(row).strip() or "?")


def through(dice: Dice, own: Field, row: int) -> Condition:
    """A condition on what a link leads to: "directed by someone who was born in Leeds"."""
    if not own.target:
        raise Unfit
    inner = dice.pick([f for f in own.target.own if f is not own.reverse and not f.is_key])
    found = simple(dice, inner, int(own.column.nodes[row]))
    if not found.form.startswith(inner.step):
        raise Unfit
    noun = dice.pick(own.nouns or [own.target.one])
    thing = indefinite(f"{noun} {found.modifier(dice, False, own.is_person)}")
    thing = indefinite(f"{found.before} {noun}") if found.before and dice.chance(0.6) else thing
    said = [verb.then(thing) for verb in own.verbs] + [have(thing)] * len(own.nouns)
    after = [f"whose {noun} {found.said(dice, False)}"] if own.nouns and found.predicates and not own.many else []
    if not said:
        raise Unfit
    if own.backwards and not found.denied and dice.chance(0.25):
        return Condition(f"NOT {own.step}.{found.form}", own, said, denied=True)
    return Condition(f"{own.step}.{found.form}", own, said, after, brief=found.brief)


def qualified(dice: Dice, own: Field, row: int) -> Condition:
    """A condition on a fact about the link."""
    detail = dice.pick([f for f in own.qualifiers if f.is_date or f.is_amount or f.is_named])
    at, start = detail.row(dice), f"{own.step}.@{identifier(detail.about.name)}"
    thing = indefinite(dice.pick(own.nouns or ([own.target.one] if own.target else [])))
    if detail.is_named:
        form, bound = f"{start} = {quoted(detail.cell(at))}", detail.cell(at)
    else:
        op, value = dice.pick("<>"), str(moment(detail, at).year) if detail.is_date else amount(dice, detail, at)
        frames = ("after {v}" if op == ">" else "before {v}") if detail.is_date else COMPARISONS[op]
        form, bound = f"{start} {op} {quoted(value)}", dice.say(frames, v=value)
    bound = dice.say("with [the|] {n} {b}; as {role}", n=detail.label, b=bound, role=detail.label == "role" and bound)
    return Condition(form, own, [verb.then(f"{thing} {bound}") for verb in own.verbs] or [have(f"{thing} {bound}")])


Maker = Callable[[Dice, Field, int], Condition]


def _plain(own: Field) -> dict[Maker, float]:
    if not own.is_date and not own.is_amount:
        raise Unfit
    return {dated if own.is_date else comparison: 8, between: 1}


def _makers(own: Field) -> dict[Maker, float]:
    if own.kind == "truth":
        return {flagged: 1}
    if own.backwards:
        return {presence: 3, how_many: 2 * own.many, through: 4, negation: 0.5, both: 0.3}
    if own.is_named:
        shared: dict[Maker, float] = {equality: 10, negation: 1.5, either: 1.3, presence: 0.8, same_as: own.repeats}
        several: dict[Maker, float] = {both: 1.5, how_many: 1} if own.many else {}
        return shared | several | ({through: 5, qualified: 4 * bool(own.qualifiers)} if own.target else {text_part: 1})
    others: dict[Maker, float] = {against_named: 1.2, against_column: 0.8, presence: 0.5}
    return _plain(own) | others | {against_average: 0.6 * own.is_amount, same_as: 0.5 * (own.kind == "year")}


def condition_on(dice: Dice, own: Field, entity: int | None = None) -> Condition:
    return dice.weighted(_makers(own))(dice, own, own.row(dice, entity))


def simple(dice: Dice, own: Field, entity: int | None = None) -> Condition:
    """A comparison of the field with a constant."""
    maker = equality if own.is_named else flagged if own.kind == "truth" else dice.weighted(_plain(own))
    return maker(dice, own, own.row(dice, entity))


def conditions(dice: Dice, subject: Subject, count: int, avoid: tuple[Field | None, ...] = ()) -> list[Condition]:
    """On different fields, and drawn from the facts of one member."""
    entity, found = subject.member(dice), list[Condition]()
    free = [own for own in subject.fields if own not in avoid and not own.is_key]
    for _ in range(4 * count):
        try:
            own = dice.pick(free)
            if dice.chance(0.03):
                found.append(spelled(dice, None, subject.name(entity)))
            elif count == 1 and not own.backwards and dice.chance(0.04):
                found.append(_one_or_other(dice, own, dice.pick([f for f in free if f is not own and not f.backwards])))
            elif not own.backwards or dice.chance(0.6):
                found.append(condition_on(dice, own, entity))
                free.remove(own)
        except Unfit:
            continue
        if len(found) == count:
            break
    if count and not found:
        raise Unfit
    return found


def _one_or_other(dice: Dice, first: Field, second: Field) -> Condition:
    one, other = simple(dice, first), simple(dice, second)
    said = dice.say("that [either|] {a} or {b}", a=one.said(dice), b=other.said(dice))
    return Condition(f"{one.form} OR {other.form}", None, [], [said])


def described(dice: Dice, subject: Subject, found: list[Condition], plural: bool = True, noun: str = "") -> str:
    """A noun with its conditions and no article: "red bikes that cost over $5"."""
    noun = noun or (subject.many if plural else subject.one)
    after: list[str] = []
    for condition in found:
        if condition.before and dice.chance(0.65):
            noun = f"{condition.before} {noun}"
        else:
            after.append(condition.modifier(dice, plural, subject.person))
    if len(after) > 1:
        after = [dice.say("{a} [and|and|and|but] {b}; {a}, {b}", a=", ".join(after[:-1]), b=after[-1])]
    return " ".join([noun, *after])
