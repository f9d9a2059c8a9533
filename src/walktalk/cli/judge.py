"""The commands for side-by-side judging."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from walktalk.cli.options import Answering, Configuring, Json, Mending, Reading, with_groups
from walktalk.cli.source import Source, load
from walktalk.cli.terminal import print_json, print_tree, safe
from walktalk.errors import WalktalkError

LABELLED = "the labelled path"
app = typer.Typer(no_args_is_help=True, help="Have people compare two systems' paths, blind.")


@dataclass(frozen=True)
class Walking(Reading, Mending, Configuring):
    """The options of a SOURCE that bear on its paths."""


@app.command()
@with_groups
def export(
    source: Source,
    dialogues: Annotated[Path, Option(help="Labelled dialogues.")],
    out: Annotated[Path, Option(help="The xlsx sheet to write, for the judges.")],
    options: Walking,
    other: Annotated[
        Path | None, Argument(help="A second SOURCE; by default, the labelled path.", metavar="OTHER")
    ] = None,
    key: Annotated[Path | None, Option(help="The key to write; by default NAME.key.json, beside NAME.xlsx.")] = None,
    pairs: Annotated[int, Option("--pairs", "-n", min=1, max=100_000, help="How many pairs to judge.")] = 100,
    seed: Annotated[int, Option(min=0, help="The same seed draws the same turns.")] = 0,
    linked: Annotated[bool, Option("--linked", help="Walk from the text alone, not the labelled starts.")] = False,
    force: Annotated[bool, Option("--force", help="Replace the sheet and the key if they exist.")] = False,
) -> None:
    """Write a blinded, shuffled sheet of pairs of paths, and its key."""
    from walktalk.read.dialogue import read_dialogues
    from walktalk.research.judging.sheet import workbook

    sources = [source, other] if other else [source]
    key = _key_for(out, key, [dialogues, *sources], force)
    read = read_dialogues(dialogues)
    first, *second = (load(one, _own(Answering(**vars(options)), one, sources)).model for one in sources)

    from walktalk.research.judging.key import Key
    from walktalk.research.judging.pairs import blind, draw

    drawn, settled = draw(read, first, second[0] if second else None, pairs, seed, linked)
    letters, rows, shown = blind(drawn, str(seed))
    secret = Key(
        kind="walktalk judging key 1",
        export=letters,
        systems=(safe(source), safe(other or LABELLED)),
        dialogues=safe(dialogues),
        seed=seed,
        starts="linked" if linked else "given",
        rows=shown,
        settled=settled,
    )
    for file, content in {key: secret.model_dump_json(indent=1).encode(), out: workbook(rows)}.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    print_tree(
        {"sheet": out, "key (keep it from the judges)": key, "pairs": len(rows), "identical or missing": len(settled)}
    )


@app.command()
def score(
    key: Annotated[Path, Argument(help="The key that `export` wrote.", metavar="KEY")],
    sheets: Annotated[list[Path], Argument(help="Each judge's sheet, as xlsx or CSV.", metavar="SHEET...")],
    json: Json = False,
) -> None:
    """Give win, tie and loss from filled-in sheets, and the judges' agreement."""
    from walktalk.research.judging.key import Key
    from walktalk.research.judging.tally import tally
    from walktalk.research.judging.verdicts import read_sheets

    secret = Key.read(key)
    (print_json if json else _print_scores)(tally(secret, read_sheets(sheets, secret)))


def _key_for(out: Path, key: Path | None, inputs: list[Path], force: bool) -> Path:
    """Where the key goes, once both files are known to destroy nothing."""
    if out.suffix.lower() != ".xlsx":
        raise WalktalkError(f"--out must end in .xlsx, and {out} does not")
    key = key or out.with_suffix(".key.json")
    for file, others in ((out, inputs), (key, [*inputs, out])):
        if file.is_dir() or file.resolve() in map(Path.resolve, others):
            raise WalktalkError(f"{file} is a folder, or has another use in this command; choose another name")
        if file.exists() and not force:
            raise WalktalkError(f"{file} exists, and is left as it is; choose another name, or add --force")
    return key


def _own(options: Answering, source: Path, sources: list[Path]) -> Answering:
    """Between a model and a graph file, the options that read a graph are for the file."""
    from walktalk.store.folder import MANIFEST

    models = [one for one in sources if (one / MANIFEST).exists()]
    return replace(options, encoder=None, **vars(Reading())) if source in models and models != sources else options


def _print_scores(scores: dict[str, Any]) -> None:
    first, second = map(safe, scores["systems"])
    print(f"{first} against {second}, in percent with 95% intervals\n")
    print(f"{'':12}{'judged pairs':>24}{'all turns':>24}")
    for name in scores["judged"]:
        cells = ("{percent:.1f} ({low:.1f} to {high:.1f})".format(**scores[c][name]) for c in ("judged", "all_turns"))
        print(f"{'win - loss' if name == 'margin' else name:12}" + "".join(f"{cell:>24}" for cell in cells))
    print()
    agreed, missing = scores["agreement"], zip(scores["systems"], scores["no_path"], strict=True)
    alpha = agreed and ("undefined" if agreed["alpha"] is None else f"{agreed['alpha']:.2f}")
    print_tree(
        {
            "pairs judged": f"{scores['pairs_judged']} of {scores['pairs']}",
            "identical paths": scores["identical"],
            "no path": {system: count for system, count in missing if count},
            "agreement": f"{agreed['percent']}% on {agreed['pairs']} pairs; Krippendorff's alpha {alpha}"
            if agreed
            else "no pair has two verdicts",
            "judges": {
                name: ", ".join(f"{count} {result}" for result, count in counts.items())
                for name, counts in scores["judges"].items()
            },
        }
    )
