"""The words that ask for a field of something, and that describe what a link leads to."""

from walktalk.talk.english.inflect import is_plural
from walktalk.training.parser.generate.conditions import plural_of
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.phrases import Phrase
from walktalk.training.parser.generate.subjects import Field

_BY_NOUN = """
{wh} {be} the {n} of {of}; {wh} {be} the {n} [of|for] {of}; {wh} {be} {xs} {n}; {wh} {be} {xs} {n}; {whs} {xs} {n};
{whs} the {n} [of|for|on] {of}; <tell> the {n} [of|for] {of}; <tell> {xs} {n}; {name} {n}; {xs} {n};
{n} [of|for] {of}; {n} {name}; [what|which] {n} {does} {x} have; <wonder> {wh} {xs} {n} {be};
<wonder> {wh} the {n} of {of} {be}; {name}[,|:| -] {n}; for {name}, {wh} {be} the {n};
what [do you have|have we got|is listed|is recorded] [as|for] {xs} {n}; {name} has [what|which] {n};
[what|which] {n} {be} [listed|given|on file] for {o}; [what|which] {sort} {is} {x}; [what|which] {sort} {is} {x};
<list> [all|all the|the] {ns} [of|for] {of}; <list> {xs} {ns}; {does} {x} have any {ns}"""
_BY_VERB = """
{which} {v.aux} {x} {v.bare}; {which} {v.aux} {x} {v.bare}; {which} {v.aux} {x} {v.bare}; {x} {v.says} {which};
<wonder> {which} {x} {v.says}; <list> [the|all the] {ts} [that|] {x} {v.says}; {ts} {x} {v.says}; {name} {vr}"""
_BY_CONVERSE = """
{which} {c.says} {o}; {which} {c.says} {o}; {which} {c.says} {o}; <wonder> {which} {c.says} {o};
<list> [the|all|all the|] {ts} that {cs.says} {o}; <list> [the|all|] {ts} {cr} {o}; {ts} {cr} {o};
{who} was it that {c.says} {o}; [are there any|any|do you have any] {ts} {cr} {o}; what are the {ts} {cr} {o};
[name|tell me] the {t} that {c.says} {o}; <list> everything {cr} {o}"""
_BY_OTHER_NOUN = """{which} {has} {o} as [the|] {r}; {which} {is} {x} [the|a] {r} [of|for];
<list> [the|all|] {ts} [whose|where the] {r} is {x}; {ts} with {r} {name}; <list> [the|] {ts} with {o} as {r};
{x} {is} the {r} of {which}; {which} {has} the {r} {name}"""
_SORTS = ("colour", "color", "genre", "type", "category", "size", "nationality", "brand", "kind", "breed", "year")
_SOMEWHERE = ("born", "live", "work", "based", "located", "die", "stud", "held", "headquartered", "found", "made")


def kind_of(dice: Dice, own: Field) -> str:
    """A noun for the values that need not tell the relation."""
    nouns = [*own.nouns, *([own.target.one] * 2 if own.target else [])]
    return dice.pick(nouns + ["person"] * own.is_person or ["thing"])


def asked(dice: Dice, own: Field, about: Phrase) -> str:
    """A question for the field of what the phrase stands for."""
    slots = about.slots()
    if own.measure and own.measure.asks and dice.chance(0.6):
        return dice.say(own.measure.asks, **slots)
    if own.counted and dice.chance(0.7):
        frames = """how many {n} {does} {x} have; how many {n} [for|in] {o}; [the|] number of {n} [of|for] {of};
            {name} has how many {n}; <wonder> how many {n} there are for {o}"""
        return dice.say(frames, n=own.counted, **slots)
    verb = dice.maybe(own.verbs)
    verb = verb and verb.agreeing(about.plural)
    if own.is_date and (verb or own.measure) and dice.chance(0.7):
        unit = "year" if own.kind == "year" else "date"
        frames = """when {v.aux} {x} {v.bare}; when {v.aux} {x} {v.bare}; <wonder> when {x} {v.says}; {x} {v.says} when;
            [what|which] {unit} {v.aux} {x} {v.bare}; when [was|{is}] {only}"""
        return dice.say(frames, v=verb, unit=unit, only=not verb and about.text, **slots)
    if own.is_place and dice.chance(0.35) and sum(other.is_place for other in own.owner.own) == 1:
        return dice.say("where {is} {x} [||located|based]; whereabouts {is} {x}; <wonder> where {x} {is}", **slots)
    ways = [_BY_NOUN] * len(own.nouns)
    if own.is_named:
        ways += [_BY_VERB] * bool(verb) + [_BY_CONVERSE] * bool(own.converses)
        ways += [_BY_OTHER_NOUN] * bool(own.backwards and own.noun)
    several = own.many and dice.chance(0.85 if own.backwards else 0.6)
    noun, kind = dice.maybe(own.nouns), kind_of(dice, own)
    if noun and (several or (about.plural and dice.chance(0.6))) and own.kind != "truth":
        noun = plural_of(noun)
    who = own.is_person or (not own.backwards and bool(verb and verb.says.endswith(" by")))
    wh, be = "who" if who and dice.chance(0.85) else "what", "are" if noun and is_plural(noun.split()[-1]) else "is"
    bare = kind == "thing" or dice.chance(0.6 if who else 0.25)
    which = wh if bare else f"{dice.pick(('which', 'what'))} {plural_of(kind) if several else kind}"
    frames, converse = dice.pick(ways), dice.maybe(own.converses)
    located = verb and verb.bare.endswith((" in", " at")) and (own.is_place or verb.bare.startswith(_SOMEWHERE))
    if frames is _BY_VERB and verb and located and not own.backwards and not who and dice.chance(0.75):
        frames = "where {v.aux} {x} {bare}; where {v.aux} {x} {bare}; <wonder> where {x} {says}; {x} {says} where"
        return dice.say(frames, v=verb, bare=verb.bare[:-3], says=verb.says[:-3], **slots)
    return dice.say(
        frames,
        **slots,
        n=noun,
        ns=several and noun,
        sort=noun in _SORTS and noun,
        wh=wh,
        whs=be == "is" and f"{wh}'s",
        who=who and "who",
        be=be,
        which=which,
        has="have" if several and not bare else "has",
        t=not several and kind,
        ts=several and plural_of(kind),
        r=own.noun,
        v=verb,
        vr=verb and verb.reduced,
        c=converse and converse.agreeing(several and not bare),
        cs=converse and converse.agreeing(True),
        cr=converse and converse.reduced,
    )


def counted(dice: Dice, own: Field, about: Phrase) -> str:
    """A question for how many values the field has."""
    verb, converse, noun = dice.maybe(own.verbs), dice.maybe(own.converses), dice.maybe(own.nouns)
    frames = """how many {ns} {does} {x} have; how many {ns} {does} {x} have; how many {ns} [are there|] for {o};
        [the|what's the|] number of {ns} [of|for] {of}; count {xs} {ns}; {name} has how many {ns};
        how many {ts} {v.aux} {x} {v.bare}; how many {ts} {v.aux} {x} {v.bare}; how many {ts} {c.says} {o};
        how many {ts} {c.says} {o}; [count the|number of] {ts} that {c.says} {o}; how many {ts} have {o} as {r}"""
    return dice.say(
        frames,
        **about.slots(),
        ns=noun and plural_of(noun),
        ts=plural_of(kind_of(dice, own)),
        v=verb and verb.agreeing(about.plural),
        c=converse and converse.agreeing(True),
        r=own.backwards and own.noun,
    )


def reached(dice: Dice, own: Field, about: Phrase) -> Phrase:
    """What a link leads to: "the director of X", "the films that X directed"."""
    plural = (own.many and dice.chance(0.9 if own.backwards else 0.5)) or (about.plural and dice.chance(0.7))
    noun, kind = dice.maybe(own.nouns), kind_of(dice, own)
    noun, kind = (noun and plural_of(noun), plural_of(kind)) if plural else (noun, kind)
    verb, converse = dice.maybe(own.verbs), dice.maybe(own.converses)
    if noun and about.possessive and dice.chance(0.3):
        return (Phrase if "'" in about.text else Phrase.short)(f"{about.possessive} {noun}", plural)
    frames = """the {n} of {of}; the {n} of {of}; the {t} [{that}|] {short} {v.says}; the {t} {that} {c.says} {o};
        the {t} {cr} {o}; the {t} {cr} {o}; the {t} whose {r} is {x}; the {t} with {short} as {r}"""
    slots = about.slots() | {"short": about.possessive and about.text, "that": "who" if own.is_person else "that"}
    text = dice.say(
        frames,
        **slots,
        n=noun,
        t=kind,
        v=verb and verb.agreeing(about.plural),
        c=converse and converse.agreeing(plural),
        cr=converse and converse.reduced,
        r=own.backwards and own.noun,
    )
    return Phrase(text, plural)


def sharing(dice: Dice, own: Field, about: Phrase) -> tuple[str, str]:
    """For the others that have the same value: what they do, and how that follows a noun."""
    kind, verb, noun = kind_of(dice, own), dice.maybe(own.verbs), dice.maybe(own.nouns)
    if not verb and not noun:
        raise Unfit
    slots = about.slots() | {"n": noun, "t": kind, "ns": noun and own.many and plural_of(noun)}
    slots |= {"a": noun and f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}", "v": verb and verb.agreeing(True)}
    does = dice.say(
        """share {a} with {o}; have the same {n} as {o}; share [the same|the] {n} [with|as] {o}; share {ns} with {o};
        have {a} in common with {o}; {v.says} the same {t} as {o}; {v.says} the same {t} as {o}; share {xs} {n}""",
        **slots,
    )
    frames = "that {d}; [that|which] {d}; with the same {n} as {o}; sharing {a} with {o}; {vr} the same {t} as {o}"
    return does, dice.say(frames, **slots, d=does, vr=verb and verb.reduced)


def listed_nouns(dice: Dice, fields: list[Field], plural: bool = False) -> str:
    """ "price, weight and colour"."""
    nouns = [dice.pick(own.nouns) for own in fields]
    *first, last = [plural_of(n) if plural or own.many else n for n, own in zip(nouns, fields, strict=True)]
    return f"{', '.join(first)} and {last}" if first else last


def some_fields(dice: Dice, fields: list[Field], count: int) -> list[Field]:
    named = [own for own in fields if own.nouns and own.kind != "truth"]
    if len(named) < count:
        raise Unfit
    return dice.sample(named, count)


def extreme(dice: Dice, own: Field, high: bool) -> str:
    """ "the highest price", without its article."""
    if own.is_date:
        frames = "[latest|most recent] {n}" if high else "earliest {n}"
    elif own.counted:
        frames = (
            "most {c}; most {c}; [highest|largest] number of {c}"
            if high
            else "[fewest|least] {c}; lowest number of {c}"
        )
    else:
        frames = (
            "[highest|highest|largest|biggest|greatest|top|maximum|most] {n}"
            if high
            else "[lowest|lowest|smallest|least|minimum] {n}"
        )
    return dice.say(frames, n=own.noun, c=own.counted)


def adjective(dice: Dice, own: Field, high: bool) -> tuple[str, str]:
    """A comparative and its superlative, or two empty texts."""
    return (own.measure and dice.maybe(own.measure.adjectives(high))) or ("", "")


def ordering(own: Field, high: bool) -> str:
    return own.step + " DESC" * high
