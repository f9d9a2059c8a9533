"""Questions that differ in one thing: a link's direction, a negation, the end of a scale, or the side of a bound.

Writers ask what has an answer, so their questions let the parser guess these from the data. Here the names are drawn
at random, and only the words tell.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from walktalk.graph.build import Entity, build_graph
from walktalk.graph.graph import Triple
from walktalk.talk.english.inflect import add_s
from walktalk.training.parser.draft import identifier
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.lookups.wording import finished
from walktalk.training.parser.sources import Opener, Source, taken
from walktalk.understand.parser.catalog import Catalog

COUNT, TURNS = 300, 30
UNTYPED = 0.45  # of the graphs are bare triples, whose types are induced
FIRST = "Ana Bruno Chloe Dmitri Esme Farid Greta Hugo Ines Jonas Keiko Liam Mara Noor Otto Priya Rosa Sven Tess Yusuf"
LAST = "Adler Baptiste Costa Dunmore Eriksen Fontaine Gupta Hale Ito Jansen Kowal Lund Moreau Nakamura Osei Petrov"
TOWNS = "Porto Graz Lyon Cork Malmo Turin Gdansk Denver Perth Osaka Quito Tampa"
# Verbs of one meaning with their participles; the nouns for who does it, and for who has it done; the latter's verbs.
LINKS = (
    (
        "manage/managed supervise/supervised oversee/overseen",
        "manager,boss,supervisor",
        "report,direct report,subordinate",
        "report to,answer to,work under,work for",
    ),
    ("manage/managed lead/led", "manager,boss,lead,line manager", "", "report to"),
    ("manage/managed", "manager,boss", "direct report", "report to,work for"),
    ("employ/employed hire/hired", "employer", "employee", "work for"),
    ("mentor/mentored coach/coached", "mentor,coach", "mentee", "learn from"),
    ("teach/taught train/trained tutor/tutored", "teacher,trainer,tutor", "student,pupil", "study under,train under"),
    ("advise/advised", "adviser,advisor", "advisee", ""),
    ("follow/followed", "follower", "", ""),
    ("influence/influenced inspire/inspired", "influence", "", ""),
    ("replace/replaced succeed/succeeded", "successor,replacement", "predecessor", ""),
    ("refer/referred recruit/recruited", "referrer,recruiter", "recruit", ""),
    ("sponsor/sponsored fund/funded", "sponsor,backer", "", "depend on"),
    ("review/reviewed assess/assessed", "reviewer,assessor", "", ""),
    ("supply/supplied", "supplier", "customer", "buy from"),
    ("treat/treated", "doctor", "patient", ""),
    ("represent/represented", "agent,representative", "client", ""),
    ("beat/beaten defeat/defeated", "", "", "lose to"),
)
DOER = """who {vs} {x}; who {vs} {x}; who is {x} {vd} by; [who is|] {x}'s {n}; who is the {n} of {x}; who does {x} {r};
    {x} {rs} whom; whose {m} is {x}; who has {x} as a {m}; [find|name|tell me] {x}'s {n}"""
DONE = """who [does|did] {x} {v}; who does {x} {v}; {x} {vs} who; who is {vd} by {x}; whose {n} is {x}; who {rs} {x};
    which people {r} {x}; who {rs} {x}; who are {x}'s {m}s; [list|show] the {m}s of {x}; who has {x} as their {n}"""
# A column's names, its cells, and the words for much and for little of it.
SCALES = (
    ("age age_years", range(19, 70), "older/oldest older/eldest", "younger/youngest"),
    ("born birth_year", range(1950, 2004), "younger/youngest", "older/oldest"),
    ("height", range(150, 200), "taller/tallest", "shorter/shortest"),
    ("weight", range(50, 110), "heavier/heaviest", "lighter/lightest"),
)
# The same for a column that is called by its name. The years have verbs for names.
AMOUNTS = (
    ("salary pension budget revenue", range(20000, 90000, 500)),
    ("score grade rating turnout", range(10, 100)),
    ("quota target capacity distance", range(100, 900)),
    ("hired elected promoted registered appointed", range(1990, 2024)),
)
RISING = """[by|in order of] [increasing|rising|growing|ascending] {n}; in [increasing|ascending|rising] order of {n};
    by {n}[,|] [increasing|going up|upwards|asc|from the bottom|smallest first|least to most|ending with the highest];
    by {n}"""
FALLING = """[by|in order of] [decreasing|falling|declining|descending|diminishing] {n};
    in [decreasing|descending|reverse] order of {n};
    by {n}[,|] [decreasing|going down|downwards|desc|from the top|largest first|most to least|ending with the lowest]"""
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
    writer, lines = _Writer(dice := Dice(seed)), []
    kinds = {writer.direction: 5, writer.scale: 1.5, writer.negation: 1.5, writer.bound: 2, writer.ordering: 1}
    for _ in range(TURNS):
        with suppress(Unfit):
            message, form = dice.weighted(kinds)()
            lines.append([(finished(dice, message), form)])
    return Source(writer.catalog, taken(lines, writer.catalog))


class _Writer:
    def __init__(self, dice: Dice) -> None:
        self.dice, pick = dice, dice.pick
        firsts, lasts = dice.sample(FIRST.split(), 7), dice.sample(LAST.split(), 7)
        self.names = firsts if dice.chance(0.2) else [" ".join(name) for name in zip(firsts, lasts, strict=True)]
        self.towns, self.link = dice.sample(TOWNS.split(), 3), pick(LINKS)
        self.measure, self.amounts, self.trait = pick(SCALES), pick(AMOUNTS), pick(TRAITS)
        words = self._words()
        labels = [*[(words["vs"], False)] * 3, (f"{words['vd']} by", True), (words["n"], True), (words["rs"], True)]
        label, self.leads_to_doer = pick([own for own in (*labels, (words["rs"], True)) if own[0]])
        self.relation, self.place = label.replace(" ", "_"), pick(("city", "based_in", "lives_in", "location"))
        self.column, self.amount, self.skill = (
            pick(own[0].split()) for own in (self.measure, self.amounts, self.trait)
        )
        kind = pick(("person", "employee", "member", "row", "staff"))
        is_untyped = dice.chance(UNTYPED)
        entities = None if is_untyped else {name: Entity(name, kind) for name in self.names}
        self.catalog = Catalog(build_graph(self._facts(is_untyped and dice.chance(0.5)), entities))

    def _words(self) -> dict[str, str]:
        verbs, *others = self.link
        verb, done = self.dice.pick(verbs.split()).split("/")
        doer, other, back = (self.dice.pick(own.split(",")) for own in others)
        backs = back and f"{add_s(back.split()[0])} {back.split()[1]}"
        return {"v": verb, "vs": add_s(verb), "vd": done, "n": doer, "m": other, "r": back, "rs": backs}

    def _facts(self, is_sparse: bool) -> list[Triple]:
        """The link makes a tree, which is stored towards its root or away from it."""
        pick, skills, is_upwards = self.dice.pick, self.trait[2].split(), self.dice.chance(0.5)
        tree = [(name, pick(self.names[:at][:4])) for at, name in enumerate(self.names) if at]
        facts = [(one, self.relation, other) if is_upwards else (other, self.relation, one) for one, other in tree]
        for at, name in enumerate(self.names):
            if at % 2 or not is_sparse:
                facts.append((name, self.place, self.towns[at % 3]))
            if not is_sparse:
                facts.append((name, self.column, str(pick(self.measure[1]))))
                facts.append((name, self.amount, str(pick(self.amounts[1]))))
                facts += [(name, self.skill, skill) for skill in dict.fromkeys((skills[at % 4], pick(skills)))]
        return facts

    def _kind_with(self, relation: str) -> str:
        return identifier(self.dice.pick([own.owners[0] for own in self.catalog.fields if own.name == relation][:1]))

    def direction(self) -> tuple[str, str]:
        dice, kind, words = self.dice, self._kind_with(self.relation), self._words()
        name, asks_doer, is_further = dice.pick(self.names), dice.chance(0.5), dice.chance(0.12)
        said = name.split()[0] if dice.chance(0.2) else name
        message = dice.say(DOER if asks_doer else DONE, x=said, **words)
        if is_further:
            one = dice.say("{x}'s {n}; the {n} of {x}" if asks_doer else "{x}'s {m}", x=said, **words)
            message = dice.say("where is {one} based; where does {one} live; which city is {one} in", one=one)
        if asks_doer == self.leads_to_doer:
            return message, f'{kind} "{name}" SHOW {self.relation}' + f".{self.place}" * is_further
        return message, f'{kind} WHERE {self.relation} = "{name}"' + f" SHOW {self.place}" * is_further

    def scale(self) -> tuple[str, str]:
        pick, much, kind = self.dice.pick, self.dice.chance(0.5), self._kind_with(self.column)
        more, most = pick((self.measure[2] if much else self.measure[3]).split()).split("/")
        (one, other), town = self.dice.sample(self.names, 2), pick(self.towns)
        order, sign = f"ORDER {self.column}{' DESC' * much} LIMIT 1", ">" if much else "<"
        than = f'{self.column} {sign} ({kind} "{other}" SHOW {self.column})'
        message, form = pick(
            [
                (f"[who is|which is|which one is] {more}, {one} or {other}", f'"{one}" "{other}" {order}'),
                (f"who is the {most}; the {most} person; what is the name of the {most} one", order),
                (f"who is the {most} [person|] in {town}", f'WHERE {self.place} = "{town}" {order}'),
                (f"where is the {most} one from", f"{order} SHOW {self.place}"),
                (f"is {one} {more} than {other}", f'"{one}" ASK {than}'),
                (f"who is {more} than {other}", f"WHERE {than}"),
            ]
        )
        return self.dice.say(message), f"{kind} {form}"

    def negation(self) -> tuple[str, str]:
        pick, no = self.dice.pick, self.dice.chance(0.6)
        verb, skill, town = self.trait[1], pick(self.trait[2].split()), pick(self.towns)
        does = f"[doesn't|does not|doesnt|can't] {verb}" if no else add_s(verb)
        do = "[don't|do not|dont] " * no + verb
        is_in = "[isn't in|is not in|is anywhere but|lives outside]" if no else "is in"
        skilled, placed = f'{self.skill} {"!" * no}= "{skill}"', f'{self.place} {"!" * no}= "{town}"'
        message, form = pick(
            [
                (f"who {does} {skill}", skilled),
                (f"how many people {do} {skill}", f"{skilled} SHOW COUNT"),
                (f"who in {town} {does} {skill}", f'{self.place} = "{town}" AND {skilled}'),
                (f"who {is_in} {town}", placed),
            ]
        )
        return self.dice.say(message), f"{self._kind_with(self.skill)} WHERE {form}"

    def bound(self) -> tuple[str, str]:
        """A negation turns a bound round: "not after 2005" is "at most 2005"."""
        dice, name, value = self.dice, self.amount, self.dice.pick(self.amounts[1])
        value += dice.pick((0, 0, 0, 0, -1, 1)) * len(self.amounts[1]) // 10  # perhaps beyond every cell
        high, no, counts = dice.chance(0.5), dice.chance(0.55), dice.chance(0.25)
        who = "how many people" if counts else "[which people|which ones|who]"
        were, have, be = ("[weren't|were not]", "[don't|do not] have", "is not") if no else ("were", "have", "is")
        if self.amounts is AMOUNTS[-1]:
            side = "[after|after|later than]" if high else "[before|before|earlier than|prior to]"
            frames = f"{who} {were} {name} {side} {value}"
            frames += f"; {who} were {name} no {'later' if high else 'earlier'} than {value}" * no
        else:
            side = "[over|above|more than|greater than]" if high else "[under|below|less than|lower than]"
            frames = f"{who} {have} a {name} {side} {value}; {who} have a {name} that {be} {side} {value}"
            frames += f"; {who} have a {name} no {'[higher|more]' if high else '[lower|less]'} than {value}" * no
        sign = ("<=" if high else ">=") if no else (">" if high else "<")
        return dice.say(frames), f'{self._kind_with(name)} WHERE {name} {sign} "{value}"' + " SHOW COUNT" * counts

    def ordering(self) -> tuple[str, str]:
        name, high = self.dice.pick([self.column, self.amount]), self.dice.chance(0.5)
        if name in f"{AMOUNTS[-1][0]} born".split():
            end = "[last|most recently|latest]" if high else "[first|first|earliest]"
            return self.dice.say(
                f"who was {name} {end}"
            ), f"{self._kind_with(name)} ORDER {name}{' DESC' * high} LIMIT 1"
        by = self.dice.say(FALLING if high else RISING, n=name.replace("_", " "))
        message = self.dice.say("[list|show|sort|order|give me|rank|] [everyone|the people|all the names] {by}", by=by)
        return message, f"{self._kind_with(name)} ORDER {name}{' DESC' * high}"
