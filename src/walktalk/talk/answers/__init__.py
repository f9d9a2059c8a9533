"""A query and its result in English: the one-line reading, and the plain sentence that answers it.

Each layer extends the one before: `Vocabulary` (names), `Labels` and `ValueWords` (noun phrases), `ConditionWords`
(clauses), `PlanWords` (the reading), and `Listing` with its subclasses (the sentences).
"""

from walktalk.talk.answers.reading import reading
from walktalk.talk.answers.sentence import sentence

__all__ = ["reading", "sentence"]
