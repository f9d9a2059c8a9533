"""What a training run can be told."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from walktalk.errors import WalktalkError, first_problem
from walktalk.read.files import read_text

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Share = Annotated[float, Field(ge=0, lt=1)]
Overrides = dict[str, str | dict[str, str]]
T = TypeVar("T")
S = TypeVar("S", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Recipe(Strict):
    """How the loop trains one model. Each model's settings extend this with its own defaults."""

    epochs: Annotated[int, Field(ge=0)] = 20
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-3
    weight_decay: Annotated[float, Field(ge=0)] = 0.0
    clip: PositiveFloat = 5.0
    patience: PositiveInt = 3  # epochs without a better validation score before stopping
    plateau: Share = 0.0  # multiply the learning rate by this after two such epochs; 0 keeps it
    averaging: Share = 0.0  # the weight that the running average of the weights keeps over one epoch; 0 has none
    minutes: PositiveFloat | None = None  # stop after this much training, even within an epoch
    bfloat16: bool = Field(default=False, exclude_if=lambda on: not on)  # on a CPU too, if it has such products


class Settings(Strict):
    """A config file. `walk` and `talk` are checked by the chosen walker and talker."""

    walker: str = "attnio"
    talker: str = "plain"
    encoder: str = ENGLISH_ENCODER  # a Hugging Face name, or a folder
    supervision: Literal["paths", "targets", "text"] = "paths"
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    epochs: Annotated[int, Field(ge=0)] | None = Field(default=None, exclude=True)  # for both models
    cache: Path | None = Field(default=None, exclude=True)  # a folder that keeps encoded texts between runs
    device: Literal["auto", "cpu", "cuda"] = Field(default="cpu", exclude=True)
    confidence: Annotated[float, Field(ge=0, le=1)] = 0.7  # below it, a specific question gets `unknown`
    check: bool = True  # the grounding check
    int8: bool = True  # encode messages and names with int8 matrix multiplication
    wording: Overrides = {}
    walk: dict[str, Any] = {}
    talk: dict[str, Any] = {}


def checked(kind: type[S], values: Mapping[str, Any], where: str) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        unknown = error.errors()[0]["type"] == "extra_forbidden"
        hint = f". The settings are: {', '.join(kind.model_fields)}" if unknown else ""
        raise WalktalkError(f"bad setting in {where}: {first_problem(error)}{hint}") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WalktalkError(f"{path} is not valid TOML: {error}") from error


def read_config(path: Path | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """The checked values of a TOML file, overridden by the options that are not None."""
    values = read_toml(path) if path else {}
    checked(Settings, values, str(path))
    values |= {name: value for name, value in options.items() if value is not None}
    settings = checked(Settings, values, "the options")
    return {name: getattr(settings, name) for name in values}


def named(kind: str, choices: Mapping[str, T], name: str) -> T:
    if name not in choices:
        raise WalktalkError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    return choices[name]
