"""Which way a link within one type is meant, by the order of the words: "who manages Ann" or "who does Ann manage".

No type tells here, and the network is near chance: it would have to combine a name's role in the sentence with the
voice of the link's label.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from walktalk.text.everyday import ARTICLES, FUNCTION, IMPERSONAL, PERSONAL
from walktalk.understand.parser.candidates import Candidate
from walktalk.understand.parser.catalog import Field
from walktalk.understand.parser.converses import VERBS, Phrase, is_agent, is_same_party, phrase_of
from walktalk.understand.parser.form import ITSELF, Form, Known
from walktalk.understand.parser.grammar import Grammar
from walktalk.understand.parser.lexicon import RELATED
from walktalk.understand.parser.search import Found, used_candidates

SYNONYMOUS = 0.6  # the thesaurus's match from which a word is taken for a link's own
_POSSESSIVES = {"his", "her", "its", "their"}
_PRONOUNS = PERSONAL | IMPERSONAL | {"they", "them", "their"}
_BE = {"is", "are", "was", "were", "been", "s"}
_DO = {"do", "does", "did", "can", "will", "t"}
_HAVE = {"has", "have", "had"}
_ADVERBS = {"not", "also", "ever", "still", "directly", "currently", "ultimately", "indirectly"}
_PASSED_OVER = FUNCTION | _ADVERBS
_PREPOSITIONS = {"to", "for", "on", "under", "from", "in", "into", "with", "at", "after", "upon"}

Span = tuple[int, int]


class Role(NamedTuple):
    """What a name is to a word near it."""

    at: int  # the word's place
    phrase: Phrase
    is_party: bool  # the name is the verb's subject, or whom the noun stands for; else its object, or its possessor


def is_reversed(found: Found, grammar: Grammar) -> bool:
    """Whether a label follows a link against the words of its message."""
    used = used_candidates(found, grammar)
    for known, steps in _walks(found.label.form) if found.label.form else ():
        span = next((_span(one, grammar) for one in used if one.value == known), None)
        for link, is_head in steps:
            if span is None or (meant := _meant(link, span, grammar)) is None:
                break
            if meant[0] != is_head:
                return True
            span = min(span[0], meant[1]), max(span[1], meant[1] + 1)  # "Ann's boss" is the next link's name
    return False


def _walks(form: Form) -> Iterator[tuple[Known, list[tuple[Field, bool]]]]:
    """Each named thing with the links that lead away from it, and whether each is entered at its facts' head."""
    tests = [test for clause in (*form.where, *form.ask) for test in clause]
    terms = [*form.show, *(test.term for clause in form.ask for test in clause)]
    for test in tests:
        for known in (operand for operand in test.operands if isinstance(operand, Known)):
            if test.term != ITSELF:
                yield known, [(link, link.name.startswith("~")) for link in reversed(test.term.path)]
            elif test.comparison == "is":
                yield from ((known, [(link, not link.name.startswith("~")) for link in term.path]) for term in terms)


def _span(one: Candidate, grammar: Grammar) -> Span | None:
    """A thing that was spoken of stands where the message's only pronoun does."""
    places = [at for at, word in enumerate(grammar.scene.message.folded) if word in _PRONOUNS]
    return one.span if one.span[1] else (places[0], places[0] + 1) if len(places) == 1 else None


def _meant(link: Field, span: Span, grammar: Grammar) -> tuple[bool, int] | None:
    """Whether the words make a name the head of a link's facts, and the place of the word that says so."""
    scene, goes_both_ways = grammar.scene, any(map(link.is_reverse_of, grammar.catalog.fields_of(link.owners[0])))
    if not goes_both_ways or not (stored := phrase_of(link.label)):
        return None
    item = scene.item_of(link)
    verdicts = {}
    for role in roles(scene.message.folded, span):
        are_related = item is not None and scene.matches[role.at, item, RELATED] >= SYNONYMOUS
        if (is_same := is_same_party(role.phrase, stored[0], bool(are_related))) is not None:
            verdicts[(role.is_party == is_same) == stored[1]] = role.at
    return next(iter(verdicts.items())) if len(verdicts) == 1 else None


def roles(words: Sequence[str], span: Span) -> list[Role]:
    """A name's roles to the words just before and after it.

    >>> def of_ann(text):
    ...     at = text.split().index("ann")
    ...     return [(role.phrase.word, role.is_party) for role in roles(text.split(), (at, at + 1))]
    >>> of_ann("who manages ann"), of_ann("who does ann manage"), of_ann("who is ann managed by")
    ([('manages', False)], [('manage', True)], [('managed', False)])
    >>> of_ann("who is ann s boss"), of_ann("whose boss is ann")
    ([('boss', False)], [('boss', True)])
    """
    before, (first, stop) = [*words[: span[0]]], span
    while before and before[-1] in ARTICLES:
        before.pop()
    possessed = stop + 1 if words[stop : stop + 1] == ["s"] else stop if words[first] in _POSSESSIVES else len(words)
    if nouns := _nouns_from(words, possessed):
        return [Role(at, Phrase(words[at], False), False) for at in nouns]
    return [*_before(before, words[stop:]), *_after(words, before, stop)]


def _nouns_from(words: Sequence[str], first: int) -> list[int]:
    """The places where a noun that begins at `first` may have its main word: "line manager"."""
    places = [at for at in range(first, min(first + 2, len(words))) if FUNCTION.isdisjoint(words[first : at + 1])]
    return [at for at in places if words[at].isalpha() and words[at] not in _ADVERBS]


def _before(before: Sequence[str], after: Sequence[str]) -> Iterator[Role]:
    at = next((at for at in reversed(range(len(before))) if before[at] not in _PASSED_OVER), None)
    if at is None:
        return
    word, between = before[at], [own for own in before[at + 1 :] if own not in _ADVERBS]
    follows_article = at > 0 and before[at - 1] in ARTICLES
    if between == ["of"] or (follows_article and between in (["to"], ["for"])):
        yield Role(at, Phrase(word, False), False)
    elif between == ["by"]:
        yield Role(at, Phrase(word, True), True)
    elif len(between) == 1 and between[0] in _BE and "whose" in before[max(at - 2, 0) : at]:
        yield Role(at, Phrase(word, False), True)
    elif len(between) == 1 and between[0] in _DO and not _HAVE.isdisjoint(after[:1]):  # "how many pupils does Ann have"
        yield Role(at, Phrase(word, False), False)
    elif len(between) <= 1 and _PREPOSITIONS.issuperset(between) and not follows_article and _may_be_verb(word):
        yield Role(at, Phrase(word, True, "".join(between)), False)


def _after(words: Sequence[str], before: Sequence[str], stop: int) -> Iterator[Role]:
    at = next((at for at in range(stop, len(words)) if words[at] not in _PASSED_OVER), None)
    if at is None or not words[at].isalpha():
        return
    between, following = [own for own in words[stop:at] if own not in _ADVERBS], "".join(words[at + 1 : at + 2])
    if between and between[-1] in ARTICLES | _POSSESSIVES:
        joins = set(between[:-1])
        for noun in _nouns_from(words, at):
            if joins == {"as"} or (joins <= _BE and words[noun + 1 : noun + 2] in (["of"], ["to"], ["for"])):
                yield Role(noun, Phrase(words[noun], False), True)
            elif joins and joins <= _HAVE:
                yield Role(noun, Phrase(words[noun], False), False)
    elif (_BE | _DO | _HAVE | {"doesn", "didn", "isn", "wasn"}).issuperset(between):
        is_passive = words[at].endswith(("ed", "en")) and not _BE.isdisjoint([*between, *before[-1:]])
        if following == "by":
            yield Role(at, Phrase(words[at], True), False)
        elif following == "of":
            yield Role(at, Phrase(words[at], False), True)
        elif following in _PREPOSITIONS and _may_be_verb(words[at]):
            yield Role(at, Phrase(words[at], True, following), True)
        elif not is_passive and (_may_be_verb(words[at]) or not _DO.isdisjoint(before[-1:])):
            fronted = words[0] if words[0] in _PREPOSITIONS else ""  # "to whom does Ann report"
            yield Role(at, Phrase(words[at], True, fronted), True)


def _may_be_verb(word: str) -> bool:
    return not is_agent(word) or word.removesuffix("s") in VERBS
