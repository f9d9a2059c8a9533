"""Messages that are no query: profiles, remarks, and questions that the graph cannot answer."""

import re

from walktalk.training.parser.draft import quoted
from walktalk.training.parser.generate import asking
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.operands import mention
from walktalk.training.parser.generate.phrases import Phrase
from walktalk.training.parser.generate.subjects import Subject
from walktalk.training.parser.generate.turn import Turn

# Attributes that a graph may lack, each with a pattern for the labels that could still mean it.
_ATTRIBUTES = {
    "email": "mail|contact",
    "phone number": "phone|tel|mobile|cell|contact",
    "website": "web|url|link|site|page",
    "weight": "weigh|mass|kg|lb|gram|ton",
    "height": "height|tall|elev|alt|size",
    "colour": "colo|shade|hue|finish",
    "price": "price|cost|fee|fare|amount|charge|rate|value|total|rent|msrp",
    "salary": "salar|wage|pay|earn|income|comp",
    "rating": "rat|star|score|review|rank|grade",
    "nickname": "nick|alias|known|name",
    "postcode": "post|zip|address",
    "budget": "budget|cost|fund|spend",
    "warranty": "warrant|guarant",
    "religion": "relig|faith|denom",
    "serial number": "serial|code|sku|number",
    "motto": "motto|slogan|tagline",
    "owner": "own|holder|belong|propriet",
    "age": "age|birth|born|dob|year|date|found|built",
}
_SYLLABLES = (
    "bra",
    "dor",
    "fen",
    "gal",
    "hul",
    "jor",
    "kes",
    "lum",
    "mor",
    "nav",
    "pel",
    "quin",
    "ros",
    "tav",
    "vex",
    "zan",
)


def _someone(dice: Dice, subject: Subject) -> tuple[str, Phrase]:
    name = subject.name(subject.member(dice))
    return name, mention(dice, subject, name)


def profile(dice: Dice, subject: Subject) -> Turn:
    name, about = _someone(dice, subject)
    frames = """tell me [|something|everything|a bit] about {x}; {wh} is {x}; {x};
        what do you [know|have] [about|on] {x}; describe {x}; [info|details|information|the facts] [on|about|for] {x};
        [look up|show me|pull up] {x}; have you heard of {x}; i'm curious about {x}"""
    message = dice.say(frames, x=about.text, wh="who" if subject.person else "what")
    return Turn(message, f"PROFILE {subject.start} {quoted(name)}", subject, False, name)


def missing(dice: Dice, subject: Subject) -> Turn:
    word = dice.pick(list(_ATTRIBUTES))
    near = [subject, *(own.target for own in subject.links if own.target)]
    schema = subject.graph.schema
    if any(
        re.search(_ATTRIBUTES[word], own.label) for each in near for own in schema.properties(each.type.name).values()
    ):
        raise Unfit
    frames = """[what is|what's|<tell>] the {n} of {x}; [what is|what's|<tell>|] {xs} {n}; {n} [of|for] {x};
        <list> the {ts} with their {n}"""
    return Turn(
        dice.say(frames, **_someone(dice, subject)[1].slots(), n=word, ts=subject.many), f"MISSING {quoted(word)}"
    )


def unknown(dice: Dice, subject: Subject) -> Turn:
    name = " ".join((dice.pick(_SYLLABLES) + dice.pick(_SYLLABLES)).title() for _ in range(dice.pick((1, 2, 2))))
    own = dice.pick([own for own in subject.fields if own.kind != "truth"])
    if subject.graph.find(name):
        raise Unfit
    return Turn(asking.asked(dice, own, Phrase.short(name)), f"UNKNOWN {quoted(name)}")


_SMALL_TALK = {
    "HELP": """what can i ask [you|about|]; what [kind of|sort of|] [data|information] [do you have|is in here]; help;
        what can you do; what's in [here|this data|the database]; give me some example questions""",
    "COURTESY": """[hi|hello|hey|good morning] [there|]; [thanks|thank you|cheers] [a lot|so much|];
        [ok|great,|perfect,] thanks; [bye|goodbye|see you]""",
    "REMARK": "i didn't know that [about {x}|]; that's a lot of {ts}; i was just reading about {x}; huh, weird",
    "REMARK LIKE {name}": "i [really|] [like|love] {x}; {x} is [great|my favourite]",
    "REMARK DISLIKE {name}": "i [hate|can't stand|don't like] {x}; {x} is [overrated|awful]",
    "SUGGESTION LIKE {name}": """[recommend|suggest] [something|anything] [like|similar to] {x};
        i [liked|loved] {x}, what [else might i like|should i try next]; [anything|something] similar to {x}""",
    "SUGGESTION FOR {type}": "[can you|] [recommend|suggest] [me|] some {ts}; i'm looking for a good {t}",
    "UNSUPPORTED": """why is {xs} {n} [so unusual|like that|what it is]; [change|update|edit|correct] {xs} {n};
        [delete|remove|rename] {x}; what will {xs} {n} be [next year|in ten years|in the future]; add a new {t};
        how do i [change|improve] {xs} {n}; write a [poem|story|joke] about {x}; [predict|forecast] the {n} of {x}""",
}


def small_talk(dice: Dice, subject: Subject) -> Turn:
    form, own = dice.pick(list(_SMALL_TALK)), dice.maybe(subject.own)
    name, about = _someone(dice, subject)
    message = dice.say(_SMALL_TALK[form], **about.slots(), t=subject.one, ts=subject.many, n=own and own.noun)
    return Turn(message, form.format(name=quoted(name), type=subject.start))
