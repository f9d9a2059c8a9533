"""Queries on a graph: their shape, their check against the schema, and their execution. See docs/queries.md."""

from walktalk.query.check import check
from walktalk.query.parse import parse
from walktalk.query.plan import Plan
from walktalk.query.result import Result
from walktalk.query.run import run
from walktalk.query.types import Query

__all__ = ["Plan", "Query", "Result", "check", "parse", "run"]
