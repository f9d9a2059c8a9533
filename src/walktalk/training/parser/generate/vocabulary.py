"""English that goes with common labels: the adjectives of a measure, and the verbs of a relation."""

import re
from dataclasses import dataclass
from typing import TypeVar

from walktalk.talk.english import lexicon as lex

T = TypeVar("T")


@dataclass(frozen=True)
class Measure:
    labels: str  # a pattern for the whole label, without its unit
    more: str  # adjectives for a high value, each as comparative/superlative, parted by commas
    less: str
    asks: str = ""  # frames that ask for the value
    verb: str = ""  # what stands before an amount: "costs"
    dated: bool = False

    def adjectives(self, high: bool) -> list[tuple[str, str]]:
        pairs = (pair.strip().partition("/") for pair in (self.more if high else self.less).split(",") if pair)
        return [(comparative, superlative) for comparative, _, superlative in pairs]


_BIG, _SMALL = "bigger/biggest, larger/largest", "smaller/smallest"
BIRTH = Measure(
    r"born( on| in)?|(date|year) of birth|birth ?(date|year|day)|dob",
    "younger/youngest",
    "older/oldest, older/eldest",
    "when was {x} born; when's {xs} birthday; {name} was born when",
    dated=True,
)
MEASURES = (
    BIRTH,
    Measure("age", "older/oldest, older/eldest", "younger/youngest", "how old {is} {x}; what age {is} {x}", "is aged"),
    Measure(
        r"((unit|list|retail|sale|ticket|product|purchase) )?(price|cost|fee|fare)|msrp|rent|tuition",
        "more expensive/most expensive, pricier/priciest, dearer/dearest, costlier/costliest",
        "cheaper/cheapest, cheaper/cheapest, less expensive/least expensive, more affordable/most affordable",
        "how much {is} {x}; [how much|what] {does} {x} [cost|cost|go for|sell for]; how [expensive|pricey] {is} {x};"
        "[what|how much] would i pay for {o}; how much for {o}; what do you charge for {o}",
        "costs",
    ),
    Measure(
        r"((annual|base|monthly) )?(salary|wage|pay|income|earnings)",
        "better paid/best paid, higher paid/highest paid, better paid/top earning",
        "worse paid/worst paid, lower paid/lowest paid",
        "[how much|what] {does} {x} [earn|make|get paid|take home]; how much {is} {x} paid",
        "earns",
    ),
    Measure(
        r"((net|body) )?(weight|mass)",
        "heavier/heaviest",
        "lighter/lightest",
        "how heavy {is} {x}; [how much|what] {does} {x} weigh",
        "weighs",
    ),
    Measure("height", "taller/tallest, higher/highest", "shorter/shortest", "how [tall|tall|high] {is} {x}"),
    Measure("elevation|altitude", "higher/highest", "lower/lowest", "how high [up|] {is} {x}"),
    Measure("length", "longer/longest", "shorter/shortest", "how long {is} {x}"),
    Measure(
        "duration|run ?time|running time|minutes|milliseconds|seconds",
        "longer/longest, lengthier/lengthiest",
        "shorter/shortest, quicker/quickest",
        "how long {is} {x}; how long {does} {x} [last|take|run|go on for]",
        "lasts",
    ),
    Measure("distance", "farther/farthest, further/furthest", "nearer/nearest, closer/closest", "how far {is} {x}"),
    Measure("width", "wider/widest", "narrower/narrowest", "how wide {is} {x}"),
    Measure("depth", "deeper/deepest", "shallower/shallowest", "how deep {is} {x}"),
    Measure(r"((top|max|maximum) )?speed", "faster/fastest, quicker/quickest", "slower/slowest", "how fast {is} {x}"),
    Measure("temp(erature)?", "hotter/hottest, warmer/warmest", "colder/coldest", "how [hot|warm|cold] {is} {x}"),
    Measure(
        r"((average|avg|user|review|star) )?(rating|stars)|review score",
        "better rated/best rated, higher rated/highest rated, better/best, rated higher/top rated",
        "worse rated/worst rated, lower rated/lowest rated, worse/worst",
        "how [well|highly|] {is} {x} rated; how good {is} {x}; what {is} {x} rated",
        "is rated",
    ),
    Measure(
        "population|inhabitants|residents",
        "more populous/most populous, more populated/most populated, bigger/biggest",
        "less populous/least populous, less populated/least populated",
        "how many people live in {o}; how many [inhabitants|residents|people] {does} {x} have; how populous {is} {x}",
    ),
    Measure(r"((surface|land|floor|total) )?area|size", _BIG, _SMALL, "how [big|large] {is} {x}"),
    Measure("(seating )?capacity", _BIG, _SMALL, "how many [can|{does}] {x} [hold|fit|take]", "holds"),
    Measure("horsepower|power", "more powerful/most powerful", "weaker/weakest", "how powerful {is} {x}"),
    Measure("popularity", "more popular/most popular", "less popular/least popular", "how popular {is} {x}"),
    Measure("net worth|wealth", "richer/richest", "poorer/poorest", "how much {is} {x} worth", "is worth"),
    Measure(
        "(units |quantity )?(in stock|on hand)|stock", "", "", "how many of {o} [are left|are in stock|do we have]"
    ),
    Measure("rank(ing)?", "", "", "where {does} {x} rank; how {is} {x} ranked", "is ranked"),
    Measure(
        r"((date|year) )?(founded|built|opened|established|created|released?|published|launched|added)"
        r"( (date|year|on|in|at))?|(publication|launch|founding|opening|creation|model) (date|year)|year",
        "newer/newest, more recent/most recent, later/latest",
        "older/oldest, earlier/earliest",
        dated=True,
    ),
)
ANY_DATE = Measure(
    "", "more recent/most recent, later/latest, later/last", "earlier/earliest, earlier/first", dated=True
)

# For a date's label, what happened then.
EVENTS = {
    "birth|born|dob|birthday|birthdate": "was born",
    "death|died": "died",
    "released?": "was released, came out",
    "publication|published": "was published, came out",
    "hired?": "was hired, joined, started",
    "join(ed)?": "joined",
    "start(ed)?|begin": "started, began",
    "end(ed)?": "ended, finished",
    "order(ed)?": "was placed, was ordered",
    "ship(ped)?|shipping": "was shipped, was sent",
    "delivery|delivered": "was delivered, arrived",
    "found(ed|ing|ation)|established": "was founded, was established, was set up",
    "creation|created": "was created, was made",
    "open(ed|ing)?": "opened",
    "launch(ed)?": "was launched",
    "purchased?": "was bought, was purchased",
    "payment|paid": "was paid",
    "registration|registered": "was registered",
    "expiry|expiration|expires": "expires",
    "due": "is due",
}
# For a relation's noun: what the owner does to the value, and what the value does to the owner.
VERBS = {
    "director": ("was directed by", "directed"),
    "author|writer": ("was written by, is by", "wrote"),
    "artist": ("is by", "made"),
    "composer": ("was composed by", "composed"),
    "creator": ("was created by", "created"),
    "designer|architect": ("was designed by", "designed"),
    "developer": ("was developed by", "developed"),
    "founder": ("was founded by", "founded"),
    "producer": ("was produced by", "produced"),
    "publisher": ("was published by", "published"),
    "editor": ("was edited by", "edited"),
    "manufacturer|maker|brand": ("is made by, is from", "makes"),
    "supplier|vendor": ("is supplied by, comes from", "supplies"),
    "seller": ("was sold by", "sold"),
    "buyer": ("was bought by", "bought"),
    "owner": ("is owned by, belongs to", "owns"),
    "operator": ("is operated by, is run by", "operates, runs"),
    "manager": ("is managed by", "manages"),
    "boss|supervisor": ("reports to, works under", "supervises, manages"),
    "teacher|instructor": ("is taught by", "teaches"),
    "coach": ("is coached by", "coaches"),
    "trainer": ("is trained by", "trains"),
    "advisor|adviser": ("is advised by", "advises"),
    "leader|lead|head": ("is led by", "leads"),
    "assignee": ("is assigned to", "works on"),
    "winner": ("was won by", "won"),
    "sponsor": ("is sponsored by", "sponsors"),
    "employer": ("works for, works at", "employs"),
    "actor|cast|cast member|star": ("stars, features", "acted in, starred in, appears in"),
    "spouse": ("is married to", ""),
    "team|club": ("is with, belongs to", ""),
    "department|division|group|category|class|family|league|series|section": ("is in, belongs to", "includes"),
    "city|town|state|region|county|district|province|continent|location": ("is in, is located in", ""),
    "country": ("is from, is in", ""),
    "origin|hometown|home town|nationality": ("is from, comes from", ""),
    "headquarters?": ("is based in, is headquartered in", ""),
    "birth ?place|place of birth": ("was born in", ""),
    "venue": ("is held at, takes place at", "hosts"),
    "destination": ("goes to", ""),
    "language": ("is in", ""),
    "material": ("is made of, is made from", ""),
    "ingredient": ("contains, is made with", "goes into, is used in"),
    "tag|keyword": ("is tagged with", ""),
    "topic|subject|theme": ("is about, deals with", ""),
    "album": ("is on, appears on", ""),
    "award|prize": ("won, received", "went to"),
}
ANYTHING = ("thing", "item", "entry", "record", "one")
SYNONYMS = (
    ("film", "movie", "picture"),
    ("company", "firm", "business"),
    ("customer", "client"),
    ("employee", "worker", "staff member"),
    ("product", "item"),
    ("song", "track"),
    ("car", "vehicle"),
    ("student", "pupil"),
    ("author", "writer"),
    ("country", "nation"),
    ("city", "town"),
    ("team", "club"),
    ("shop", "store"),
    ("supplier", "vendor"),
    ("doctor", "physician"),
    ("game", "match"),
    ("course", "class"),
    ("booking", "reservation"),
)
PLACES = "city|town|country|state|region|county|district|province|location|address|venue|place|headquarters?|hometown"
PEOPLE = lex.PEOPLE | set(
    """adviser agent artist assignee athlete buyer candidate client contact creator customer designer developer
    driver engineer faculty guest host individual jockey leader member musician nurse owner passenger patient people
    performer pilot producer rep researcher rider scientist seller staff technician tenant trainer user visitor
    volunteer worker""".split()  # noqa: SIM905
)


def looked_up(table: dict[str, T], label: str) -> T | None:
    return next((value for pattern, value in table.items() if re.fullmatch(pattern, label)), None)
