"""Questions of two and three hops, built from the inside out as nested descriptions."""

from dataclasses import replace
from itertools import islice

from walktalk.training.parser.draft import Draft, quoted
from walktalk.training.parser.generate import asking
from walktalk.training.parser.generate.conditions import plural_of, simple
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.operands import mention
from walktalk.training.parser.generate.phrases import Phrase
from walktalk.training.parser.generate.subjects import Field, Subject
from walktalk.training.parser.generate.turn import Turn


def _walk(dice: Dice, subject: Subject, hops: int) -> tuple[str, list[Field]]:
    """A name and steps that lead somewhere from it. A step goes back the way it came only to find others."""
    first = dice.pick(subject.links)
    start = entity = int(first.column.owners[first.row(dice)])
    steps = [first]
    while len(steps) < hops:
        last = steps[-1]
        entity = int(last.column.nodes[last.row(dice, entity)])
        if not last.target or not last.reverse:
            raise Unfit
        onward = last.target.links if len(steps) < hops - 1 or dice.chance(0.45) else last.target.own
        if len(steps) == 1 and last.reverse.many and dice.chance(0.45 if hops == 3 else 0.2):
            steps.append(last.reverse)
        else:
            tried = (dice.pick(onward) for _ in range(6))
            fits = (own for own in tried if own is not last.reverse and own.kind != "truth" and own.rows(entity))
            steps.append(dice.pick(list(islice(fits, 1))))
    if steps[1] is first.reverse and not steps[1].reverse:
        raise Unfit
    return subject.name(start), steps


def _draft(subject: Subject, name: str, steps: list[Field], others: bool) -> tuple[Draft, Subject, list[Field]]:
    """The things are those after the last backward step, and the steps from there on are shown."""
    turn = max((at + 1 for at, own in enumerate(steps) if own.backwards), default=0)
    turn = max(turn, 2) if others else turn
    things, shown = steps[turn - 1].target if turn else subject, steps[turn:]
    assert things
    show = (".".join(own.step for own in shown),) if shown else ()
    if not turn:
        return Draft(f"{subject.start} {quoted(name)}", show=show), things, shown
    path = ".".join(own.reverse.step for own in reversed(steps[:turn]) if own.reverse)
    where = (f"{path} = {quoted(name)}", *([f"SELF != {quoted(name)}"] if others and turn == 2 else []))
    return Draft(things.start, where, show=show), things, shown


def path(dice: Dice, subject: Subject) -> Turn:
    name, steps = _walk(dice, subject, dice.pick((2, 2, 3, 3)))
    about, others = mention(dice, subject, name), steps[1] is steps[0].reverse
    draft, things, shown = _draft(subject, name, steps, others)
    *inner, last = steps
    if others and len(steps) == 2:
        return Turn(asked_others(dice, steps[0], about), draft, things)
    if others:
        about, inner = _others(dice, steps[0], about), []
    for own in inner:
        about = asking.reached(dice, own, about)
    named = not draft.where
    turn = Turn(
        "", draft, things, not named, name * named, last if shown else None, not named or any(f.many for f in shown)
    )
    roll = dice.random()
    if roll < 0.1 and last.is_named and (last.many or about.plural):
        count = f"COUNT({draft.show[0]})" if shown else "COUNT"
        return Turn(
            asking.counted(dice, last, about), replace(draft, show=(count,)), None if shown else things, summary="COUNT"
        )
    if roll < 0.25 and not shown:
        found = simple(dice, dice.pick([own for own in things.own if own is not last.reverse and not own.is_key]))
        message = dice.say(
            "which of {x} {p}; [of|among] {x}, which [ones|] {p}",
            x=asking.reached(dice, last, about).text,
            p=found.said(dice),
        )
        return replace(turn, message=message, form=replace(draft, where=(*draft.where, found.form)), conditions=[found])
    if roll > 0.85 and last.target:
        whole = asking.reached(dice, last, about)
        frames = "{wh} {is} {x}; <list> {x}; {x}"
        return replace(turn, message=dice.say(frames, **whole.slots(), wh="who" if last.is_person else "what"))
    return replace(turn, message=asking.asked(dice, last, about))


def _others(dice: Dice, own: Field, about: Phrase) -> Phrase:
    """The others that share the field's value with something."""
    verb, converse = dice.maybe(own.verbs), dice.maybe(own.converses)
    frames = """[the|the other|other|] {ts} {after}; [the|the other|] {ts} {after}; the {ts} {after};
        the other {ts} {vr} {middle}; the {ts} [that are|] also {br} {middle}; the other {ts} [that|] {middle} {c.says};
        {xs} [co-|fellow ]{role}"""
    middle = asking.reached(dice, own, about)
    reduced = verb and verb.reduced
    text = dice.say(
        frames,
        ts=own.owner.many,
        after=asking.sharing(dice, own, about)[1],
        vr=reduced,
        br=verb and verb.aux in ("is", "was") and reduced,
        middle=middle.text,
        c=converse and converse.agreeing(middle.plural),
        xs=about.possessive,
        role=own.backwards and own.owner.person and own.noun and plural_of(own.noun),
    )
    return Phrase(text, True)


def asked_others(dice: Dice, own: Field, about: Phrase) -> str:
    if not own.reverse:
        raise Unfit
    verb, converse, middle = dice.maybe(own.verbs), dice.maybe(own.converses), asking.reached(dice, own, about)
    frames = """[which|what] [other|] {ts} {does}; [which|what] [other|] {ts} {does}; <list> {others}; {others};
        {wh} are {others}; {wh} else {v.says} {middle}; [which|what] other {ts} {vs.says} {middle};
        {wh} else {c.aux} {middle} {c.bare}; [which|what] other {ts} {c.aux} {middle} {c.bare};
        {who} {together} [together with|with|alongside] {o}; {middle} also {c.says} [which|what] {ts}"""
    acts = verb and own.backwards and verb.aux in ("did", "does") and verb.says.endswith((" in", " on"))
    return dice.say(
        frames,
        ts=own.owner.many,
        does=asking.sharing(dice, own, about)[0],
        others=_others(dice, own, about).text,
        wh="who" if own.owner.person else "what",
        who=own.owner.person and "who",
        v=verb,
        vs=verb and verb.agreeing(True),
        c=converse and converse.agreeing(middle.plural),
        middle=middle.text,
        together=verb and acts and verb.says[:-3],
        o=about.objective or about.text,
    )
