"""A cache of a method's results that lets its object be freed."""

import weakref
from collections.abc import Callable
from functools import lru_cache
from types import MethodType
from typing import TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., object])


def cached_method(method: Method, maxsize: int | None) -> Method:
    """`lru_cache` of a bound method, for its object to keep.

    It holds the object weakly. A reference cycle would keep each graph that an edit replaces until Python's collector
    next runs in full, which takes longer than the edit.
    """
    bound = cast(MethodType, method)
    function, owner = bound.__func__, weakref.ref(bound.__self__)
    return cast(Method, lru_cache(maxsize)(lambda *arguments: function(owner(), *arguments)))
