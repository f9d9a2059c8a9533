"""What the judges must not see: whose path is on which side."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.read.files import read_bytes

Result = Literal["win", "tie", "loss"]  # for the first system
RESULTS: tuple[Result, ...] = ("win", "tie", "loss")


class Place(BaseModel):
    """Both count from 1, and `message` is the one that the paths are for."""

    dialogue: int = Field(ge=1, lt=2**31)
    message: int


class Shown(Place):
    first: Literal["A", "B"]  # the side with the first system's path


class Settled(Place):
    """A turn that needs no judge: the paths are identical, or one is missing."""

    result: Result


class Key(BaseModel):
    kind: Literal["walktalk judging key 1"]
    export: str  # the letters that begin each row's id
    systems: tuple[str, str]
    dialogues: str
    seed: NonNegativeInt
    starts: Literal["given", "linked"]
    rows: dict[str, Shown] = Field(min_length=1)
    settled: list[Settled]

    @classmethod
    def read(cls, path: Path) -> "Key":
        try:
            return cls.model_validate_json(read_bytes(path).removeprefix(b"\xef\xbb\xbf"))
        except ValidationError as error:
            raise WalktalkError(
                f"{path} is not a key from `judge export` ({first_problem(error)}); give the key, and then the sheets"
            ) from error
