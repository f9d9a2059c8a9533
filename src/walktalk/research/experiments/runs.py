"""A run is one row with one seed. Where it keeps its files, and whether it is finished."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from walktalk.errors import WalktalkError
from walktalk.research.experiments.data import Corpus, Files, digest_of
from walktalk.research.experiments.results import Result
from walktalk.research.experiments.rows import WALKING, Row
from walktalk.store.folder import read_manifest
from walktalk.training.pipeline import training_settings

MARK = "# Written by walktalk reproduce. The samples quote the data, and the models are trained on it.\n*\n"


class Run(BaseModel):
    row: str
    name: str
    digest: str  # of the data and of every setting that bears on the result
    values: dict[str, Any]  # a config file's
    files: Files
    out: Path
    cases: bool
    shuffled: bool
    donor: "Run | None"  # whose walker it takes

    @property
    def folder(self) -> Path:
        """Its model, or its checkpoints so far, and a stamp that says what they are of."""
        return self.out / "models" / self.name

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def log(self) -> Path:
        return self.out / "logs" / f"{self.name}.log"

    @property
    def file(self) -> Path:
        return self.out / "results" / f"{self.name}.json"

    def picture(self, case: int) -> Path:
        return self.out / "figures" / f"{self.row}-case-{case}.png"

    def result(self) -> Result | None:
        try:
            result = Result.model_validate_json(self.file.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        lacks_a_score = self.shuffled and "shuffled path" not in result.splits["test"].columns
        return result if result.digest == self.digest and not lacks_a_score else None

    def stamp(self) -> Path:
        """A donor that was trained again is another walker, if a time cap stopped it elsewhere."""
        walker = read_manifest(self.donor.model).model_dump_json() if self.donor else ""
        return self.folder / digest_of(self.digest.encode(), walker.encode())

    def has_model(self) -> bool:
        try:
            read_manifest(self.model)
            return self.stamp().exists()
        except WalktalkError:
            return False


def claim_folder(out: Path) -> None:
    """Make `out` ready, unless it holds someone else's files."""
    mark = out / ".gitignore"
    if not (mark.is_file() and mark.read_bytes() == MARK.encode()):
        if out.exists() and (not out.is_dir() or any(f != mark or f.stat().st_size for f in out.iterdir())):
            raise WalktalkError(f"{out} holds files that are not from walktalk reproduce; choose another --out")
        out.mkdir(parents=True, exist_ok=True)
        mark.write_bytes(MARK.encode())
    for name in ("models", "logs", "results", "figures"):
        (out / name).mkdir(exist_ok=True)


def runs_of(rows: dict[str, Row], corpus: Corpus, out: Path, options: dict[str, Any]) -> list[Run]:
    """`options` are settings that bear on no result, such as the cache."""

    def run(row: Row, seed: int) -> Run:
        giver = rows.get(row.about.walker_from or "")
        donor = run(giver, seed if seed in giver.about.seeds else giver.about.seeds[0]) if giver else None
        values = row.values | {"seed": seed} | options
        idle = set(WALKING) if donor else {"talker", "talk", "confidence", "check"}
        settings = training_settings(values).model_dump(mode="json", exclude=idle) | {row.part: row.recipe}
        inputs = json.dumps([settings, corpus.digest, donor and donor.digest], sort_keys=True)
        return Run(
            row=row.name,
            name=f"{row.name}.{seed}",
            digest=digest_of(inputs.encode()),
            values=values,
            files=corpus.files,
            out=out,
            cases=row.about.cases and seed == row.about.seeds[0],
            shuffled=row.about.shuffled,
            donor=donor,
        )

    return [run(row, seed) for row in rows.values() for seed in row.about.seeds]
