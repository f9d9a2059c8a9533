"""A question in the present tense is about the facts that hold now, where facts have periods."""

from dataclasses import replace
from datetime import datetime

from walktalk.converse.lookups import parts_of
from walktalk.graph import Graph
from walktalk.graph.scope import Scope
from walktalk.query import run
from walktalk.query.periods import is_dated
from walktalk.query.plan import Hop, Plan
from walktalk.talk.english.inflect import past_base, present_base
from walktalk.text.words import words
from walktalk.understand.literals import literals
from walktalk.understand.parse import Exchange, Parse

_NOW = {"now", "currently", "current", "still", "today", "presently"}
_BE = {"am", "is", "are", "s", "re"}
_OTHER_TIMES = {"was", "were", "did", "had", "been", "will", "ever", "never", "former", "formerly", "ex", "past"}
_OTHER_TIMES |= {"previous", "previously", "before", "history", "career", "used"}


def in_its_tense(parse: Parse, text: str, last: Exchange | None, scope: Scope, now: datetime) -> Parse:
    """The reading with `"at": "now"`, if its relations have periods and the message speaks of no other time."""
    graph = scope.graph
    if parse.query is None or parse.result is None or parse.query.at or not _depends_on_time(graph, parse.result.plan):
        return parse
    for name in parse.names:
        text = text.replace(name.words, " ")
    present = _is_present(text, now)
    if present is None:  # "And Bo?" keeps the tense of the question before it
        before = last.result.plan if last and last.result else None
        present = before is None or before.at is not None or not _depends_on_time(graph, before)
    if not present:
        return parse
    query = parse.query.model_copy(update={"at": "now"})
    return replace(parse, query=query, result=run(graph, query, scope, now))


def _depends_on_time(graph: Graph, plan: Plan) -> bool:
    """Whether a query follows facts that have periods, and does not itself ask about those periods."""
    hops = [part for part in parts_of(plan) if isinstance(part, Hop)]
    dated = [hop for hop in hops if not hop.qualifier and is_dated(graph.schema, hop)]
    bounds = {name for hop in dated for name in graph.schema.period(hop.name)}
    return bool(dated) and not any(hop.qualifier and hop.name in bounds for hop in hops)


def _is_present(text: str, now: datetime) -> bool | None:
    """None if the message has no verb to tell by."""
    said = words(text)
    if not _NOW.isdisjoint(said):
        return True
    if not _OTHER_TIMES.isdisjoint(said) or any(found.days for found in literals(text, now)):
        return False
    if not {*_BE, "do", "does"}.isdisjoint(said):  # a participle after these is no past tense: "is married to"
        return True
    if any(past_base(word) not in (None, word) for word in said):
        return False
    return True if any(map(present_base, said)) else None
