"""Questions that put things in groups: how many for each, which has the most, which have more than two."""

from dataclasses import replace

from walktalk.training.parser.draft import quoted
from walktalk.training.parser.generate import sets
from walktalk.training.parser.generate.conditions import COMPARISONS, COUNTS, described, plural_of
from walktalk.training.parser.generate.dice import Dice
from walktalk.training.parser.generate.operands import amount, small_number
from walktalk.training.parser.generate.subjects import Field, Subject
from walktalk.training.parser.generate.turn import Turn


def group_key(dice: Dice, subject: Subject) -> tuple[Field, str, str]:
    """A field, the value to group by, and the noun for a group."""
    own = dice.pick([own for own in subject.own if (own.repeats and not own.is_key) or own.is_date])
    if own.is_date:
        part = "year" if own.kind == "year" else dice.pick(("year", "year", "month"))
        noun = part if own.measure or own.label == part else f"{part} of {own.noun}" if own.kind == "date" else own.noun
        return own, own.step if own.kind == "year" else f"{part.upper()}({own.step})", noun
    if own.target and dice.chance(0.2):
        further = dice.pick([other for other in own.target.own if other.repeats and other.noun])
        shared = any(further.noun == other.noun for other in subject.own)
        return (
            own,
            f"{own.step}.{further.step}",
            f"{dice.pick(own.nouns)} {further.noun}" if shared or dice.chance(0.5) else further.noun,
        )
    return own, own.step, dice.pick(own.nouns or ([own.target.one] if own.target and own.converses else []))


def grouping(dice: Dice, subject: Subject) -> Turn:
    own, key, noun = group_key(dice, subject)
    found, draft = sets.chosen(dice, subject, (0, 0, 0, 1), own)
    things, draft = described(dice, subject, found), replace(draft, group=key)
    measured = dice.maybe([other for other in subject.own if other.is_amount]) if dice.chance(0.4) else None
    how = dice.pick(("SUM", "AVG", "SUM", "AVG", "MAX", "MIN"))
    value = f"{how}({measured.step})" if measured else "COUNT"
    direct = key == own.step and own.is_named
    converse, verb = (dice.maybe(own.converses), dice.maybe(own.verbs)) if direct else (None, None)
    slots: dict[str, object] = {
        "k": noun,
        "ks": plural_of(noun),
        "x": things,
        "c": converse,
        "v": verb and verb.agreeing(True),
    }
    slots |= {"cs": converse and converse.agreeing(True), "s": measured and sets.summed(dice, measured, how)}
    slots |= {"who": direct and own.is_person and "who", "all": not found and things}
    roll, target = dice.random(), own.target if direct else None
    if roll < 0.4:
        frames = """how many {x} [are there|do we have|] [for each|per|by] {k};
            [number of|count of|count] {x} [per|by|for each] {k}; how many {x} does each {k} have;
            for each {k}, how many {x} [are there|]; {x} per {k}; [break down|group|tally] [the|] {x} by {k};
            <list> each {k} [and|with] [its|the] number of {x}; how many {x} {c.aux} each {k} {c.bare};
            how many {x} {v.says} each {k}; [breakdown|distribution] of {x} by {k}"""
        if measured:
            frames = (
                """[what is the|what's the|<tell> the|] {s} of [the|] {x} [for each|per|by] {k};
                    {s} [per|by|for each] {k} [for|of] {x};
                    for each {k}, [what is|show|give me] the {s} of [the|its] {x}"""
                + "; {s} [per|by|for each] {k}" * 2 * (not found)
            )
        return Turn(dice.say(frames, **slots), replace(draft, show=(key, value)), conditions=found, grouped=True)
    if roll < 0.8:
        high, size = dice.chance(0.8), dice.pick((1, 1, 1, 1, 3, 5))
        slots |= {
            "most": dice.say("[most|most|most|largest number of]" if high else "[fewest|least]"),
            "n": small_number(dice, size),
        }
        slots |= {
            "top": "highest" if high else "lowest",
            "common": dice.say("most [common|frequent]" if high else "[least common|rarest]"),
        }
        frames = """[which|what] {k} has the {most} {x}; [which|what] {k} has the {most} {x};
            [<tell> the|the|] {k} with the {most} {x}; [what is|what's|] the {common} {k} [of|among|for] [the|] {x};
            [which|what] {k} {c.says} the {most} {x}; {who} {c.says} the {most} {x}; {who} {c.says} the {most} {x};
            [which|what] {k} {v.aux} the {most} {x} {v.bare}"""
        if size > 1:
            frames = """[which|what] {n} {ks} have the {most} {x}; [<list> the|the|] {n} {ks} with the {most} {x};
                [the|] {n} {common} {ks} [of|among] {x}"""
            frames += "; top {n} {ks} by number of {x}" * high
        if measured:
            frames = (
                "[which|what] {k} has the {top} {s} [of|for|across] [its|] {x}; {k} with the {top} {s} of {x}"
                + "; [which|what] {k} has the {top} {s}" * 2 * (not found)
            )
            frames = (
                frames
                if size == 1
                else "[<list> the|the|] {n} {ks} with the {top} {s} of {x}"
                + "; top {n} {ks} by {s}" * (high and not found)
            )
        draft = replace(draft, order=value + " DESC" * high, limit=f"LIMIT {size}", show=(key,))
        return Turn(dice.say(frames, **slots), draft, target, size > 1, conditions=found, grouped=True)
    op = dice.pick((">", ">", ">=", ">=", "<", "=") if not measured else "<>")
    number = (
        amount(dice, measured, measured.row(dice))
        if measured
        else small_number(dice, dice.pick((2, 2, 3, 3, 4, 5, 10)))
    )
    slots["b"] = dice.say((COMPARISONS if measured else COUNTS)[op], v=number)
    frames = """[which|what] {ks} have {b} {x}; [<list> the|<list>|] {ks} with {b} {x};
        [which|what] {ks} {cs.says} {b} {x}; {who} {c.says} {b} {x}"""
    if measured:
        frames = "[which|what] {ks} have {x} with [a|] {s} {b}; [<list> the|] {ks} where the {s} of [the|] {x} is {b}"
    draft = replace(draft, having=f"{value} {op} {quoted(number)}", show=(key,))
    return Turn(dice.say(frames, **slots), draft, target, conditions=found, grouped=True)
