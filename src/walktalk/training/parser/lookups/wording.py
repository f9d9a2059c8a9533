"""Putting a name or a pronoun into a question that has X in its place."""

import re
from collections import Counter
from collections.abc import Iterable

from walktalk.talk.english import lexicon as lex
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.phrases import Phrase

SLOT = re.compile(r"\bX\b('s)?")
FUNCTION_WORDS = (
    lex.PREPOSITIONS
    | lex.CLAUSE_WORDS
    | lex.ARTICLES
    | set(
        """all an and another any anyone anything be been being called do does done example exactly get give go got he
        her his i if its it kind kinds known list many me much my name named names not one or other our s she show
        some someone something sort tell their there they this type types us use used we whats you your""".split()  # noqa: SIM905
    )
)
_AUXILIARY = r"\b(is|was|are|were|does|did|do|has|had|can|could|will|would|should|must|might|\w+n't|whether|if) $"


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", SLOT.sub(" ", text).lower())


def filled(template: str, words: str) -> str:
    return SLOT.sub(lambda found: words + (found[1] or ""), template)


def with_pronoun(template: str, pronoun: Phrase) -> str:
    """
    >>> from walktalk.training.parser.generate.phrases import HE
    >>> [with_pronoun(text, HE) for text in ("who did X teach", "who taught X", "who is X's vet")]
    ['who did he teach', 'who taught him', 'who is his vet']
    """
    found = SLOT.search(template)
    before = template[: found.start()] if found else ""
    if not found or re.search(r"\b(the|an?|our|any|some|my|many|much) $", before) or (not before and not found[1]):
        raise Unfit
    is_object = found.end() == len(template) and re.fullmatch(r"(who|wh\w+ \w+s) ha(s|d|ve) ", before)
    word = pronoun.text if re.search(_AUXILIARY, before) and not is_object else pronoun.objective
    return before + (pronoun.possessive if found[1] else word) + template[found.end() :]


def finished(dice: Dice, message: str) -> str:
    """With a capital and a question mark, or as it is."""
    if not dice.chance(0.45):
        return message
    asks = re.match(r"(and )?(wh|how|is |are |was |do |does |did |can |has |will )", message)
    return message[0].upper() + message[1:] + "?" * bool(asks)


class Telling:
    """Finds the word of a question that says most about what it asks for."""

    def __init__(self, groups: Iterable[Iterable[str]]) -> None:
        """Each group has the questions for one relation."""
        self._spread = Counter(word for group in groups for word in {w for text in group for w in words_of(text)})

    def word(self, template: str, names: Iterable[str] = ()) -> str:
        """One of the relation's own words if there is one, or else the word that the fewest relations use."""
        own = {word[:4] for name in names for word in words_of(name)}
        words = [word for word in words_of(template) if word not in FUNCTION_WORDS and len(word) > 2]
        if not words:
            raise Unfit
        return min(words, key=lambda word: (word[:4] not in own, self._spread[word]))
