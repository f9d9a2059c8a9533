"""Words that narrow a question, and that a label does nothing with: "which sad films", "who directed and acted"."""

from collections.abc import Collection

from walktalk.text.everyday import EVERYDAY
from walktalk.text.words import stem
from walktalk.understand.parser.candidates import FEW
from walktalk.understand.parser.converses import phrase_of
from walktalk.understand.parser.form import Form, Known, terms_in
from walktalk.understand.parser.grammar import Grammar, K
from walktalk.understand.parser.lexicon import MEANING, RELATED, STEM, WHOLE, WORD_MEANING
from walktalk.understand.parser.search import Found, used_candidates
from walktalk.understand.parser.thesaurus import thesaurus

SAID = 0.6  # the match from which a word stands for a type or a field
# Adjectives that narrow nothing.
_IDLE = frozenset(
    """different distinct unique individual separate various total full whole entire complete average mean overall
    corresponding respective associated related listed recorded known existing available current actual specific
    particular single possible top first last following remaining combined""".split()  # noqa: SIM905
)
_MEASURING = {K.ASCENDING, K.DESCENDING, K.MINIMUM, K.MAXIMUM, K.ABOVE, K.BELOW, K.AT_LEAST, K.AT_MOST, K.TRUE, K.FALSE}


def omits_a_word(found: Found, grammar: Grammar, taken: Collection[int]) -> bool:
    """`taken` are the places of the words that the label points at."""
    form, scene = found.label.form, grammar.scene
    pointed = used_candidates(found, grammar)
    if form is None or found.label.again or any(one.traits.get("referent") for one in pointed):
        return False  # an earlier turn may account for it
    matches = scene.matches[:, _items_in(form, grammar)]
    is_said = (matches[..., STEM] > 0) | (
        matches[..., [RELATED, MEANING, WORD_MEANING]].max(axis=-1, initial=0) >= SAID
    )
    free = (at for at in (scene.message.is_content & ~is_said.any(axis=1)).nonzero()[0].tolist() if at not in taken)
    return any(
        _is_a_link(at, grammar) or _is_a_category(at, form, grammar) or _is_a_modifier(at, found, form, grammar)
        for at in free
    )


def _items_in(form: Form, grammar: Grammar) -> list[int]:
    """The scene's types and fields that a form goes through, in either direction."""
    scene, fields = grammar.scene, {field for _, term in terms_in(form) for field in term.path}
    names = {"", *(field.name.lstrip("~") for field in fields)}
    kinds = {form.start, *(name for field in fields for name in (*field.owners, *field.targets))}
    return [
        *(at for at, name in enumerate(scene.types) if name in kinds),
        *(at for at, field in enumerate(scene.fields, len(scene.types)) if field.name.lstrip("~") in names),
    ]


def _is_a_link(at: int, grammar: Grammar) -> bool:
    """Only a verb: a link's noun, such as "student", is often just a word for the things that it leads to."""
    scene, matches = grammar.scene, grammar.scene.matches[at]
    if scene.message.folded[at] in EVERYDAY or matches[: len(scene.types), STEM].any():
        return False
    said = (own for own, match in zip(scene.fields, matches[len(scene.types) :], strict=True) if match[WHOLE] == 1)
    verbs = [phrase[0] for own in said if own.is_link and (phrase := phrase_of(own.label)) and phrase[0].is_verb]
    return any(verb.word == scene.message.folded[at] for verb in verbs)


def _is_a_category(at: int, form: Form, grammar: Grammar) -> bool:
    """One of the few values of the things' own column, in whatever number: "beverage" for Beverages."""
    scene, word = grammar.scene, grammar.scene.message.folded[at]
    if word in EVERYDAY or scene.matches[at, :, STEM].any():
        return False
    few = {own.number for own in grammar.catalog.fields_of(form.start) if own.about and own.about.distinct <= FEW}
    return any(
        one.span == (at, at + 1) and one.holders & few and stem(str(cell).casefold()) == stem(word)
        for one in scene.candidates
        if isinstance(one.value, Known)
        for cell in one.value.cells[:1]
    )


def _is_a_modifier(at: int, found: Found, form: Form, grammar: Grammar) -> bool:
    """An adjective before the word for the things, in a label that measures nothing."""
    scene, word = grammar.scene, grammar.scene.message.folded[at]
    if word in _IDLE or form.start not in scene.types or not _MEASURING.isdisjoint(found.actions):
        return False
    precedes = (at + 1, scene.types.index(form.start)) in scene.same_stems
    return precedes and not scene.matches[at, :, STEM].any() and thesaurus().is_adjective(word)
