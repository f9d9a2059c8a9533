"""What counts against a label, whatever the network thinks of it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from walktalk.graph.relations import inverse
from walktalk.link.mention import CLEAR, SURE
from walktalk.text.everyday import FUNCTION, PERSONAL
from walktalk.understand.literals import Literal
from walktalk.understand.parser.candidates import EDGES, Candidate
from walktalk.understand.parser.direction import is_reversed
from walktalk.understand.parser.form import Known
from walktalk.understand.parser.grammar import KEYWORDS, Grammar, K
from walktalk.understand.parser.lexicon import MEANING, RELATED, STEM, WHOLE
from walktalk.understand.parser.omissions import omits_a_word
from walktalk.understand.parser.refusals import NEGATIONS, is_contrary, keeps_a_refused_side
from walktalk.understand.parser.search import Found, used_candidates
from walktalk.understand.parser.wishes import changes_kind, passes_over_price

TRUST = 0.6  # the power of a label's coverage, against that of the best
UNLIKELY = 0.1  # the factor for each fault
_NEGATIVE = {K.NOT, K.IS_NOT, K.FALSE, K.ZERO, K.BELOW, K.AT_MOST, K.ABOVE, K.AT_LEAST}  # "not over 40" is "at most"
FAINT = 0.3  # the linker's confidence in a name
SAID = 0.5  # the match from which a word stands for a link


def waived(found: Found, grammar: Grammar) -> list[Candidate]:
    """The values that a message names to say which condition ends: "it needn't be a comedy"."""
    lifted = {field.number for field in found.label.lifted}
    return [
        one
        for action, one in grammar.candidates.items()
        if one.span[1] and action not in found.actions and lifted & (one.holders | one.fits)
    ]


def words_taken(found: Found, grammar: Grammar) -> set[int]:
    pointed = {action - KEYWORDS for action in found.actions if action in grammar.words}
    values = [*used_candidates(found, grammar), *waived(found, grammar)]
    return pointed | {at for one in values for at in range(*one.span)}


def left_out(found: Found, grammar: Grammar) -> list[Candidate]:
    """The clear names and numbers of the message that a label does nothing with. A word of the schema is neither."""
    scene, taken = grammar.scene, words_taken(found, grammar)
    start, family = found.label.form and found.label.form.start, grammar.catalog.family
    parts = [at for at, name in enumerate(scene.types) if name not in (start, family[name])]  # these are conditions
    labels = {word for word, item in scene.same_stems if item not in parts}
    return [
        one
        for one in scene.candidates
        if one.span[1] and taken.isdisjoint(range(*one.span)) and not labels.issuperset(range(*one.span))
        if (one.value.number != 1 if isinstance(one.value, Literal) else _is_clear(one))
    ]


def _is_clear(one: Candidate) -> bool:
    return one.traits.get("confidence", 0) >= (SURE if one.traits.get("whole") else CLEAR)


def weighed(labels: Sequence[Found], grammar: Grammar) -> list[Found]:
    """The labels by their probabilities after Bayes' rule, the likeliest first."""
    best = max((found.accounts.total for found in labels if found.accounts and found.probability > 0.02), default=0)
    weights = [
        UNLIKELY ** _faults(found, grammar)
        * _usual(found, grammar)
        * math.exp(TRUST * min(found.accounts.total - best, 0) if found.accounts else 0)
        for found in labels
    ]
    total = 1 - sum(found.probability * (1 - weight) for found, weight in zip(labels, weights, strict=True))
    after = (
        replace(found, probability=min(1.0, found.probability * weight / max(total, 1e-6)))
        for found, weight in zip(labels, weights, strict=True)
    )
    return sorted(after, key=lambda found: -found.probability)


def _usual(found: Found, grammar: Grammar) -> float:
    """Where no word says how a name is linked, it is likelier in its usual role: "with Tom Hanks" is as an actor."""
    scene, graph, factor = grammar.scene, grammar.catalog.graph, 1.0
    for action, _, value in zip(found.actions, found.actions[1:], found.actions[2:], strict=False):
        link, named = grammar.fields.get(action), grammar.candidates.get(value)
        if not (link and link.is_link and named and named.span[1] and isinstance(named.value, Known)):
            continue
        rivals = [own for own in scene.fields if (own.owners, own.targets) == (link.owners, link.targets)]
        alike = scene.matches[scene.message.is_content, action - KEYWORDS - scene.first_type]
        if len(rivals) < 2 or not named.value.entities or alike[:, [STEM, MEANING, RELATED]].max(initial=0) >= SAID:
            continue
        first, stop = graph.offsets[named.value.entities[0] :][:2].tolist()
        relations = inverse(graph.edge_relation[first : stop : (stop - first) // EDGES + 1])
        facts = {own: int(np.isin(relations, graph.find_relation(own.name)).sum()) for own in rivals}
        factor *= math.sqrt(facts[link] / max(facts.values())) if facts[link] else 1
    return factor


def _faults(found: Found, grammar: Grammar) -> int:
    form = found.label.form
    if found.label.intent == "suggestion":
        unsaid = 3 * changes_kind(form, grammar) + 2 * passes_over_price(form, grammar) if form else 0
        return bool(left_out(found, grammar)) + 3 * is_contrary(found, grammar) + unsaid
    if form is None:
        return 2 * (found.label.intent == "missing" and _is_there(found, grammar))
    names = [one.traits["confidence"] for one in used_candidates(found, grammar) if "confidence" in one.traits]
    stray = len(names) > 1 and min(names) < FAINT <= SURE <= max(names)  # a common word taken for a second name
    shown = [term.field.kind for term in form.show if term.field and not term.part]
    dated = (
        len(form.show) == 1 and shown in (["date"], ["year"]) and grammar.scene.message.folded[0] in ("where", "who")
    )
    return (
        bool(left_out(found, grammar))
        + stray
        + 2 * _splits_a_name(found, grammar)
        + 2 * dated
        + 2 * (_drops_a_negation(found, grammar) or keeps_a_refused_side(found, grammar))
        + 3 * is_reversed(found, grammar)
        + 3 * omits_a_word(found, grammar, words_taken(found, grammar))
        + _drops_a_person(found, grammar)
        + 2 * _drops_else(found, grammar)
        + 2 * _takes_a_namesake(found, grammar)
        + 2 * (bool(grammar.scene.context.offered) and passes_over_price(form, grammar))  # it may be taken for a wish
    )


def _takes_a_namesake(found: Found, grammar: Grammar) -> bool:
    """The word before a shared name may give its type: "the element Mercury" is not the planet."""
    scene = grammar.scene

    def is_typed(one: Candidate) -> bool:
        places = [at for at, name in enumerate(scene.types) if name in one.types]
        return one.span[0] > 0 and bool((scene.matches[one.span[0] - 1, places, WHOLE] == 1).any())

    spans = {one.span for one in used_candidates(found, grammar) if one.types and not is_typed(one)}
    return any(one.span in spans and one.traits.get("whole") and is_typed(one) for one in scene.candidates)


def _drops_else(found: Found, grammar: Grammar) -> bool:
    """ "Who else?" leaves out what was just said, by a condition or by a path that goes out and back."""
    scene = grammar.scene
    says_else = "else" in scene.message.folded and scene.context.form is not None and found.label.intent == "question"
    return says_else and {K.NOT, K.IS_NOT, K.VIA}.isdisjoint(found.actions)


def _is_there(found: Found, grammar: Grammar) -> bool:
    """No graph lacks a "like" or a "the", one of its types, or a name that it clearly has."""
    at = found.actions[0] - KEYWORDS
    if (grammar.scene.matches[at, : len(grammar.scene.types), WHOLE] == 1).any():
        return True
    names = [one for one in grammar.scene.candidates if one.traits.get("whole") and one.traits["confidence"] >= CLEAR]
    return found.label.words.lower() in FUNCTION or any(one.types and at in range(*one.span) for one in names)


def _splits_a_name(found: Found, grammar: Grammar) -> bool:
    """One person's first name before another's surname is somebody else."""
    parts = [one for one in used_candidates(found, grammar) if one.traits.get("coverage", 1) < 1 and one.types]
    message = grammar.scene.message
    return any(
        one.span[1] == other.span[0]
        and one.types == other.types
        and "," not in message.surface(one.span[0], other.span[1])
        for one in parts
        for other in parts
    )


def _drops_a_person(found: Found, grammar: Grammar) -> bool:
    """ "He" or "she" means someone who was spoken of, unless the message names somebody itself."""
    scene, used = grammar.scene, used_candidates(found, grammar)
    people = [one for one in scene.candidates if one.traits.get("referent") and one.traits["person"] > 0.5]
    if found.label.again or not people or PERSONAL.isdisjoint(scene.message.folded):
        return False
    return not any(one.traits.get("person", 0) > 0 or (one.span[1] and one.types) for one in used)


def _drops_a_negation(found: Found, grammar: Grammar) -> bool:
    """A "no" or a "not" that opens a correction, or is in a name, negates nothing."""
    message, taken = grammar.scene.message, words_taken(found, grammar)
    before = ["", *message.folded]
    negates = any(
        word in NEGATIONS and at not in taken and (word != "t" or before[at].endswith("n")) and before[at] != "i"
        for at, word in enumerate(message.folded)
        if at and before[at - 1] != "i"  # "I don't remember who…"
    )
    is_correction = found.label.again or any(
        message.folded[at : at + 2] == ["or", "not"] for at in range(len(message.folded))
    )
    return negates and not is_correction and _NEGATIVE.isdisjoint(found.actions)
