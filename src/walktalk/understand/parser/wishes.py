"""What a wish for suggestions leaves unsaid: the kind of thing that is wanted, and the column that an amount is of."""

import re

from walktalk.talk.english.lexicon import PEOPLE
from walktalk.understand.literals import Literal
from walktalk.understand.parser.form import Form
from walktalk.understand.parser.grammar import Grammar
from walktalk.understand.parser.lexicon import MEANING, RELATED, STEM, WHOLE

SAID = 0.5  # the match from which a word stands for a type or a field
_SOMEBODY = PEOPLE | {"who", "someone", "somebody", "anyone", "anybody", "people"}
_PRICE = re.compile(r"\b(price|cost|fee|fare|rent)\b")


def changes_kind(form: Form, grammar: Grammar) -> bool:
    """With no word for its kind, a wish keeps to what was offered. Before any offer, it is not for a person."""
    scene, catalog = grammar.scene, grammar.catalog
    if form.start not in scene.types or _is_said(scene.types.index(form.start), grammar, WHOLE):
        return False
    if scene.context.offered:
        return catalog.family[form.start] != catalog.family[scene.context.offered[0]]
    people = {name for name in scene.types if catalog.schema.types[name].label in PEOPLE}
    is_sought = any(word.removesuffix("s") in _SOMEBODY for word in scene.message.folded)
    return form.start in people and len(people) < len(scene.types) and not is_sought


def passes_over_price(form: Form, grammar: Grammar) -> bool:
    """A bare amount, as in "keep it under 30", is a price if the things have one."""
    scene = grammar.scene
    prices = [own for own in grammar.catalog.fields_of(form.start) if own.kind == "number" and _PRICE.search(own.label)]
    return bool(prices) and any(
        isinstance(amount, Literal) and not amount.unit
        for clause in form.where
        for test in clause
        if (field := test.term.field) and field.kind == "number" and field not in prices
        if (item := scene.item_of(field)) is not None and not _is_said(item, grammar, STEM)
        for amount in test.operands
    )


def _is_said(item: int, grammar: Grammar, spelled: int) -> bool:
    scene = grammar.scene
    return bool(scene.matches[scene.message.is_content, item][:, [spelled, MEANING, RELATED]].max(initial=0) >= SAID)
