"""Routes as words that can follow a subject, such as "was directed by Ann", in the grammar of a query's conditions."""

import re
from collections.abc import Sequence
from contextlib import suppress

from walktalk.answer import Answer, Entity, Table
from walktalk.converse.decide import Setting
from walktalk.converse.querying import cited
from walktalk.converse.response import Response
from walktalk.errors import WalktalkError
from walktalk.graph import Route
from walktalk.query import check
from walktalk.query.result import Evidence
from walktalk.talk.answers.phrase import Subject, coordinated, pluralised
from walktalk.talk.answers.reading import PlanWords
from walktalk.talk.english.wording import listed


def subject_for(setting: Setting, entity: int, many: bool = False) -> Subject:
    words = PlanWords(setting.graph, setting.wording)
    return words.subject(words.type_noun(setting.graph.schema.types_of(entity)[:1]), many)


def predicates(setting: Setting, routes: Sequence[Route], many: bool = False) -> str:
    """What the routes say of the entity that they all leave: "was directed by Ann and stars Bo and Cy".

    `many` is for a subject in the plural.
    """
    ends: dict[tuple[str, str], list[str]] = {}  # by the words around them
    for route in routes:
        said, end = _predicate(setting, route, many), setting.graph.names[int(setting.graph.edge_tail[route[-1]])]
        found = re.fullmatch(rf'(.+ )("?{re.escape(end)}"?)((?: [a-z]+ed\b[a-z ]*)?)', said, re.DOTALL)
        ends.setdefault((found[1], found[3]) if found else (said, ""), []).append(found[2] if found else "")
    parts = []
    for (before, after), names in ends.items():
        if len(names) > 1 and (noun := re.fullmatch(r"(ha(?:s|ve) the) ([a-z ]+) ", before)):
            before = f"{noun[1]} {pluralised(noun[2])} "
        parts.append(before + listed(list(dict.fromkeys(names))) + after)
    parts = coordinated(parts)
    if len(parts) > 1 and any(" and " in part or "," in part for part in parts):
        return f"{', '.join(parts[:-1])}, and {parts[-1]}"
    return listed(parts)


def _predicate(setting: Setting, route: Route, many: bool) -> str:
    graph, words = setting.graph, PlanWords(setting.graph, setting.wording)
    start, end = graph.head(route[0]), int(graph.edge_tail[route[-1]])
    path = [graph.relation_name(relation) for relation in graph.edge_relation[list(route)].tolist()]
    query = {"entities": [graph.ids[start]]}
    with suppress(WalktalkError):
        is_link = check(graph, query | {"show": [{"path": path}]}).show[0].kind == "link"
        where = {"path": path, "is": graph.ids[end] if is_link else graph.names[end]}
        [clause] = words.clauses(check(graph, query | {"where": where}).where, subject_for(setting, start, many))
        return plainly(str(clause.predicate))
    return f"{'are' if many else 'is'} linked to {graph.names[end]} ({stating(setting, route).removesuffix('.')})"


def plainly(predicate: str) -> str:
    """
    >>> plainly('has "drama" as its genre')
    'has the genre drama'
    """
    predicate = re.sub(r" \(id [^()]+\)", "", predicate)  # the relation tells a value from its namesakes
    return re.sub(r'^(has|have) (?:"([\w-]+)"|(.+)) as (?:its|their) ([a-z ]+)$', r"\1 the \4 \2\3", predicate)


def stating(setting: Setting, route: Route) -> str:
    return setting.wording.say([[setting.graph.triple(edge) for edge in route]])


def response_of(
    setting: Setting,
    sentences: Sequence[str],
    answers: Sequence[int],
    routes: Sequence[Route],
    further: Sequence[Route] = (),
    table: Table | None = None,
) -> Response:
    """An exact response that states the facts of these routes. `routes` has one for each answer that has any."""
    graph = setting.graph
    facts = {graph.fact(edge): edge for route in reversed([*routes, *further]) for edge in route}
    edges = tuple(dict.fromkeys(facts[graph.fact(edge)] for route in (*routes, *further) for edge in route))
    evidence, sources = cited(graph, Evidence(edges, (), False))
    entities = [Entity(graph.ids[entity], graph.names[entity]) for entity in answers]
    text = " ".join(filter(None, sentences))
    exact = Answer(text, "answered", entities, len(entities), [], evidence, None, sources, graph.version, table)
    return Response("answered", text, routes, further, exact, edges)
