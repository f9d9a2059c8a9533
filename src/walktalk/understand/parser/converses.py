"""Whether two words for a relation look at it from the same end: "manages" and "boss" do, and "reports to" does not."""

from dataclasses import dataclass
from functools import lru_cache

from walktalk.graph.nouns import is_symmetric, singular
from walktalk.talk.english.grammar import shape_of
from walktalk.talk.english.inflect import add_s
from walktalk.talk.english.shapes import Noun, Verb, head_index
from walktalk.text.everyday import ARTICLES, FUNCTION
from walktalk.text.words import stem, words

# Converses, which neither WordNet nor an encoder tells apart. Each line has the verbs and the nouns for one party to a
# relation, and then those for the other.
_CONVERSES = (
    (
        (
            "manage supervise oversee oversaw overseen lead led employ",
            "manager boss supervisor lead leader superior employer",
        ),
        ("report_to answer_to work_for work_under", "report reportee subordinate underling employee"),
    ),
    (
        ("teach taught train tutor mentor coach advise instruct", "teacher trainer tutor mentor coach adviser advisor"),
        ("learn_from study_under train_under", "student pupil trainee mentee advisee apprentice"),
    ),
    (
        ("own contain include", "parent father mother ancestor owner"),
        ("belong_to descend_from", "child son daughter descendant subsidiary part component"),
    ),
    (("precede", "predecessor prequel"), ("succeed replace supersede", "successor replacement sequel")),
    (("depend_on rely_on require need", "dependent dependant"), ("", "dependency prerequisite requirement")),
    (("supply sell_to sold_to", "supplier vendor"), ("buy_from bought_from", "customer client buyer")),
    (("beat defeat", ""), ("lose_to lost_to", "")),
    (("sponsor fund", "sponsor backer"), ("", "")),
)
_AGENT, _PATIENT = ("er", "or"), "ee"  # the endings of a noun for a verb's subject, and for its object
VERBS = frozenset(verb.partition("_")[0] for sides in _CONVERSES for verbs, _ in sides for verb in verbs.split())


def _root(word: str) -> str:
    """Twice, since a base form may itself look inflected: "succeeds" and "succeed"."""
    return stem(stem(word))


@dataclass(frozen=True)
class Phrase:
    """A verb with its preposition, or a noun. Its party is the verb's subject, or whoever the noun stands for."""

    word: str
    is_verb: bool
    preposition: str = ""

    @property
    def key(self) -> tuple[bool, str, str]:
        return self.is_verb, _root(self.word) if self.is_verb else singular(self.word), self.preposition


_SIDES = {
    Phrase(word, is_verb, preposition).key: (line, side)
    for line, sides in enumerate(_CONVERSES)
    for side, (verbs, nouns) in enumerate(sides)
    for is_verb, listed in ((True, verbs), (False, nouns))
    for word, _, preposition in (entry.partition("_") for entry in listed.split())
}


def is_agent(noun: str) -> bool:
    return singular(noun).endswith(_AGENT)


@lru_cache(maxsize=1 << 12)
def phrase_of(label: str) -> tuple[Phrase, bool] | None:
    """A relation's label as a phrase, and whether a fact's head is that phrase's party.

    >>> [(phrase.word, by_head) for phrase, by_head in map(phrase_of, ("managed by", "line manager", "parent of"))]
    [('managed', False), ('manager', False), ('parent', True)]
    """
    shape = None if is_symmetric(label) else shape_of(label, ["Name"])
    if isinstance(shape, Noun):
        own = [word for word in words(" ".join(shape.words)) if word not in ("id", "key", "number", "name")]
        return (Phrase(own[head_index(own)], False), shape.inverse) if own else None
    if not isinstance(shape, Verb) or shape.noun:
        return None
    own = words(shape.predicate)
    content, last = [word for word in own if word not in FUNCTION], own[-1]
    if not content:
        return None
    if not ARTICLES.isdisjoint(own):  # "is a sequel to"
        return Phrase(content[-1], False), True
    return Phrase(content[-1], True, last if last in FUNCTION and last != "by" else ""), last != "by"


def is_same_party(said: Phrase, stored: Phrase, are_related: bool) -> bool | None:
    """None if the words do not tell. `are_related` says that they are synonyms, or that one derives from the other.

    >>> said = Phrase("boss", False), Phrase("report", True, "to")
    >>> [is_same_party(phrase, Phrase("manages", True), False) for phrase in said]
    [True, False]
    >>> [is_same_party(Phrase(noun, False), Phrase("pays", True), True) for noun in ("payer", "payee", "payment")]
    [True, False, None]
    """
    one, other = _SIDES.get(said.key), _SIDES.get(stored.key)
    if one and other and one[0] == other[0]:
        return one == other
    if said.key == stored.key:
        return True
    if not (are_related or _root(said.word) == _root(stored.word)) or said.preposition != stored.preposition:
        return None
    acts = [_acts(phrase) for phrase in (said, stored)]
    if None not in acts:
        return acts[0] == acts[1]
    is_plural_of_verb = said.is_verb and stored.word == add_s(singular(said.word))  # X's "imports" are what X imports
    return False if is_plural_of_verb else None


def _acts(phrase: Phrase) -> bool | None:
    """Whether a phrase's party is the one that acts, as far as its form shows."""
    if phrase.is_verb or is_agent(phrase.word):
        return True
    return False if singular(phrase.word).endswith(_PATIENT) else None
