"""Pairs of questions that differ in one thing: a link's direction, a negation, or the end of a scale.

Writers ask what has an answer, so their questions let the parser guess these from the data. Here the names are drawn
at random, and only the words tell.
"""

import re
from collections.abc import Iterator
from functools import partial
from random import Random

from walktalk.talk.english.inflect import add_s
from walktalk.training.parser.sources import Opener, Source, written
from walktalk.training.parser.world import World

COUNT, TURNS = 150, 30
FIRST = "Ana Bruno Chloe Dmitri Esme Farid Greta Hugo Ines Jonas Keiko Liam Mara Noor Otto Priya Rosa Sven Tess Yusuf"
LAST = "Adler Baptiste Costa Dunmore Eriksen Fontaine Gupta Hale Ito Jansen Kowal Lund Moreau Nakamura Osei Petrov"
TOWNS = "Porto Graz Lyon Cork Malmo Turin Gdansk Denver Perth Osaka Quito Tampa"
# Verbs of one meaning with their participles, the nouns for who does it, and the verbs for who has it done.
LINKS = (
    ("manage/managed supervise/supervised", "manager boss supervisor", "report to,answer to,work under,work for"),
    ("manage/managed lead/led", "manager boss lead", "report to"),
    ("mentor/mentored coach/coached", "mentor coach", "learn from"),
    ("teach/taught train/trained", "teacher trainer", "study under,train under"),
    ("follow/followed", "follower", ""),
    ("influence/influenced inspire/inspired", "influence", ""),
    ("replace/replaced succeed/succeeded", "successor replacement", ""),
    ("refer/referred recruit/recruited", "referrer recruiter", ""),
    ("sponsor/sponsored fund/funded", "sponsor backer", "depend on"),
)
DOER = "who {vs} X|who {vd} X|who is X {vd} by|who is X's {n}|X's {n}|who is the {n} of X|who does X {r}|X {rs} whom"
DONE = (
    "who does X {v}|who did X {v}|X {vs} who|who is {vd} by X|whose {n} is X|who {rs} X|which people {r} X|who {rs} X"
)
# A column's names, its cells, and the words for much and for little of it.
SCALES = (
    ("age", range(19, 70), "older/oldest older/eldest", "younger/youngest"),
    ("age age_years", range(19, 70), "older/oldest", "younger/youngest"),
    ("born birth_year", range(1950, 2004), "younger/youngest", "older/oldest"),
    ("height", range(150, 200), "taller/tallest", "shorter/shortest"),
    ("weight", range(50, 110), "heavier/heaviest", "lighter/lightest"),
)
TRAITS = (
    ("speaks language", "speak", "Dutch Hindi Polish Korean"),
    ("plays instrument", "play", "flute violin drums piano"),
    ("drives vehicle", "drive", "vans buses trucks taxis"),
    ("studies subject", "study", "law physics botany art"),
)


def contrasts() -> Iterator[tuple[str, Opener]]:
    for at in range(COUNT):
        yield f"contrast-{at}", partial(_source, at)


def _source(seed: int) -> Source:
    writer = _Writer(Random(seed))
    kinds = (writer.direction, writer.direction, writer.scale, writer.negation)
    lines = [writer.finished(*writer.random.choice(kinds)()) for _ in range(TURNS)]
    world = World("\n".join([*writer.table(), "## talk", *lines]))
    return written(world.graph(), world.conversations)


class _Writer:
    def __init__(self, random: Random) -> None:
        self.random, pick = random, random.choice
        firsts, lasts = random.sample(FIRST.split(), 7), random.sample(LAST.split(), 7)
        self.names = firsts if random.random() < 0.2 else [" ".join(name) for name in zip(firsts, lasts, strict=True)]
        self.kind, self.towns = pick(("person", "employee", "member", "row", "staff")), random.sample(TOWNS.split(), 3)
        self.link, self.measure, self.trait = pick(LINKS), pick(SCALES), pick(TRAITS)
        words = self._words()
        labels = [(words["vs"], False), (f"{words['vd']} by", True), (words["n"], True), *[(words["rs"], True)] * 3]
        label, self.leads_to_doer = pick([own for own in labels if own[0]])
        self.relation, self.place = label.replace(" ", "_"), pick(("city", "based_in", "lives_in", "location"))
        self.column, self.skill = pick(self.measure[0].split()), pick(self.trait[0].split())

    def _words(self) -> dict[str, str]:
        verbs, nouns, reverse = self.link
        (verb, done), back = self.random.choice(verbs.split()).split("/"), self.random.choice(reverse.split(","))
        backs = back and f"{add_s(back.split()[0])} {back.split()[1]}"
        return {
            "v": verb,
            "vs": add_s(verb),
            "vd": done,
            "n": self.random.choice(nouns.split()),
            "r": back,
            "rs": backs,
        }

    def table(self) -> Iterator[str]:
        pick, skills = self.random.choice, self.trait[2].split()
        yield f"## {self.kind}\nname,{self.relation}>{self.kind},{self.column},{self.place},{self.skill}+"
        for at, name in enumerate(self.names):
            own = ";".join({skills[at % 4]: 0, pick(skills): 0})
            yield f"{name},{pick(self.names[:at][:3] or [''])},{pick(self.measure[1])},{self.towns[at % 3]},{own}"

    def direction(self) -> tuple[str, str]:
        name, asks_doer, words = self.random.choice(self.names), self.random.random() < 0.5, self._words()
        frames = [frame for frame in (DOER if asks_doer else DONE).split("|") if words["r"] or "{r" not in frame]
        message = self.random.choice(frames).format(**words).replace("X", name)
        if asks_doer == self.leads_to_doer:
            return message, f'{self.kind} "{name}" SHOW {self.relation}'
        return message, f'{self.kind} WHERE {self.relation} = "{name}"'

    def scale(self) -> tuple[str, str]:
        pick, much = self.random.choice, self.random.random() < 0.5
        more, most = pick((self.measure[2] if much else self.measure[3]).split()).split("/")
        (one, other), town = self.random.sample(self.names, 2), pick(self.towns)
        order, sign = f"ORDER {self.column}{' DESC' * much} LIMIT 1", ">" if much else "<"
        than = f'{self.column} {sign} ({self.kind} "{other}" SHOW {self.column})'
        message, form = pick(
            [
                (
                    f"{pick(('who is', 'which is', 'which one is'))} {more}, {one} or {other}",
                    f'"{one}" "{other}" {order}',
                ),
                (pick((f"who is the {most}", f"the {most} person", f"what is the name of the {most} one")), order),
                (f"who is the {most} {pick(('', 'person '))}in {town}", f'WHERE {self.place} = "{town}" {order}'),
                (f"where is the {most} one from", f"{order} SHOW {self.place}"),
                (f"is {one} {more} than {other}", f'"{one}" ASK {than}'),
                (f"who is {more} than {other}", f"WHERE {than}"),
            ]
        )
        return message, f"{self.kind} {form}"

    def negation(self) -> tuple[str, str]:
        pick, no = self.random.choice, self.random.random() < 0.6
        verb, skill, town = self.trait[1], pick(self.trait[2].split()), pick(self.towns)
        does = f"""{pick(("doesn't", "does not", "doesnt", "can't"))} {verb}""" if no else add_s(verb)
        do = f"""{pick(("don't", "do not", "dont"))} """ * no + verb
        be = pick(("isn't", "is not", "is anywhere but", "lives outside")) if no else "is"
        skilled, placed = f'{self.skill} {"!" * no}= "{skill}"', f'{self.place} {"!" * no}= "{town}"'
        message, form = pick(
            [
                (f"who {does} {skill}", skilled),
                (f"how many people {do} {skill}", f"{skilled} SHOW COUNT"),
                (f"who in {town} {does} {skill}", f'{self.place} = "{town}" AND {skilled}'),
                (f"who {be}{' in' * (not be.endswith(('but', 'outside')))} {town}", placed),
            ]
        )
        return message, f"{self.kind} WHERE {form}"

    def finished(self, message: str, form: str) -> str:
        if self.random.random() < 0.6:
            message = message[0].upper() + message[1:] + "?" * bool(re.match("wh|how|is", message))
        return f"{message} => {form}"
