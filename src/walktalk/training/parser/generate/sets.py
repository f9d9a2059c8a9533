"""Questions about all the things of a type that meet some conditions: lists, counts, totals and rankings."""

from dataclasses import replace

from walktalk.training.parser.draft import Draft
from walktalk.training.parser.generate import asking
from walktalk.training.parser.generate.conditions import Condition, conditions, described, plural_of
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.operands import small_number
from walktalk.training.parser.generate.phrases import Phrase, predicates
from walktalk.training.parser.generate.subjects import Field, Subject
from walktalk.training.parser.generate.turn import Turn

ORDINALS = {2: "[second|second|2nd]", 3: "[third|third|3rd]", 4: "[fourth|4th]", 5: "[fifth|5th]"}
SUMMARIES = {
    "AVG": "[average|average|average|mean|avg|typical]",
    "SUM": "[total|total|total|combined|overall|sum of the]",
    "MAX": "[maximum|highest|max|largest|top]",
    "MIN": "[minimum|lowest|min|smallest]",
}


def chosen(
    dice: Dice, subject: Subject, counts: tuple[int, ...], *avoid: Field | None
) -> tuple[list[Condition], Draft]:
    """Some conditions. A type with no noun of its own needs one, unless it is the only type or a field tells it."""
    count = dice.pick(counts) or int(subject.vague and len(subject.all) > 1 and not avoid)
    found = conditions(dice, subject, count, avoid)
    return found, Draft(subject.start, tuple(condition.form for condition in found))


def _split(dice: Dice, subject: Subject, found: list[Condition]) -> dict[str, object]:
    """The slots of "which {some} {do}", in which the last conditions are the main verb."""
    slots: dict[str, object] = {"all": described(dice, subject, found), "whole": not found and subject.many}
    if found and found[-1].predicates:
        at = len(found) - 1 - (len(found) > 1 and bool(found[-2].predicates) and dice.chance(0.5))
        slots |= {
            "some": described(dice, subject, found[:at]),
            "do": " and ".join(condition.said(dice) for condition in found[at:]),
            "does": not at and " and ".join(condition.said(dice, False) for condition in found),
            "wh": "who" if subject.person else "what",
            "any": "anyone" if subject.person else "anything",
            "mod": len(found) == 1 and len(subject.all) < 3 and found[0].modifier(dice, False, subject.person),
        }
    return slots


def listing(dice: Dice, subject: Subject) -> Turn:
    found, draft = chosen(dice, subject, (0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3))
    frames = """[which|what] {some} {do}; [which|what] {some} {do}; [which|what] {some} {do}; which of the {some} {do};
        <list> [the|all|all the|] {all}; <list> [the|all|all the|] {all}; {all}; {all}; what are [the|all the] {all};
        [are there|do we have|do you have|is there a list of|have you got] [any|] {all}; any {all}; {wh} {does};
        {wh} {does}; <wonder> which {some} {do}; [what are the|list the|give me the|] names of [the|all|all the] {all};
        [what|which] {all} [are there|do we have|do you know of]; do any {some} {do}; [is there|got|] {any} {mod}"""
    slots = _split(dice, subject, found)
    if not str(slots.get("do")).startswith(("have", "cost")):
        frames = frames.replace("do any {some} {do};", "")
    return Turn(dice.say(frames, **slots), draft, subject, conditions=found)


def count(dice: Dice, subject: Subject) -> Turn:
    found, draft = chosen(dice, subject, (0, 1, 1, 1, 1, 2, 2, 3))
    frames = """how many {some} {do}; how many {some} {do}; how many {some} {do}; how many of the {some} {do};
        how many {all} [are there|do we have|are there in total|are listed|exist|do you know about|have we got];
        how many {all}; [count|count the|count all|count up the] {all}; [the|total|] number of {all};
        [what is|what's|<tell>] the [total|] [number|number|count] of {all}; <wonder> how many {some} {do};
        {whole} count; <wonder> how many {all} there are"""
    message = dice.say(frames, **_split(dice, subject, found))
    return Turn(message, replace(draft, show=("COUNT",)), subject, conditions=found, summary="COUNT")


def columns(dice: Dice, subject: Subject) -> Turn:
    fields = asking.some_fields(dice, subject.own, dice.pick((1, 1, 1, 2, 2, 3)))
    found, draft = chosen(dice, subject, (0, 1, 1, 1, 2), *fields)
    things, steps = described(dice, subject, found), tuple(own.step for own in fields)
    nouns = asking.listed_nouns(dice, fields, dice.chance(0.5))
    if dice.chance(0.35):
        frames = """<list> [the|all|] {x} [with|and|along with|together with] their {n}; {x} with [their|] {n};
            <list> the [name|names][ and|,] {n} of [the|all|all the] {x}"""
        return Turn(
            dice.say(frames, x=things, n=nouns), replace(draft, show=("SELF", *steps)), subject, conditions=found
        )
    frames = "what are the {n} of [the|all|all the|] {x}; <list> the {n} [of|for] [the|all|] {x}; {n} [of|for] {x}"
    message = dice.say(frames, x=things, n=nouns)
    if len(fields) == 1 and dice.chance(0.6):
        message = asking.asked(dice, fields[0], Phrase(f"the {things}", True))
    return Turn(
        message,
        replace(draft, show=steps),
        subject,
        shown=fields[0] if len(fields) == 1 else None,
        several=True,
        conditions=found,
    )


def different(dice: Dice, subject: Subject) -> Turn:
    own = dice.pick(
        [
            own
            for own in subject.own
            if own.repeats and own.noun and (not own.target or own.target.type.induced or not own.is_plain)
        ]
    )
    found, draft = chosen(dice, subject, (0, 0, 0, 1), own)
    alone = not found and sum(own.noun == other.noun for each in subject.all.values() for other in each.own) == 1
    slots = {"n": plural_of(own.noun), "x": described(dice, subject, found), "alone": alone and plural_of(own.noun)}
    if dice.chance(0.4):
        frames = """how many [different|distinct|unique] {n} [are there among|do we have for|appear in] [the|] {x};
            how many [different|distinct|] {alone} [are there|do we have];
            [number of|count the] [different|distinct|unique] {n} [of|among] {x}"""
        return Turn(dice.say(frames, **slots), replace(draft, show=(f"COUNT({own.step})",)), conditions=found)
    frames = """[what are|<list>] the [different|distinct|unique|various|possible] {n} [of|for|among] [the|] {x};
        [what|which] [different|] {alone} [are there|do we have|exist|are represented];
        <list> [all|the|all the] [different|] {alone}; what [different|kinds of] {n} do [the|] {x} have"""
    return Turn(dice.say(frames, **slots), replace(draft, show=(own.step,), distinct=True), conditions=found)


def summed(dice: Dice, own: Field, how: str) -> str:
    """ "average price"."""
    if own.is_date:
        return asking.extreme(dice, own, how == "MAX")
    noun = f"number of {own.counted}" if own.counted and dice.chance(0.6) else own.noun
    return dice.say(SUMMARIES[how] + " {n}", n=noun)


def summary(dice: Dice, subject: Subject) -> Turn:
    own = dice.pick(subject.ordered)
    found, draft = chosen(dice, subject, (0, 0, 1, 1, 1, 2), own)
    hows = ["MIN", "MAX"] if own.is_date else ["AVG", "AVG", "AVG", "SUM", "SUM", "SUM", "MIN", "MAX"]
    how, things = dice.pick(hows), described(dice, subject, found)
    frames = """[what is|what's] the {s} [of|of|for|across|among] [the|all|all the|] {x};
        <tell> the {s} [of|for] [the|all|] {x}; {s} [of|for] {x}; [for|among] {x}, [what is|what's] the {s};
        [what is the|what's the|] {alone}"""
    said, show = summed(dice, own, how), [f"{how}({own.step})"]
    if own.is_amount and dice.chance(0.15):
        both = dice.sample(sorted(set(hows)), dice.pick((2, 2, 3)))
        words = [dice.say(SUMMARIES[each]) for each in both]
        said, show = f"{', '.join(words[:-1])} and {words[-1]} {own.noun}", [f"{each}({own.step})" for each in both]
    elif how in ("AVG", "SUM") and (own.counted or (own.measure and own.measure.asks)) and dice.chance(0.4):
        frames = (
            "{q} on average; on average, {q}"
            if how == "AVG"
            else "{q} [in total|altogether|all together|combined|in all]"
        )
    elif own.is_amount and dice.chance(0.08):
        said = dice.say(
            "difference between the [highest and lowest|largest and smallest] {n}; [spread|gap] in {n}", n=own.noun
        )
        show = [f"MAX({own.step}) - MIN({own.step})"]
    question = "{q}" in frames and asking.asked(dice, own, Phrase(f"the {things}", True))
    message = dice.say(frames, s=said, x=things, q=question, alone=not found and len(subject.all) == 1 and said)
    return Turn(message, replace(draft, show=tuple(show)), subject, shown=own, conditions=found, summary=how)


def arithmetic(dice: Dice, subject: Subject) -> Turn:
    first, second = asking.some_fields(dice, [own for own in subject.own if own.is_amount and own.kind == "number"], 2)
    op = dice.pick("+-*/" if first.about.unit == second.about.unit else "*/")
    operations = {
        "+": "{a} plus {b}",
        "-": "{a} [minus|less] {b}",
        "*": "{a} [times|multiplied by] {b}",
        "/": "{a} [per|divided by] {b}; ratio of {a} to {b}",
    }
    said, value = dice.say(operations[op], a=first.noun, b=second.noun), f"{first.step} {op} {second.step}"
    if dice.chance(0.4):
        high = dice.chance(0.7)
        message = dice.say(
            "[which|what] {t} has the {most} {v}; {t} with the {most} {v}",
            t=subject.one,
            v=said,
            most="highest" if high else "lowest",
        )
        return Turn(message, Draft(subject.start, order=value + " DESC" * high, limit="LIMIT 1"), subject, False)
    found, draft = chosen(dice, subject, (0, 1), first, second)
    total = op == "*" and dice.chance(0.6)
    frames = (
        "[what is the|<tell> the|] [total|sum of] {v} [for|over] {x}"
        if total
        else "[what is the|<tell> the|] {v} [for|of] [the|] {x}"
    )
    message = dice.say(frames, v=said, x=described(dice, subject, found))
    return Turn(message, replace(draft, show=(f"SUM({value})" if total else value,)), conditions=found)


def best(dice: Dice, own: Field, high: bool, things: str, rank: str = "", number: str = "") -> str:
    """ "the second cheapest bike", "the 3 bikes with the highest price"."""
    lead, verb = f"the {number} {rank}", dice.maybe(own.verbs) if own.is_date else None
    frames = f"{lead} {{adj}} {{x}};" * 4 + f"{lead} {{when}} {{x}} to {{v}}; the {{top}} {{x}} by {{n}};"
    frames += f"the {number} {{x}} [with|with|having|that {'have' if number else 'has'}] the {rank} {{most}};" * 2
    return dice.say(
        frames,
        adj=asking.adjective(dice, own, high)[1],
        most=asking.extreme(dice, own, high),
        top=number and not own.is_date and f"{'top' if high else 'bottom'} {number}",
        when="last" if high else "first",
        v=verb and "be " * (verb.aux in ("is", "was")) + verb.bare,
        n=own.noun,
        x=things,
    )


def ranking(dice: Dice, subject: Subject) -> Turn:
    own, high, roll = dice.pick(subject.ordered), dice.chance(0.6), dice.random()
    found, draft = chosen(dice, subject, (0, 0, 0, 1, 1, 2), own)
    size, place = (
        dice.pick((2, 3, 3, 3, 4, 5, 5, 5, 10, 10)) if roll < 0.28 else 1,
        dice.pick((2, 2, 2, 3, 3, 4, 5)) if roll > 0.87 else 0,
    )
    rank, number = dice.say(ORDINALS[place]) if place else "", small_number(dice, size) if size > 1 else ""
    draft = replace(draft, order=asking.ordering(own, high), limit=f"NTH {place}" if place else f"LIMIT {size}")
    things = described(dice, subject, found, size > 1)
    about = Phrase(best(dice, own, high, things, rank, number), size > 1)
    turn = Turn("", draft, subject, size > 1, conditions=found, ranked=(own, high))
    if dice.chance(0.25):
        other = dice.pick([other for other in subject.own if other is not own and other.kind != "truth"])
        return replace(
            turn,
            message=asking.asked(dice, other, about),
            form=replace(draft, show=(other.step,)),
            shown=other,
            several=size > 1 or other.many,
        )
    frames = """{wh} {is} {x}; {wh} {is} {x}; [<tell>|name] {x}; {bare}; {bare}; [which|what] {t} has the {most};
        [which|what] {t} has the {most}; [which|what] {t} is [the|the|] {adj}; [which|what] {t} is the {adj};
        {who} is the {adj}; {who} has the {most}; [which|what] {t} {v.says} {end}; {who} {v.says} {end}"""
    superlative, one = asking.adjective(dice, own, high)[1], size == 1
    verbs = own.verbs or (
        predicates(own.measure.verb) if own.measure and not own.measure.verb.startswith("is ") else []
    )
    ends = (
        (("last", "most recently") if high else ("first", "earliest"))
        if own.is_date
        else (("the most", "most") if high else ("the least",))
    )
    message = dice.say(
        frames,
        **about.slots(),
        bare=about.text.removeprefix("the "),
        wh="who" if subject.person else dice.pick(("what", "what", "which")),
        t=one and things,
        who=one and not found and subject.person and "who",
        most=f"{rank} {asking.extreme(dice, own, high)}".strip(),
        adj=superlative and f"{rank} {superlative}".strip(),
        v=not place and dice.maybe(verbs),
        end=dice.pick(ends),
    )
    return replace(turn, message=message)


def direction(dice: Dice, own: Field, high: bool) -> str:
    """ "by price, highest first"."""
    first, last = asking.adjective(dice, own, high)[1], asking.adjective(dice, own, not high)[1]
    plain = ("latest", "earliest") if own.is_date else ("highest", "lowest")
    frames = """by {n}, {a} first; by {n} from {a} to {b}; from {first} to {last}; {first} first; by {n} {way};
        in {way} order of {n}"""
    frames += "" if high else "; by {n}; by {n}"
    return dice.say(
        frames,
        n=own.noun,
        a=plain[not high],
        b=plain[high],
        first=first,
        last=last,
        way="descending" if high else "ascending",
    )


def sorting(dice: Dice, subject: Subject) -> Turn:
    if dice.chance(0.15):
        found, draft = chosen(dice, subject, (0, 1))
        message = dice.say(
            "<list> [the|all|] {x} [alphabetically|in alphabetical order|from a to z|sorted by name]",
            x=described(dice, subject, found),
        )
        return Turn(message, replace(draft, order="SELF"), subject, conditions=found)
    own, high = dice.pick(subject.ordered), dice.chance(0.5)
    found, draft = chosen(dice, subject, (0, 0, 1), own)
    frames = """[sort|order|arrange|list] [the|all|] {x} {by}; <list> [the|all|] {x}[,|] [sorted|ordered|] {by};
        {x} [sorted|ordered] {by}"""
    message = dice.say(frames, x=described(dice, subject, found), by=direction(dice, own, high))
    return Turn(message, replace(draft, order=asking.ordering(own, high)), subject, conditions=found)


def most_linked(dice: Dice, own: Field, high: bool) -> str:
    """ "has the most orders", "directed the fewest films"."""
    most = dice.say(
        "the [most|most|most|largest number of|highest number of]" if high else "the [fewest|least|smallest number of]"
    )
    noun, verb = dice.maybe(own.nouns), dice.maybe(own.verbs)
    return dice.say(
        "has {most} {ns}; {v.says} {most} {ts}",
        most=most,
        ns=noun and plural_of(noun),
        v=verb,
        ts=plural_of(asking.kind_of(dice, own)),
    )


def by_count(dice: Dice, subject: Subject) -> Turn:
    """A ranking by the number of a thing's own values, or of what points at things that meet a condition."""
    own, high = dice.pick([own for own in subject.fields if own.many and own.is_named]), dice.chance(0.8)
    found, draft = chosen(dice, subject, (1,) if own.backwards else (0, 0, 1), own)
    if own.backwards and not own.target:
        raise Unfit
    frames = "[which|what] {t} {p}; <tell> the {t} that {p}; the {t} that {p}"
    message = dice.say(frames, t=described(dice, subject, found, False), p=most_linked(dice, own, high))
    return Turn(
        message,
        replace(draft, order=f"COUNT[{own.step}]" + " DESC" * high, limit="LIMIT 1"),
        subject,
        False,
        conditions=found,
    )
