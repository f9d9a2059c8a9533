"""A form keeps to a part of a type, such as the technicians among people, when the message says so and only then."""

from dataclasses import replace

from walktalk.graph.nouns import singular, tail_noun
from walktalk.understand.parser.catalog import Catalog
from walktalk.understand.parser.features import Scene
from walktalk.understand.parser.form import ITSELF, Form, Term, Test, terms_in
from walktalk.understand.parser.lexicon import MEANING, SPELLING, WHOLE

SAID = 0.6  # the match from which a word names a type


def as_said(form: Form, scene: Scene, catalog: Catalog, is_new: bool) -> Form:
    """`is_new` is false where the form's start comes from an earlier turn."""
    matches = scene.matches[:, : len(scene.types)].max(axis=0, initial=0)
    hinted = {
        name for name, own in zip(scene.types, matches, strict=True) if own[[MEANING, SPELLING, WHOLE]].max() >= SAID
    }
    if is_new and form.start not in hinted:
        form = _in_role(replace(form, start=catalog.whole_of(form.start)), scene, catalog)
    link = form.show[0].field if len(form.show) == 1 and not form.group else None
    if link is None or not link.targets:
        return form
    # "Which band produced X?" A word that is also the link's own, as "produced" is, narrows nothing.
    item = scene.item_of(link)
    other_words = scene.matches if item is None else scene.matches[scene.matches[:, item, WHOLE] == 0]
    for at, name in enumerate(scene.types):
        is_part = name != catalog.family[name] == catalog.family[link.targets[0]]
        if is_part and not catalog.schema.types[name].induced and (other_words[:, at, WHOLE] == 1).any():
            path = (*form.show[0].path[:-1], replace(link, targets=(name,), narrowed=True))
            return replace(form, show=(replace(form.show[0], path=path),)) if len(link.targets) > 1 else form
    return form


def _in_role(form: Form, scene: Scene, catalog: Catalog) -> Form:
    """The oldest "director" is of the people who directed something. A role that most have is only a word for all."""
    terms = [term for _, term in terms_in(form)]
    if any(test.term == ITSELF for clause in form.where for test in clause):
        return form
    nouns = {singular(word) for word in scene.message.folded} - {
        catalog.schema.types[name].label for name in scene.types
    }
    followed = {field.name.lstrip("~") for term in terms for field in term.path}
    roles = [
        own
        for own in catalog.fields_of(form.start)
        if own.about and own.about.backwards and 2 * own.about.owners < catalog.schema.types[form.start].count
        if own.name[1:] not in followed and tail_noun(own.name[1:]) in nouns
    ]
    return replace(form, where=(*form.where, *((Test(Term((own,)), "has"),) for own in roles[:1])))
