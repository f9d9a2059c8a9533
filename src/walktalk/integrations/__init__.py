"""Retrievers for other frameworks. Each imports its framework when it is first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from walktalk.integrations.langchain import LangChainRetriever
    from walktalk.integrations.llamaindex import LlamaIndexRetriever

__all__ = ["LangChainRetriever", "LlamaIndexRetriever"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'walktalk.integrations' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{name.removesuffix('Retriever').lower()}"), name)
