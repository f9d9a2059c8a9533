"""From a query to an `Answer`. It needs a graph and a wording, and no encoder."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from walktalk.answer import Answer, Entity, Table
from walktalk.errors import WalktalkError
from walktalk.graph import Graph
from walktalk.graph.arrays import Ints
from walktalk.graph.scope import Scope
from walktalk.query import Query, check, parse, run
from walktalk.query.limits import MAX_ROWS
from walktalk.query.plan import Aggregate, Compare, Plan
from walktalk.query.result import Evidence, Result
from walktalk.query.types import QUALIFIER, Value
from walktalk.talk.answers import reading, sentence
from walktalk.talk.answers.sentence import LISTED
from walktalk.talk.answers.traits import is_itself, is_several, names_one
from walktalk.talk.english import Wording

AnyQuery = Query | Mapping[str, Any] | str


def answer_query(
    graph: Graph,
    query: AnyQuery,
    wording: Wording,
    scope: Scope | None = None,
    now: datetime | None = None,
    listed: int = LISTED,
) -> Answer:
    """Run a query and put its result into words. The sentence names up to `listed` rows."""
    query = parse(query)
    return answer_result(graph, query, run_for_sentence(graph, query, scope, checked_time(now)), wording, scope, listed)


def checked_time(now: datetime | None) -> datetime:
    """A caller's time, or else the clock's."""
    if now is not None and not isinstance(now, datetime):
        raise WalktalkError(f"now must be a datetime, not {now!r}")
    return now or datetime.now()


def run_for_sentence(
    graph: Graph, query: Query, scope: Scope | None, now: datetime, known: Result | None = None
) -> Result:
    """A query's result with the further columns that its sentence needs. `known` is its result without them."""
    helped = with_helping_columns(query, known.plan if known else check(graph, query, scope, now))
    if helped != query:
        with suppress(WalktalkError):  # those columns may be all that takes it past a limit
            return run(graph, helped, scope, now)
    return known or run(graph, query, scope, now)


def answer_result(
    graph: Graph, query: Query, result: Result, wording: Wording, scope: Scope | None, listed: int = LISTED
) -> Answer:
    """Put what `run_for_sentence` gave into words."""
    plan, now = result.plan, result.plan.now
    if result.query != query:
        plan = check(graph, query, scope, now)
    # The helping columns are for the sentence. The table has them only if the query left its columns open.
    width = len(result.columns) if query.show is None else len(query.show)
    table = Table(
        [column.name for column in result.columns[:width]], [row[:width] for row in result.rows], result.total
    )
    unknown = plan.shape == "ask" and result.verdict is None
    asks_figure = None if result.verdict is None else _figure_asked_about(query, plan)
    figure = None if asks_figure is None else run(graph, asks_figure, scope, now)
    answers, (evidence, sources) = _answers(result), cited(graph, result.evidence)
    return Answer(
        text=sentence(graph, result, wording, listed, figure),
        status="unknown" if unknown else "answered",
        answers=[Entity(graph.ids[entity], graph.names[entity]) for entity in answers[:MAX_ROWS].tolist()],
        total=len(answers),
        paths=[],
        evidence=evidence,
        sources=sources,
        graph_version=graph.version,
        table=None if unknown else table,
        query=query.to_json(),
        reading=reading(graph, plan, wording),
        sampled=result.evidence.sampled,
    )


def with_helping_columns(query: Query, plan: Plan) -> Query:
    """Also show what names each row and the value that ranked it, where that changes no row."""
    if plan.shape in ("ask", "totals") or plan.distinct or names_one(plan):
        return query
    itself = Value(path=[])
    show = list(query.show or ([*query.group, Value(aggregate="count")] if query.group else [itself]))
    asked = len(show)
    if query.group:
        show += [given for given, key in zip(query.group, plan.group, strict=True) if key not in plan.show]
    elif not any(map(is_itself, plan.show)):
        show.append(itself)
    for given, sort in zip(query.order or (), plan.order[:1], strict=False):
        if sort.value not in (*plan.show, *plan.group) and not is_itself(sort.value) and not is_several(sort.value):
            show.append(_value_of(given))
    return query.model_copy(update={"show": show}) if len(show) > asked else query


def _figure_asked_about(query: Query, plan: Plan) -> Query | None:
    """The query for the one computed value that a yes or no compares, which no single fact shows."""
    test = plan.ask
    if query.ask is None or not isinstance(test, Compare) or not isinstance(test.value, Aggregate):
        return None
    if test.value.over is not None and not names_one(plan):
        return None
    return query.model_copy(update={"ask": None, "show": [_value_of(query.ask)]}) if query.ask.aggregate else None


def _value_of(part: Value) -> Value:
    """A sort key or a comparison as the value that it is about."""
    return Value(**{name: getattr(part, name) for name in Value.model_fields})


def _answers(result: Result) -> Ints:
    """The things behind the rows, and for a count the set. A "no" and an "unknown" have none."""
    return result.entities if result.plan.shape != "ask" or result.verdict else result.entities[:0]


def cited(graph: Graph, evidence: Evidence) -> tuple[list[list[str]], list[list[str]]]:
    """An answer's `evidence` and its `sources`."""
    return _facts(graph, evidence), _sources(graph, evidence)


def _facts(graph: Graph, evidence: Evidence) -> list[list[str]]:
    """The cited facts as triples. A qualifier's head is the fact that it belongs to, and its name starts with "@"."""
    facts = [list(graph.triple(edge)) for edge in evidence.edges]
    for detail in evidence.details:
        if detail.edge is None:
            facts.append([graph.names[detail.entity], detail.name, detail.text])
        else:
            facts.append([" ".join(graph.triple(detail.edge)), QUALIFIER + detail.name, detail.text])
    return facts


def _sources(graph: Graph, evidence: Evidence) -> list[list[str]]:
    if len(graph.sources) <= 1:
        return []
    edges = (*evidence.edges, *(detail.edge for detail in evidence.details))
    return [[] if edge is None else graph.sources_of(edge) for edge in edges]
