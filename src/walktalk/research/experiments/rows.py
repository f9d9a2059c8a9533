"""The experiments folder: one file for each row of the tables, and one of the papers' claims."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from walktalk.converse.model import part_settings
from walktalk.errors import WalktalkError
from walktalk.research.experiments.results import PATH_METRICS, REPLY_COLUMNS
from walktalk.settings import Recipe, Settings, Strict, checked, read_toml
from walktalk.training.pipeline import training_settings

CLAIMS = "claims.toml"
A_DAY = 24 * 60  # the cap of a row that states none, since only a capped run records its time
WALKING = ("walker", "walk", "supervision", "encoder")
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class About(Strict):
    """The `[row]` table of an experiment file."""

    title: str
    table: Literal["paths", "sweep", "ablations", "replies"]
    place: float = 0  # rows are run and listed in this order
    seeds: Annotated[tuple[Seed, ...], Field(min_length=1)] = (0,)
    walker_from: str | None = None
    varies: str | None = None  # the row that this one differs from in one setting
    samples: bool = False  # show its paths beside the annotated ones
    cases: bool = False  # draw the case studies with it
    shuffled: bool = False  # also score it with other dialogues' messages, to see whether it uses them


class Claim(Strict):
    """That `row` minus each of `against` is more than `above` points of `metric`."""

    says: str
    row: str
    against: Annotated[list[str], Field(min_length=1)]
    metric: str = "path@1"
    starts: Literal["given", "linked"] = "given"
    above: float = 0


class _Extras(Strict):
    row: About
    published: dict[str, float] = Field(default_factory=dict)


class _Claims(Strict):
    claim: list[Claim] = Field(default_factory=list)


@dataclass(frozen=True)
class Row:
    name: str
    about: About
    published: dict[str, float]
    values: dict[str, Any]  # a config file's

    @property
    def part(self) -> str:
        """The table of the settings of what this row trains."""
        return "talk" if self.about.walker_from else "walk"

    @property
    def metrics(self) -> list[str]:
        return list(REPLY_COLUMNS if self.about.walker_from else PATH_METRICS)

    @property
    def recipe(self) -> dict[str, Any]:
        """The settings of the model that this row trains, with their defaults filled in."""
        walk, talk = part_settings(training_settings(self.values))
        return (talk if self.about.walker_from else walk).model_dump(mode="json")


def read_experiments(folder: Path, cap_factor: float = 1) -> tuple[dict[str, Row], list[Claim]]:
    """Every file is checked, and the error names each bad one."""
    if not (files := sorted(file for file in folder.glob("*.toml") if file.name != CLAIMS)):
        raise WalktalkError(f"{folder} holds no experiment files; give --experiments the repository's experiments/")
    rows, claims, problems = {}, [], []
    for file in [*files, *folder.glob(CLAIMS)]:
        try:
            if file.name == CLAIMS:
                claims = checked(_Claims, read_toml(file), "the claims").claim
            else:
                rows[file.stem] = _row(file, cap_factor)
        except WalktalkError as error:
            problems.append(str(error) if str(file) in str(error) else f"{file}: {error}")
    if problems := problems or _misfits(folder, rows, claims):
        raise WalktalkError(" | ".join(problems))
    return dict(sorted(rows.items(), key=lambda item: item[1].about.place)), claims


def chosen(rows: dict[str, Row], patterns: Sequence[str]) -> list[str]:
    """The rows that any pattern names, or all of them."""
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in rows):
            raise WalktalkError(f"no row is named {pattern!r}; choose from {', '.join(rows)}")
    return [name for name in rows if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]


def _row(file: Path, cap_factor: float) -> Row:
    if not re.fullmatch(r"\w[\w-]*", file.stem):
        raise WalktalkError("a row's name may have letters, digits, - and _")
    values = read_toml(file)
    extras = checked(_Extras, {key: values.pop(key) for key in _Extras.model_fields if key in values}, "the file")
    about = extras.row
    checked(Settings, values, "the file")
    row = Row(file.stem, about, extras.published, values)
    talker_learns = isinstance(part_settings(training_settings(values))[1], Recipe)
    for wrong, problem in (
        ("seed" in values, "seeds go in [row], as a list"),
        (len(set(about.seeds)) < len(about.seeds), "a seed is listed twice"),
        (bool(about.walker_from) != (about.table == "replies"), 'walker_from and table = "replies" go together'),
        (about.walker_from and values.keys() & WALKING, f"with walker_from, leave out {', '.join(WALKING)}"),
        (about.walker_from and about.samples, "samples are of walkers, and do not go with walker_from"),
        (about.walker_from and about.shuffled, "shuffled is for walkers, and does not go with walker_from"),
        (not about.walker_from and talker_learns, "a row that trains a talker needs walker_from"),
        (about.table in ("sweep", "ablations") and not about.varies, f"a row of the {about.table} needs `varies`"),
        (about.table == "sweep" and "n_max" not in row.recipe, "a row of the sweep needs a walker that has n_max"),
        (row.published.keys() - {*row.metrics, "subgraph"}, f"[published] may have {', '.join(row.metrics)}"),
    ):
        if wrong:
            raise WalktalkError(problem)
    if talker_learns or not about.walker_from:
        values[row.part] = values.get(row.part, {}) | {"minutes": (row.recipe["minutes"] or A_DAY) * cap_factor}
    return row


def _misfits(folder: Path, rows: dict[str, Row], claims: list[Claim]) -> list[str]:
    """What the files say of each other that does not hold."""
    problems = []
    for row in rows.values():
        for key, part in (("walker_from", "walk"), ("varies", row.part)):
            name = getattr(row.about, key)
            if name and (name == row.name or name not in rows or rows[name].part != part):
                problems.append(f"{folder / row.name}.toml: {key} = {name!r} is not another row of a {part}er")
        if row.about.table == "sweep" and (base := rows.get(row.about.varies or "")) and "n_max" not in base.recipe:
            problems.append(f"{folder / row.name}.toml: {base.name} has no n_max to vary")
    for claim in claims:
        for name in (claim.row, *claim.against):
            if name not in rows:
                problems.append(f"{folder / CLAIMS}: no row is named {name!r}")
            elif claim.metric not in set(rows[name].metrics) - {"dist1"}:
                problems.append(f"{folder / CLAIMS}: {name} has no interval of {claim.metric!r}")
    return problems
