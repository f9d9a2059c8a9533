"""The response to a question that was understood, and to "more" after it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from walktalk.answer import Entity, Table
from walktalk.converse.decide import Setting
from walktalk.converse.lookups import answers_of, is_about_named, is_lookup, named_in, routes_of
from walktalk.converse.querying import answer_result, run_for_sentence
from walktalk.converse.response import Response
from walktalk.graph import Graph, Route
from walktalk.graph.arrays import is_in
from walktalk.query.limits import MAX_ROWS
from walktalk.query.plan import Follow
from walktalk.query.result import Result
from walktalk.talk.answers.listing import rows_named
from walktalk.talk.answers.sentence import LISTED, next_rows
from walktalk.talk.answers.traits import is_itself
from walktalk.talk.english.wording import listed
from walktalk.talk.plain import PlainTalker
from walktalk.understand.parse import Parse
from walktalk.understand.parser.results import HELPING

NEXT_ROWS = 20  # that each "more" names
ALL_TOLD = Response("unknown", "That is all that I know of.")


def answer(setting: Setting, parse: Parse, skip: int = 0) -> Response:
    """The rows of a reading's result, after the first `skip`."""
    assert parse.result is not None
    graph, result = setting.graph, parse.result
    if skip and skip >= len(result.rows):
        return ALL_TOLD if skip >= result.total else Response("unknown", f"I list no more than {MAX_ROWS:,} rows.")
    worded = run_for_sentence(graph, result.query, setting.scope, setting.now, result)
    exact = answer_result(graph, result.query, worded, setting.wording, setting.scope, _listed(setting))
    if exact.table is None or _lacks_the_fact(result):
        return Response("unknown", exact.text, exact=replace(exact, status="unknown", answers=[], total=0, table=None))
    shown = _from_row(_in_table_order(result, worded), skip)
    exact = replace(exact, table=Table([column.name for column in shown.columns], shown.rows, shown.total))
    if skip:
        text = next_rows(graph, _from_row(worded, skip), setting.wording, NEXT_ROWS)
        exact = replace(exact, text=text, reading=f"{exact.reading}; from row {skip + 1}")
        result = _from_row(result, skip)
    answers = answers_of(graph, result)
    routes, further = routes_of(graph, result, answers)
    entities = [Entity(graph.ids[entity], graph.names[entity]) for entity in answers[:MAX_ROWS].tolist()]
    cited = _in_walking_order(graph, worded.evidence.edges, [*routes, *further])
    evidence = [*(list(graph.triple(edge)) for edge in cited), *exact.evidence[len(cited) :]]
    exact = replace(exact, answers=entities, total=len(answers), evidence=evidence)
    is_whole = len(routes) == len(answers) > 0 and not (result.undecided and result.plan.entities)
    for_talker = is_lookup(result.plan) and is_whole and result.plan.at is None and not skip
    return Response("answered", exact.text, routes, further, exact, cited, for_talker, shown=shown)


def _in_table_order(asked: Result, worded: Result) -> Result:
    """The columns that a question asked for, after the name of each row and before the value that ranked it."""
    keys, width = worded.plan.group, len(asked.columns)
    helping = list(enumerate(worded.plan.show))[width : width + HELPING]
    naming = [at for at, value in helping if is_itself(value) or value in keys]
    order = [*naming, *range(width), *(at for at, _ in helping if at not in naming)]
    return replace(
        worded,
        columns=tuple(worded.columns[at] for at in order),
        rows=[[row[at] for at in order] for row in worded.rows],
        cell_entities=[[row[at] for at in order] for row in worded.cell_entities],
    )


def rows_told(setting: Setting, parse: Parse, skip: int, reply: str) -> int:
    """How many of a result's rows have been said, once the response that skips `skip` of them is out."""
    assert parse.result is not None
    result = parse.result
    if not result.rows:
        return 1
    if skip:
        return skip + rows_named(result.plan, max(result.total - skip, 0), NEXT_ROWS)
    if isinstance(setting.model.talker, PlainTalker) or not is_lookup(result.plan):
        return rows_named(result.plan, result.total, _listed(setting))
    return next((at for at, row in enumerate(result.rows) if str(row[0]) not in reply), len(result.rows))


def with_true_names(graph: Graph, parse: Parse, assumed: Mapping[str, str], text: str) -> str:
    """A reply that spells out each name that was given in part or misspelt, and each namesake that was `assumed`."""
    named, notes = named_in(parse.result.plan) if parse.result else set(), []
    for name in parse.names:
        true = list(dict.fromkeys(graph.names[entity] for entity in name.entities if entity in named))
        if name.words in assumed:
            notes.append(f"I took “{name.words}” to mean {assumed[name.words]}.")
        elif not name.exact and not all(own in text for own in true):
            notes.append(f"I took “{name.words}” to mean {listed(true[:LISTED], len(true) - LISTED)}.")
    return " ".join([*notes, text])


def _listed(setting: Setting) -> int:
    talker = setting.model.talker
    return talker.settings.listed if isinstance(talker, PlainTalker) else LISTED


def _lacks_the_fact(result: Result) -> bool:
    """A named thing with no such fact is a gap in the graph, whereas a filter that nothing passes is a true "none"."""
    plan = result.plan
    asked = [at for at, value in enumerate(plan.show) if plan.path or not is_itself(value)]
    is_plain = all(isinstance(value, Follow) for value in plan.show) or bool(result.rows)
    is_empty = all(row[at] is None for row in result.rows for at in asked)
    return is_about_named(plan) and bool(asked) and is_plain and is_empty


def _from_row(result: Result, first: int) -> Result:
    """A result without its first rows, or the things of those."""
    told = [node for row in result.cell_entities[:first] for node in row if node is not None]
    return replace(
        result,
        rows=result.rows[first:],
        cell_entities=result.cell_entities[first:],
        total=result.total - first,
        entities=result.entities[~is_in(result.entities, told)],
    )


def _in_walking_order(graph: Graph, edges: Sequence[int], routes: Sequence[Route]) -> list[int]:
    """The cited edges, each turned the way that a route walks it."""
    walked = {graph.fact(edge): edge for route in reversed(routes[: 2 * len(edges)]) for edge in route}
    return [walked.get(graph.fact(edge), edge) for edge in edges]
