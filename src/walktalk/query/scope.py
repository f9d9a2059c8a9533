"""Which entities a `Scope` lets a query list."""

import numpy as np

from walktalk.graph.arrays import Ints
from walktalk.graph.relations import inverse, is_forwards
from walktalk.graph.scope import Scope
from walktalk.query.values import Flags, flags


def reachable(scope: Scope, entities: Ints) -> Flags:
    """False for an entity that is only ever the far end of relations outside the scope: listing all the diagnoses
    would show the values of a hidden "diagnosis"."""
    graph = scope.graph
    if scope.relations.all():
        return np.ones(len(entities), bool)
    edges, owners = graph.all_edges(entities)
    relations = graph.edge_relation[edges]
    known = is_forwards(relations) | scope.relations[relations] | scope.relations[inverse(relations)]
    return flags(len(entities), owners[known]) | ~flags(len(entities), owners)


def visible(scope: Scope, entities: Ints) -> Flags:
    return scope.ends_in(entities) & reachable(scope, entities)
