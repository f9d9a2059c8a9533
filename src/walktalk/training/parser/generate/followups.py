"""Turns that lean on the ones before. Each takes the conversation so far."""

from dataclasses import replace

from walktalk.training.parser.draft import Draft, quoted
from walktalk.training.parser.generate import asking, named, paths, sets
from walktalk.training.parser.generate.conditions import conditions, described, plural_of, simple
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.groups import group_key
from walktalk.training.parser.generate.operands import small_number, typed
from walktalk.training.parser.generate.phrases import HE, IT, SHE, THEY, Phrase
from walktalk.training.parser.generate.subjects import Field, Subject
from walktalk.training.parser.generate.turn import Turn


def _led(dice: Dice, message: str) -> str:
    return dice.say("<and> {m}", m=message)


def _pronoun(dice: Dice, subject: Subject, plural: bool, definite: bool = False) -> Phrase:
    """`definite` rules out a bare pronoun, which could mean something else."""
    if definite or dice.chance(0.15):
        noun = subject.many if plural else subject.one if definite else dice.pick((subject.one, "one"))
        return Phrase.short(dice.say("[those|these] {n}" if plural else "[that|this] {n}", n=noun), plural)
    return THEY if plural else dice.pick((HE, SHE, HE, SHE, THEY)) if subject.person else IT


def _things(turns: list[Turn], plural: bool | None = None) -> tuple[Turn, Subject]:
    last = turns[-1]
    if not last.subject or (plural is not None and last.plural != plural):
        raise Unfit
    return last, last.subject


def _answer(turns: list[Turn]) -> tuple[Turn, Field, Subject]:
    last = turns[-1]
    if not last.shown or not last.shown.target or last.summary:
        raise Unfit
    return last, last.shown, last.shown.target


def _lacking(subject: Subject, other: Subject | None) -> list[Field]:
    """The fields of one type that the other lacks, so that a pronoun can mean only the first."""
    taken = {word for own in other.own for word in (own.label, own.measure) if word} if other else set()
    return [own for own in subject.own if own.label not in taken and own.measure not in taken]


def _about(dice: Dice, start: str, subject: Subject, own: Field, about: Phrase, plural: bool, brief: bool) -> Turn:
    """A question for a field of something that was spoken of."""
    if own.kind == "truth" or (not plural and not own.is_key and dice.chance(0.1)):
        if plural:
            raise Unfit
        found = named.claim(dice, own, None)
        return Turn(_led(dice, named.asked_whether(dice, found, about)), Draft(start, ask=found.form), subject, False)
    if own.many and own.is_named and not plural and dice.chance(0.15):
        return Turn(
            _led(dice, asking.counted(dice, own, about)),
            Draft(start, show=(f"COUNT({own.step})",)),
            subject,
            False,
            shown=own,
            summary="COUNT",
        )
    message, value = named.asked_value(dice, own, about)
    message = _led(dice, message)
    if brief and own.nouns and dice.chance(0.25):
        noun = plural_of(own.nouns[0]) if own.many or (plural and dice.chance(0.6)) else own.nouns[0]
        message, value = (
            dice.say("<about> [the|{xs}|] {n}; {n}?; [the|{xs}] {n} [too|as well|please]", n=noun, xs=about.possessive),
            own.step,
        )
    return Turn(message, Draft(start, show=(value,)), subject, plural, shown=own, several=plural or own.many)


def same_things(dice: Dice, turns: list[Turn]) -> Turn:
    """The pronoun goes to the subject, and not to the last answer."""
    last, subject = _things(turns)
    rival = last.shown.target if last.shown else None
    about = _pronoun(dice, subject, last.plural)
    if dice.chance(0.1):
        fields = asking.some_fields(dice, [own for own in _lacking(subject, rival) if own is not last.shown], 2)
        return Turn(
            _led(dice, named.asked_several(dice, fields, about)),
            Draft("THOSE", show=tuple(f.step for f in fields)),
            subject,
            last.plural,
        )
    clear = rival is None or (rival.person != subject.person and not last.plural and about is not THEY)
    own = dice.pick([own for own in (subject.own if clear else _lacking(subject, rival)) if own is not last.shown])
    return replace(_about(dice, "THOSE", subject, own, about, last.plural, True), name=last.name)


def the_answer(dice: Dice, turns: list[Turn]) -> Turn:
    last, shown, subject = _answer(turns)
    about = _pronoun(dice, subject, last.several)
    if shown.nouns and dice.chance(0.15):
        noun = plural_of(shown.nouns[0]) if last.several else shown.nouns[0]
        about = Phrase.short(dice.say("[those|these] {n}" if last.several else "[that|this] {n}", n=noun), last.several)
    clear = (
        last.subject is None
        or about.plural != last.plural
        or (last.subject.person != subject.person and not about.plural)
    )
    own = dice.pick(subject.own if clear else _lacking(subject, last.subject))
    return _about(dice, "ANSWER", subject, own, about, last.several, False)


def earlier(dice: Dice, turns: list[Turn]) -> Turn:
    """Back to the things of a turn before the last, which were of another type."""
    for back, turn in enumerate(reversed(turns[-3:]), 1):
        if isinstance(turn.form, str) and not turn.subject:  # it has no query, and the notation does not count it
            break
        later = [
            other
            for each in turns[len(turns) - back + 1 :]
            for other in (each.subject, each.shown and each.shown.target)
        ]
        answer = turn.shown.target if turn.shown and not turn.summary else None
        for word, subject, plural in (("THOSE", turn.subject, turn.plural), ("ANSWER", answer, turn.several)):
            if back > 1 and subject and subject not in later and not turn.grouped and not subject.vague:
                rivals = [other for other in (*later, turn.subject, answer) if other and other is not subject]
                own = dice.pick(subject.own)
                about = _pronoun(dice, subject, plural, any(own not in _lacking(subject, other) for other in rivals))
                return _about(dice, f"{word}{back}", subject, own, about, plural, False)
    raise Unfit


def linked(dice: Dice, turns: list[Turn]) -> Turn:
    """What points at the last answer or the last things: "what else did he direct"."""
    last = turns[-1]
    if last.shown and last.shown.target:
        (_, shown, subject), word, plural = _answer(turns), "ANSWER", last.several
    else:
        (_, subject), shown, word, plural = _things(turns), None, "THOSE", last.plural
    own, about = dice.pick([own for own in subject.links if own.backwards]), _pronoun(dice, subject, plural)
    assert own.target
    assert own.reverse
    draft = Draft(own.target.start, (f"{own.reverse.step} = {word}",))
    if shown is own.reverse and last.subject is own.target:
        verb, converse = dice.maybe(own.verbs), dice.maybe(own.converses)
        frames = """{wh} else {v.aux} {x} {v.bare}; [what|which] other {ts} {v.aux} {x} {v.bare};
            {wh} else {c.says} {o}; [any|what are the|show me|] other {ts} {cr} {o};
            [what|which] other {ns} {does} {x} have; {xs} other {ns}; [what|which] other {ts} have [that|this] {r}"""
        slots = {"v": verb and verb.agreeing(about.plural), "c": converse, "cr": converse and converse.reduced}
        message = dice.say(
            frames,
            **about.slots(),
            **slots,
            wh="who" if own.is_person else "what",
            ts=own.target.many,
            ns=own.nouns and own.target.many,
            r=own.noun,
        )
        return Turn(_led(dice, message), replace(draft, where=(*draft.where, "SELF != THOSE")), own.target)
    if dice.chance(0.3):
        return Turn(
            _led(dice, asking.counted(dice, own, about)), replace(draft, show=("COUNT",)), own.target, summary="COUNT"
        )
    return Turn(_led(dice, asking.asked(dice, own, about)), draft, own.target)


def alike(dice: Dice, turns: list[Turn]) -> Turn:
    """Others that share something with the last thing."""
    last, subject = _things(turns, plural=False)
    own = dice.pick([own for own in subject.links if own.reverse and own.reverse.many and not own.backwards])
    if last.grouped or (last.shown and last.shown.target):
        raise Unfit
    assert own.reverse
    message = paths.asked_others(dice, own, _pronoun(dice, subject, False))
    return Turn(
        _led(dice, message), Draft(subject.start, (f"{own.step}.{own.reverse.step} = THOSE", "SELF != THOSE")), subject
    )


def _several(turns: list[Turn]) -> tuple[str, Subject, tuple[Field | None, ...]]:
    """What "of those" means, and the fields that were already used on them."""
    last = turns[-1]
    if last.shown and last.shown.target and last.several:
        return "ANSWER", _answer(turns)[2], (last.shown.reverse,)
    _, subject = _things(turns, plural=True)
    return "THOSE", subject, tuple(condition.field for condition in last.conditions)


def narrowed(dice: Dice, turns: list[Turn]) -> Turn:
    start, subject, used = _several(turns)
    found = conditions(dice, subject, 1, used)
    slots = {"do": found[0].predicates and found[0].said(dice), "ones": described(dice, subject, found, noun="ones")}
    slots |= {"ts": subject.many, "mod": found[0].modifier(dice, True, subject.person)}
    draft = Draft(start, (found[0].form,))
    found = [*turns[-1].conditions, *found] if start == "THOSE" else found
    if dice.chance(0.25):
        frames = """how many of [those|them|these] {do}; [of|among|out of] [those|these], how many {do}; how many {do};
            count [just|only] the {ones}"""
        return Turn(
            _led(dice, dice.say(frames, **slots)),
            replace(draft, show=("COUNT",)),
            subject,
            conditions=found,
            summary="COUNT",
        )
    frames = """which of [those|them|these] {do}; which of [those|them|these] {do}; which of [those|these] {ts} {do};
        which [ones|] {do}; [of|among|out of] [those|these|them], which [ones|] {do}; [only|just] the {ones};
        [only|just] [those|] {mod}; any of [them|those] {mod}; [show|keep|list] [only|just] the {ones};
        [narrow it down|filter that|limit it|cut that down] to [the|] {ones}"""
    return Turn(_led(dice, dice.say(frames, **slots)), draft, subject, conditions=found)


def best_of(dice: Dice, turns: list[Turn]) -> Turn:
    start, subject, _ = _several(turns)
    high = dice.chance(0.6)
    if dice.chance(0.15):
        own = dice.pick([own for own in subject.fields if own.many and own.target])
        message = dice.say(
            "which [of those|of them|one] {p}; [of|among] [those|them], which {p}", p=sets.most_linked(dice, own, high)
        )
        return Turn(
            _led(dice, message),
            Draft(start, order=f"COUNT[{own.step}]" + " DESC" * high, limit="LIMIT 1"),
            subject,
            False,
        )
    ranked = turns[-1].ranked
    own = dice.pick([own for own in subject.ordered if not ranked or own is not ranked[0]])
    size = 1 if ranked else dice.pick((1, 1, 1, 1, 1, 2, 3, 5))
    draft = Draft(start, order=asking.ordering(own, high), limit=f"LIMIT {size}")
    if dice.chance(0.18):
        message = dice.say(
            "[sort|order|arrange|list|show] [them|those|these|that] {by}; [sorted|sort] {by}",
            by=sets.direction(dice, own, high),
        )
        return Turn(_led(dice, message), replace(draft, limit=""), subject)
    frames = """{wh} is [the|] {adj}; {wh} is the {adj}; the {adj} [one|of those|of them|]; {adj} [one|]?;
        {wh} has the {most}; {wh} has the {most}; [of|among|out of] [those|these|them], {bare} [is the {adj}|is {adj}];
        [of|among] [those|these|them], {bare} has the {most}; the one with the {most}"""
    if size > 1:
        frames = (
            "[just|show|only|] the {n} {adj} [ones|of those|of them|]; [which|the] {n} of [those|them] with the {most}"
        )
    bare = "who" if subject.person else "which"
    wh = dice.pick((bare, "which one", "which of those", "which of them", "which of these"))
    message = dice.say(
        frames,
        wh=wh,
        bare=bare,
        adj=asking.adjective(dice, own, high)[1],
        most=asking.extreme(dice, own, high),
        n=small_number(dice, size),
    )
    return Turn(_led(dice, message), draft, subject, size > 1, ranked=(own, high))


def total_of(dice: Dice, turns: list[Turn]) -> Turn:
    start, subject, used = _several(turns)
    roll = dice.random()
    if roll < 0.45 and not turns[-1].summary and not turns[-1].ranked:
        frames = """how many [is that|are there|are they|of them are there|in total|is that in all|was that|];
            count [them|those|these]; what's the count; how many {ts} is that; [just|] the number [of them|please]"""
        return Turn(
            _led(dice, dice.say(frames, ts=subject.many)), Draft(start, show=("COUNT",)), subject, summary="COUNT"
        )
    if roll > 0.8:
        own, key, noun = group_key(dice, subject)
        if own in used:
            raise Unfit
        frames = """[break|split] [that|them|those] [down|up] by {k};
            how many [of them|of those|] [per|for each|in each] {k}; count [them|those] by {k}"""
        return Turn(_led(dice, dice.say(frames, k=noun)), Draft(start, group=key, show=(key, "COUNT")), grouped=True)
    own, how = (
        dice.pick([own for own in subject.own if own.is_amount]),
        dice.pick(("AVG", "AVG", "SUM", "SUM", "MAX", "MIN")),
    )
    frames = """[what is|what's|] their {s}; [what is|what's|] the {s} [of|for|across] [those|them|these]; {s}?;
        what's the {s}"""
    message = dice.say(frames, s=sets.summed(dice, own, how))
    return Turn(_led(dice, message), Draft(start, show=(f"{how}({own.step})",)), subject, shown=own, summary=how)


def which_ones(dice: Dice, turns: list[Turn]) -> Turn:
    last, subject = _things(turns)
    if last.summary != "COUNT":
        raise Unfit
    frames = """which ones [|are they|are those]; {wh} are [they|those]; [list|name|show|show me] [them|those] [||all];
        can i see them; [what are|give me] their names"""
    message = _led(
        dice, dice.say(frames, wh="who" if (last.shown.is_person if last.shown else subject.person) else "what")
    )
    if last.shown:
        return Turn(message, Draft("THOSE", show=(last.shown.step,)), subject, last.plural, last.name, last.shown, True)
    return Turn(message, Draft("THOSE"), subject, conditions=last.conditions)


def by_place(dice: Dice, turns: list[Turn]) -> Turn:
    """ "the second one"."""
    start, subject, _ = _several(turns)
    if turns[-1].summary:
        raise Unfit
    place, word = dice.pick((("1", "first"), ("1", "first"), ("2", "second"), ("3", "third"), ("LAST", "last")))
    about = Phrase.short(dice.say("the {w} [one|one|{t}]", w=word, t=subject.one))
    own = dice.pick([own for own in subject.own if own.kind != "truth"])
    draft = Draft(start, limit=f"NTH {place}", show=(own.step,))
    return Turn(_led(dice, asking.asked(dice, own, about)), draft, subject, False, shown=own, several=own.many)


_INSTEAD = """<about> {x}; <about> {x}; <about> {x}; <about> {x} [instead|then]; {x}?;
[same|same thing|same question|now the same] for {x}; [no|no,|sorry,|oops,|actually] i meant {x};
[actually,|no,|wait,] [make that|make it|try|] {x}; and for {x}"""


def other_name(dice: Dice, turns: list[Turn]) -> Turn:
    last, subject = _things(turns, plural=False)
    if (
        not last.name
        or str(last.form).startswith("PROFILE")
        or (name := subject.name(subject.member(dice))) == last.name
    ):
        raise Unfit
    message = dice.say(_INSTEAD + "; not {old}, {x}", x=typed(dice, name), old=last.name)
    return replace(last, message=message, form=Draft(f"AGAIN {quoted(name)}"), name=name)


def other_value(dice: Dice, turns: list[Turn]) -> Turn:
    last = turns[-1]
    old = dice.pick([c for c in last.conditions if c.field and c.brief and c.form.startswith(f"{c.field.step} ")])
    assert old.field
    new = simple(dice, old.field)
    if not new.brief or new.form == old.form:
        raise Unfit
    said = (
        new.brief if dice.chance(0.7) else described(dice, old.field.owner, [new], noun=dice.pick(("ones", "the ones")))
    )
    kept = [new if condition is old else condition for condition in last.conditions]
    return replace(last, message=dice.say(_INSTEAD, x=said), form=Draft("AGAIN", (new.form,)), conditions=kept)


def further_condition(dice: Dice, turns: list[Turn]) -> Turn:
    """The same total or ranking, over fewer things."""
    last = turns[-1]
    if not last.subject or last.grouped or not (last.ranked or (last.summary not in ("", "COUNT"))):
        raise Unfit
    found = conditions(
        dice, last.subject, 1, (*(c.field for c in last.conditions), last.ranked[0] if last.ranked else last.shown)
    )
    frames = """<about> [among|for|just for|only for] {x}; same [but|thing] [only|just|] for {x};
        [and|now] if [we|you] only count {x}"""
    message = dice.say(frames, x=described(dice, last.subject, found, noun=dice.pick(("ones", last.subject.many))))
    return replace(last, message=message, form=Draft("AGAIN", (found[0].form,)), conditions=[*last.conditions, *found])


def other_clause(dice: Dice, turns: list[Turn]) -> Turn:
    """The other end of a ranking, more of it, or another total."""
    last = turns[-1]
    if last.summary not in ("", "COUNT") and last.shown and last.shown.is_amount:
        how = dice.pick([how for how in sets.SUMMARIES if how != last.summary])
        message = dice.say("<about> the {s}", s=dice.say(sets.SUMMARIES[how].replace("sum of the", "sum")))
        return replace(last, message=message, form=Draft("AGAIN", show=(f"{how}({last.shown.step})",)), summary=how)
    if not last.ranked:
        raise Unfit
    (own, high), roll = last.ranked, dice.random()
    if roll < 0.5:
        frames = "<about> the {adj} [one|]; <about> the {adj}; <about> the {most}; <about> the {end}"
        slots = {"adj": asking.adjective(dice, own, not high)[1], "most": asking.extreme(dice, own, not high)}
        message = dice.say(frames, **slots, end=own.is_amount and ("lowest" if high else "highest"))
        return replace(
            last, message=message, form=Draft("AGAIN", order=asking.ordering(own, not high)), ranked=(own, not high)
        )
    if roll < 0.75 and not last.plural and "NTH" not in str(last.form):
        frames = """<about> the [second|2nd] {adj}; <about> the [second one|runner-up|second];
            [who|what|which] [is|comes] second"""
        return replace(
            last, message=dice.say(frames, adj=asking.adjective(dice, own, high)[1]), form=Draft("AGAIN", limit="NTH 2")
        )
    size = dice.pick((3, 4, 5, 6, 10))
    message = dice.say(
        "<about> the top {n}; make [it|that] [the top|] {n}; [show|give me] [the top|] {n} instead",
        n=small_number(dice, size),
    )
    return replace(last, message=message, form=Draft("AGAIN", limit=f"LIMIT {size}"), plural=True, several=True)


def profile_of(dice: Dice, turns: list[Turn]) -> Turn:
    last = turns[-1]
    if last.shown and last.shown.target:
        word, subject, plural = "ANSWER", _answer(turns)[2], last.several
    else:
        word, subject, plural = "THOSE", _things(turns)[1], last.plural
    if plural or str(last.form).startswith("PROFILE"):
        raise Unfit
    about = _pronoun(
        dice, subject, False, word == "ANSWER" and bool(last.subject and last.subject.person == subject.person)
    )
    frames = """tell me [more|] about {o}; what [else|] do you know about {o}; [details|more info|more details] on {o};
        describe {o}"""
    return Turn(_led(dice, dice.say(frames, **about.slots())), f"PROFILE {word}", subject, False)


def more(dice: Dice, turns: list[Turn]) -> Turn:
    if turns[-1].summary or turns[-1].ranked or not _things(turns, plural=True):
        raise Unfit
    frames = """[show|show me|list|give me] [the rest|more|the others]; [go on|keep going|continue|more|next|next page];
        any more; what else"""
    return Turn(dice.say(frames), "MORE")
