"""Questions that start from things named in the message."""

from dataclasses import replace

from walktalk.training.parser.draft import Draft, identifier, quoted
from walktalk.training.parser.generate import asking
from walktalk.training.parser.generate.conditions import (
    Condition,
    against_named,
    equality,
    plural_of,
    presence,
    simple,
)
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.operands import mention, typed
from walktalk.training.parser.generate.phrases import IT, THEY, Phrase
from walktalk.training.parser.generate.subjects import Field, Subject
from walktalk.training.parser.generate.turn import Turn
from walktalk.training.parser.generate.vocabulary import BIRTH


def holder(dice: Dice, own: Field) -> tuple[str, Phrase, str]:
    """Something that has the field: its name, a mention of it, and the start of a form."""
    name = own.owner.name(int(own.column.owners[own.row(dice)]))
    return name, mention(dice, own.owner, name), f"{own.owner.start} {quoted(name)}"


def look_up(dice: Dice, subject: Subject) -> Turn:
    own = dice.pick(subject.own)
    name, about, start = holder(dice, own)
    if own.kind == "truth" and own.verbs:
        return verdict(dice, subject)
    message, value = asked_value(dice, own, about)
    return Turn(message, Draft(start, show=(value,)), subject, False, name, own, own.many)


def asked_value(dice: Dice, own: Field, about: Phrase) -> tuple[str, str]:
    """A question for the field or for a part of it, and the value to show."""
    if own.measure is BIRTH and dice.chance(0.4):
        return dice.say(
            "how old {is} {x} [||now]; [what is|what's|] {xs} age; age of {of}", **about.slots()
        ), f"AGE({own.step})"
    if own.kind == "date" and dice.chance(0.2):
        part, verb = dice.pick(("year", "year", "month")), dice.maybe(own.verbs)
        frames = (
            "[in|] [what|which] {part} {v.aux} {x} {v.bare}; [what|which] {part} is {xs} {n} [in|]; {part} of {xs} {n}"
        )
        message = dice.say(frames, **about.slots(), part=part, n=own.noun, v=verb and verb.agreeing(about.plural))
        return message, f"{part.upper()}({own.step})"
    return asking.asked(dice, own, about), own.step


def asked_several(dice: Dice, fields: list[Field], about: Phrase) -> str:
    if len(fields) == 2 and about.possessive and not about.objective and dice.chance(0.3):
        pronoun = THEY if fields[0].owner.person or about.plural else IT
        first, second = asking.asked(dice, fields[0], about), asking.asked(dice, fields[1], pronoun)
        return dice.say("{a}[||,|?] and {b}", a=first, b=second)
    frames = """what [are|is] the {n} of {of}; <tell> the {n} [of|for] {of}; <tell> {xs} {n}; {name} {n};
        {n} [of|for] {of}; what [are|is] {xs} {n}; {name}: {n}; {xs} {n}"""
    return dice.say(frames, **about.slots(), n=asking.listed_nouns(dice, fields))


def several_fields(dice: Dice, subject: Subject) -> Turn:
    fields = asking.some_fields(dice, subject.own, dice.pick((2, 2, 2, 3, 3, 4)))
    name, about, start = holder(dice, fields[0])
    return Turn(
        asked_several(dice, fields, about), Draft(start, show=tuple(f.step for f in fields)), subject, False, name
    )


def several_things(dice: Dice, subject: Subject) -> Turn:
    own = dice.pick(subject.own)
    names = list(dict.fromkeys(holder(dice, own)[0] for _ in range(dice.pick((2, 2, 2, 3)))))
    if len(names) < 2 or own.kind == "truth":
        raise Unfit
    start, said = " ".join([subject.start, *map(quoted, names)]), [typed(dice, name) for name in names]
    both, either = (f"{', '.join(said[:-1])} {word} {said[-1]}" for word in ("and", "or"))
    if own.is_amount and dice.chance(0.15):
        frames = "[what is|what's|] the [total|combined] {n} of {x}; {n} of {x} [together|combined|added up]"
        return Turn(dice.say(frames, n=own.noun, x=both), Draft(start, show=(f"SUM({own.step})",)), subject)
    if own.is_amount and len(names) == 2 and dice.chance(0.15):
        frames = "[what is the|what's the|] [difference|gap] in {n} between {x}; {n} difference between {x}"
        return Turn(
            dice.say(frames, n=own.noun, x=both), Draft(start, show=(f"MAX({own.step}) - MIN({own.step})",)), subject
        )
    if own in subject.ordered and dice.chance(0.7):
        high = dice.chance(0.6)
        message = which_of(dice, own, high, either, both, len(names))
        return Turn(message, Draft(start, order=asking.ordering(own, high), limit="LIMIT 1"), subject, False)
    message = asking.asked(dice, own, Phrase(both, True))
    if own.nouns and dice.chance(0.2):
        message = dice.say("compare the {n} of {x}; compare {x} [by|on] {n}", n=own.nouns[0], x=both)
    return Turn(message, Draft(start, show=(own.step,)), subject, shown=own, several=True)


def which_of(dice: Dice, own: Field, high: bool, either: str, both: str, count: int) -> str:
    comparative, superlative = asking.adjective(dice, own, high)
    more = (
        ("a later {n}", "an earlier {n}")
        if own.is_date
        else ("more {n}", "fewer {n}")
        if own.counted
        else ("[a|the] higher {n}", "[a|the] lower {n}")
    )
    frames = """{wh} is {adj}[,|:|] {x}; {wh} is {adj}[,|:|] {x}; is {x} {adj}; {x}[,|:| -] {wh} is {adj};
        {wh} has {more}[,|:] {x}; [of|between|out of] {both}, {wh} is {adj};
        [of|between|out of] {both}, {wh} has {more}; does {x} have {more}; {wh} {v.says} {when}[,|:] {x};
        which of {both} has the {most}"""
    return dice.say(
        frames,
        wh="who" if own.owner.person else dice.pick(("which", "which one", "what")),
        adj=comparative if count == 2 else superlative and f"the {superlative}",
        more=dice.say(more[not high], n=own.counted or own.noun),
        most=asking.extreme(dice, own, high),
        v=own.is_date and dice.maybe(own.verbs),
        when=dice.pick(("later", "last") if high else ("first", "earlier")),
        x=either,
        both=both,
    )


def claim(dice: Dice, own: Field, entity: int | None) -> Condition:
    """What a yes-or-no question may ask of a thing."""
    if own in own.owner.ordered and dice.chance(0.3):
        return against_named(dice, own, 0)
    if own.kind != "truth" and dice.chance(0.1):
        found = presence(dice, own, 0)
    else:
        found = simple(dice, own, entity if dice.chance(0.5) else None)
    if found.denied or found.form.startswith("NOT "):
        raise Unfit
    return found


def asked_whether(dice: Dice, found: Condition, about: Phrase) -> str:
    own, said = found.field, dice.maybe(found.predicates)
    equal = own is not None and own.is_named and f"{own.step} = " in found.form
    frames = """{p.aux} {x} {p.bare}; {p.aux} {x} {p.bare}; {p.aux} {x} {p.bare}; {p.aux} {x} {p.bare};
        is it true that {x} {p.says}; {x} {p.says}, [right|correct|yes]?;
        [do you know|can you check|tell me|check] [if|whether] {x} {p.says}; is {value} [the|a] {n} of {of};
        is {xs} {n} {value}; {c.aux} {value} {c.bare} {o}; {c.aux} {value} {c.bare} {o}"""
    return dice.say(
        frames,
        **about.slots(),
        p=said and said.agreeing(about.plural),
        value=equal and found.brief,
        n=own and dice.maybe(own.nouns),
        c=own and dice.maybe(own.converses),
    )


def verdict(dice: Dice, subject: Subject) -> Turn:
    own = dice.pick([own for own in subject.own if not own.is_key])
    entity = int(own.column.owners[own.row(dice)])
    name, found = subject.name(entity), claim(dice, own, entity)
    message = asked_whether(dice, found, mention(dice, subject, name))
    return Turn(message, Draft(f"{subject.start} {quoted(name)}", ask=found.form), subject, False, name)


def how_many(dice: Dice, subject: Subject) -> Turn:
    own = dice.pick([own for own in subject.own if own.many and own.is_named])
    name, about, start = holder(dice, own)
    draft = Draft(start, show=(f"COUNT({own.step})",))
    return Turn(asking.counted(dice, own, about), draft, subject, False, name, own, summary="COUNT")


def pointing_at(dice: Dice, subject: Subject) -> Turn:
    """The things that link to a named one: "what did X direct"."""
    own = dice.pick([own for own in subject.links if own.backwards])
    assert own.target
    assert own.reverse
    name, about, _ = holder(dice, own)
    found = Condition(f"{own.reverse.step} = {quoted(name)}", own.reverse, [], brief=name)
    draft = Draft(own.target.start, (found.form,))
    if dice.chance(0.25):
        return Turn(
            asking.counted(dice, own, about),
            replace(draft, show=("COUNT",)),
            own.target,
            conditions=[found],
            summary="COUNT",
        )
    return Turn(asking.asked(dice, own, about), draft, own.target, conditions=[found])


def repeated(dice: Dice, subject: Subject) -> Turn:
    """A link from a type to itself, followed as far as it goes."""
    own = dice.pick([own for own in subject.links if own.target is subject])
    assert own.reverse
    name, about, start = holder(dice, own)
    frames = """
        {q}[,|] [directly or indirectly|directly or not|at any level|including indirectly|at any depth|transitively];
        {q}, and so on all the way {way}; {q}, all the way {way} [the chain|];
        [the|show the|] [whole|full|entire] chain of {ns} {from} {x}"""
    noun = own.noun and not own.backwards and plural_of(own.noun)
    slots = {
        "q": asking.asked(dice, own, about),
        "way": "down" if own.backwards else "up",
        "from": dice.pick(("above", "from", "for")),
    }
    message = dice.say(frames, **slots, ns=noun, x=about.text)
    if own.backwards:
        return Turn(message, Draft(subject.start, (f"{own.reverse.step}* = {quoted(name)}",)), subject)
    return Turn(message, Draft(start, show=(f"{own.step}*",)), subject, False, name, own, True)


def qualifier(dice: Dice, subject: Subject) -> Turn:
    """A fact about a fact."""
    own = dice.pick([own for own in subject.own if own.qualifiers])
    detail, row = dice.pick(own.qualifiers), own.row(dice)
    name = subject.name(int(own.column.owners[row]))
    about, start = mention(dice, subject, name), f"{subject.start} {quoted(name)}"
    value, verb = f"{own.step}.@{identifier(detail.about.name)}", dice.maybe(own.verbs)
    since = detail.is_date and {
        "since": "since when",
        "from": "since when",
        "until": "until when",
        "to": "until when",
    }.get(detail.label)
    slots = {"n": detail.noun or detail.label, "since": since, "plain": not since, "v": verb, **about.slots()}
    if dice.chance(0.5):
        frames = (
            "{q}[,|] and {since}; {q}[,|] and [with what|what is the|with the] {n}; {q}, with the {n} [of|for] each"
        )
        message = dice.say(frames, **slots, q=asking.asked(dice, own, about))
        return Turn(message, Draft(start, show=(own.step, value)), subject, False, name, own, own.many)
    found = equality(dice, own, row)
    frames = """{since} {v.aux} {x} {v.bare} {y}; [with|in|for] [what|which] {n} {v.aux} {x} {v.bare} {y};
        [what is|what's|what was] the {n} [for|with|at] {y} [for|of] {x}; {x} {v.says} {y}[,|:| -] what's the {n};
        {n} of {x} [for|with|at] {y}"""
    message = dice.say(frames, **slots, y=found.brief)
    return Turn(message, Draft(start, (found.form,), show=(value,)), subject, False)
