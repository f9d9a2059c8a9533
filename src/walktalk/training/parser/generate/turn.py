"""A generated turn, with what a follow-up needs to know of it."""

from dataclasses import dataclass, field

from walktalk.training.parser.draft import Draft
from walktalk.training.parser.generate.conditions import Condition
from walktalk.training.parser.generate.subjects import Field, Subject


@dataclass(frozen=True)
class Turn:
    message: str
    form: Draft | str
    subject: Subject | None = None  # the type of THOSE, if a follow-up may speak of them
    plural: bool = True  # whether THOSE are several
    name: str = ""  # of the one named thing that the question starts from
    shown: Field | None = None  # the last step to ANSWER
    several: bool = False  # whether ANSWER may be several
    conditions: list[Condition] = field(default_factory=list)
    ranked: tuple[Field, bool] | None = None  # what the things are ordered by, and whether the highest is first
    summary: str = ""  # "COUNT", "SUM" or the like, if the answer is that and not the things
    grouped: bool = False
