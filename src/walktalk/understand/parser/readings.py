"""From the likeliest labels to the different answers that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from walktalk.errors import WalktalkError
from walktalk.graph.scope import Scope
from walktalk.query import Result, run
from walktalk.understand.parser.form import Form, NoForm
from walktalk.understand.parser.grammar import Grammar
from walktalk.understand.parser.results import by_name, columns_of, covers, gist
from walktalk.understand.parser.rewrites import about_the_counted, turned, without_return
from walktalk.understand.parser.search import Found
from walktalk.understand.parser.subtypes import as_said
from walktalk.understand.parser.to_query import names_things, query_of

MOST_RUN = 5  # queries for one message
WORTH_RUNNING = 0.03  # of the likeliest query's probability,
NEGLIGIBLE = 0.01  # and the probability below which only that one is run
LIKELY = 0.3  # of it, from which a reading may stand for the others


@dataclass
class Reading:
    """A label that runs, with the probability of all the labels whose answer it gives."""

    found: Found
    form: Form
    result: Result
    support: float = 0.0


def readings_of(labels: Sequence[Found], grammar: Grammar, scope: Scope, now: datetime) -> list[Reading]:
    ran: list[Reading] = []
    for found in labels:
        if len(ran) == MOST_RUN or (
            ran and found.probability < max(WORTH_RUNNING * ran[0].found.probability, NEGLIGIBLE)
        ):
            break
        try:
            ran.append(_run(found, grammar, scope, now))
        except (NoForm, WalktalkError):
            continue
    return _merged(ran, grammar)


def _run(found: Found, grammar: Grammar, scope: Scope, now: datetime) -> Reading:
    form, earlier, catalog = found.label.form, grammar.scene.context.form, grammar.catalog
    assert form is not None
    form = earlier.changed(form) if found.label.again and earlier else form
    form = as_said(form, grammar.scene, catalog, not found.label.again)
    form = about_the_counted(without_return(form), catalog)
    first = grammar.candidates.get(found.actions[0])
    is_named = found.label.again or (first is not None and first.span[1] and not first.traits.get("several"))
    if is_named and form == Form(form.start, form.where[:1]) and any(map(names_things, form.where)):
        found = replace(found, label=replace(found.label, intent="profile"))  # a name alone is no answer: "And B?"
    result = run(scope.graph, query_of(form, catalog), scope, now)
    if not result.evidence.edges and (other := turned(form, catalog)):
        form, result = other, run(scope.graph, query_of(other, catalog), scope, now)
    return Reading(found, form, result)


def _merged(ran: Sequence[Reading], grammar: Grammar) -> list[Reading]:
    """Of readings that give one answer, the one that shows the most of theirs, and then one that shows names."""
    plain = [by_name(one.form, grammar.catalog) for one in ran]
    gists, columns = list(map(gist, plain)), [columns_of(one.result) for one in ran]
    chances, left, merged = [one.found.probability for one in ran], list(range(len(ran))), []
    shown = [
        {
            other
            for other in left
            if ran[at].found.label.intent == ran[other].found.label.intent
            if gists[at] == gists[other] or covers(columns[at], columns[other])
        }
        for at in left
    ]
    while left:
        likely = [at for at in left if chances[at] >= LIKELY * chances[left[0]]]
        supports = {at: sum(chances[other] for other in left if other in shown[at]) for at in likely}
        best = max(likely, key=lambda at: (round(supports[at], 1), plain[at] == ran[at].form, supports[at]))
        ran[best].support = min(1.0, supports[best])
        merged.append(ran[best])
        left = [at for at in left if at not in shown[best]]
    return merged
