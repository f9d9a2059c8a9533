"""What the English name of a relation says about the things at its two ends."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pluralizer import Pluralizer

from walktalk.graph.labels import heading_words, spoken

IS_A = {"a", "class", "has type", "instance of", "is a", "is an", "isa", "rdf type", "type"}
SUBCLASS_OF = {"subclass of", "sub class of", "is a subclass of", "rdfs sub class of", "subtype of", "is a kind of"}

_PREPOSITIONS = {"about", "as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "with", "after", "before"}
_LEADING = {"has", "have", "had", "is", "was", "in", "on", "at", "of", "a", "an", "the"}
_NOT_NOUNS = {
    "won",
    "wrote",
    "made",
    "born",
    "known",
    "written",
    "led",
    "built",
    "sold",
    "near",
    "same",
    "also",
    "like",
}
_AGENTS = {
    "authored": "author",
    "composed": "composer",
    "created": "creator",
    "designed": "designer",
    "developed": "developer",
    "directed": "director",
    "edited": "editor",
    "employed": "employer",
    "founded": "founder",
    "illustrated": "illustrator",
    "invented": "inventor",
    "made": "maker",
    "managed": "manager",
    "manufactured": "manufacturer",
    "owned": "owner",
    "painted": "painter",
    "performed": "performer",
    "produced": "producer",
    "published": "publisher",
    "supplied": "supplier",
    "taught": "teacher",
    "translated": "translator",
    "written": "writer",
}
# Relations that are typical of one kind of thing. A graph must have two of a kind's lines before either is believed.
_TYPICAL = {
    "person": (
        "born( in| on)?|(place|date|year) of birth|birth ?(place|date|year)",
        "died( in| on)?|(place|date|year) of death",
        "spouse( s)?|married to",
        "nationality|citizenship",
        "occupation|profession|job title",
        "works (at|for)|employer|reports to",
        "lives in",
    ),
    "film": ("directed by|director", "starr(ed|ing)( actors?)?|stars|cast( member)?", "box office", "cinematography"),
    "book": ("author", "isbn( 1[03])?", "(number of )?pages"),
    "country": ("capital( city)?", "currency( used)?", "official languages?", "calling code"),
    "organization": ("headquarter(s|ed in)", "founded by|founders?", "ceo", "industry", "subsidiar(y|ies)"),
    "team": ("(head )?coach", "(home )?(stadium|arena|ground)", "league", "captain"),
    "product": ("price", "brand|manufacturer", "sku", "in stock"),
    "drug": ("treats", "side effects?", "dosage"),
}
GUESSED_TYPES = frozenset(_TYPICAL)
# Words for what holds both ways.
_SYMMETRIC = {
    "adjacent", "adjoin", "allied", "ally", "border", "bordering", "classmate", "coauthor", "collaborate",
    "collaborated", "collaborator", "colleague", "compete", "competitor", "connected", "cousin", "coworker", "friend",
    "friendship", "interact", "knew", "know", "linked", "marriage", "married", "met", "near", "neighbor", "neighbour",
    "overlap", "partner", "related", "rival", "sibling", "similar", "spouse", "synonym", "teammate", "twin", "twinned",
}  # fmt: skip
_pluralizer = Pluralizer()  # type: ignore[no-untyped-call]


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """
    >>> [singular(word) for word in ("categories", "people", "status", "data")]
    ['category', 'person', 'status', 'data']
    """
    return word if word == "data" or len(word) > 40 else _pluralizer.singular(word) or word


def is_symmetric(relation: str) -> bool:
    """Whether a relation's name says that it holds both ways.

    >>> [is_symmetric(name) for name in ("knows", "MARRIED_TO", "works with", "directed by", "known for", "mother")]
    [True, True, True, False, False, False]
    """
    words = [singular(word) for word in heading_words(relation) if word not in _LEADING | {"to"}]
    return (len(words) == 1 and words[0] in _SYMMETRIC) or (len(words) == 2 and _is_symmetric_pair(*words))


def _is_symmetric_pair(first: str, second: str) -> bool:
    return first in ("co", "same") or (second == "with" and first in _SYMMETRIC | {"work", "worked"})


def plain_words(relation: str) -> str:
    return " ".join(heading_words(relation))


def tail_noun(relation: str, whole: bool = False) -> str | None:
    """What a relation's name calls the things that it points at, if anything; if `whole`, the name as a noun phrase.

    >>> [tail_noun(name) for name in ("hasGenre", "written_by", "starred actors", "place of birth", "imports")]
    ['genre', 'writer', 'actor', 'place of birth', None]
    """
    words = heading_words(spoken(relation.partition("(")[0], link=True))
    if not words or " ".join(words) in IS_A:
        return None
    if words[-1] == "by":
        return _AGENTS.get(words[-2]) if len(words) > 1 and not whole else None
    # A first word that ends in "s" could be a verb, as in "imports" and "uses tool".
    could_be_verb = words[0] not in _LEADING and words[0].endswith("s") and singular(words[0]) != words[0]
    phrase = words[1:] if could_be_verb or (words[0].endswith("ed") and len(words[0]) > 5) else words
    while phrase and phrase[0] in _LEADING | _PREPOSITIONS | _NOT_NOUNS:
        phrase = phrase[1:]
    if not phrase or phrase[-1] in _PREPOSITIONS | _NOT_NOUNS or re.search("[^e]ed$|^starring$", phrase[-1]):
        return None
    if whole:
        return " ".join(phrase) if words[0] in _LEADING or phrase == words else None
    return " ".join([*phrase[:-1], singular(phrase[-1])])


def suggested_types(relations: Iterable[str]) -> dict[str, list[str]]:
    """The kinds of thing that these relations are typical of, each with the relations that only it would have.

    >>> suggested_types(["capital", "hasCurrency", "directed by"])
    {'country': ['capital', 'hasCurrency']}
    """
    words = {name: plain_words(name).removeprefix("has ").removeprefix("was ") for name in relations}
    found = {}
    for type_, lines in _TYPICAL.items():
        fitting = [[name for name in words if re.fullmatch(line, words[name])] for line in lines]
        if sum(map(bool, fitting)) >= 2:
            found[type_] = [name for names in fitting for name in names]
    return found
