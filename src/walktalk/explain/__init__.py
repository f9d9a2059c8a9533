"""Pictures of a turn: where the attention went, and what the reply made of it."""

from walktalk.explain.explanation import Explanation, explain
from walktalk.explain.questions import first_questions

__all__ = ["Explanation", "explain", "first_questions"]
