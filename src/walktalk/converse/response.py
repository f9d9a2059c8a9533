"""What a turn calls for, before a talker writes any of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.answer import Answer, Status
from walktalk.graph import Route
from walktalk.query.result import Result


@dataclass(frozen=True)
class Response:
    status: Status
    text: str = ""  # the reply, unless the talker words `routes`
    routes: Sequence[Route] = ()  # to the answers
    further: Sequence[Route] = ()  # to the same answers, from the question's other names
    exact: Answer | None = None  # a query's or a profile's own answer, with its table and its evidence
    cited: Sequence[int] = ()  # the edges of that evidence, in its order and direction
    for_talker: bool = False  # the routes say all that there is to say
    also: bool = False  # other answers were given earlier
    is_offer: bool = False  # of suggestions: the answers are no question's
    shown: Result | None = None  # a question's result, with just the columns and rows of its table
