"""The functions of `graph.relations` that kernels call, made known to Numba."""

from numba.extending import register_jitable

from walktalk.graph.relations import inverse, is_backwards, is_forwards, undirected

__all__ = ["inverse", "is_backwards", "is_forwards", "undirected"]

for function in (inverse, is_backwards, is_forwards, undirected):
    register_jitable(function)
