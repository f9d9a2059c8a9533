"""An entity's card: all its facts, by relation, with those that have ended."""

from contextlib import suppress

from walktalk.converse.browse import namesake_details
from walktalk.converse.profile import relations_of
from walktalk.errors import WalktalkError
from walktalk.explain.columns import has_card
from walktalk.explain.layout import Json
from walktalk.graph.labels import spoken
from walktalk.graph.scope import Scope
from walktalk.query import check, run
from walktalk.query.plan import Hop, paths_in
from walktalk.query.types import QUALIFIER
from walktalk.talk.answers.labels import Labels
from walktalk.talk.answers.phrase import pluralised
from walktalk.talk.english import Wording

VALUES = 12  # of one relation. Its `query` gives them all
QUALIFIERS = 8


def card_of(scope: Scope, wording: Wording, entity: int) -> Json:
    graph, facts = scope.graph, []
    types = [graph.schema.types[name] for name in graph.schema.types_of(entity)]
    for relation in relations_of(graph, entity):
        with suppress(WalktalkError):  # outside the scope
            facts.append(_facts(scope, Labels(graph, wording), entity, relation))
    name = graph.names[entity]
    return {
        "id": graph.ids[entity],
        "name": name,
        "types": [own.label for own in types if not own.induced],
        "facts": [own for own in facts if own["values"] and own["values"] != [{"cell": name, "id": None, "notes": []}]],
    }


def _facts(scope: Scope, words: Labels, entity: int, relation: str) -> Json:
    graph = scope.graph
    query: Json = {"entities": [graph.ids[entity]], "show": [{"path": [relation]}]}
    hop = paths_in(*check(graph, query, scope).show)[0][0]
    qualifiers = hop.column.outline.qualifiers[:QUALIFIERS] if hop.column else ()
    query["show"] += [{"path": [relation, QUALIFIER + name]} for name in qualifiers]
    result = run(graph, query, scope)
    rows, nodes = result.rows[:VALUES], [row[0] for row in result.cell_entities[:VALUES]]
    things = {node: graph.ids[node] for node in nodes if node is not None and has_card(graph, hop.kind, node)}
    details, values = namesake_details(scope, list(things)), []
    for (cell, *about), node in zip(rows, nodes, strict=True):
        notes = [f"{spoken(name)}: {own}" for name, own in zip(qualifiers, about, strict=True) if own is not None]
        if node in things and node is not None:
            values.append(
                {"cell": cell, "id": things[node], "notes": [details[node], *notes] if node in details else notes}
            )
        elif cell is not None:
            values.append({"cell": cell, "id": None, "notes": notes})
    return {"label": _label(words, hop), "values": values, "total": result.total, "query": query}


def _label(words: Labels, hop: Hop) -> str:
    """A relation as its owner has it: "directed by" on a film's card, and "films (directed by)" on a person's."""
    label = spoken(hop.name, link=hop.kind == "link")
    if not hop.backwards:
        return label
    things = pluralised(words.reached_noun(hop))
    return things if words.belongs_to(hop) else f"{things} ({label})"
