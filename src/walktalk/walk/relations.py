"""The functions of `graph.relations` that kernels call, made known to Numba."""

from walktalk.compiled import helper
from walktalk.graph import relations

inverse, is_backwards, is_forwards, undirected = (
    helper(relations.inverse),
    helper(relations.is_backwards),
    helper(relations.is_forwards),
    helper(relations.undirected),
)
