"""Typed values: what kind of value a column of texts holds, and the number that each of its cells stands for."""
