"""One page of everything that is finished, with its plots."""

import textwrap
from pathlib import Path

from walktalk.research.experiments import analyses, tables
from walktalk.research.experiments.cases import CASES
from walktalk.research.experiments.data import Corpus
from walktalk.research.experiments.findings import Findings, findings_of
from walktalk.research.experiments.rows import Claim, Row
from walktalk.research.experiments.runs import Run
from walktalk.research.experiments.samples import samples
from walktalk.research.experiments.writing import plain, section
from walktalk.training.evaluation.bootstrap import RESAMPLES

RELEASED_FACTS = 1_190_658 // 2


def write_report(corpus: Corpus, rows: dict[str, Row], claims: list[Claim], runs: list[Run], out: Path) -> Path:
    findings, figures = findings_of(rows, runs), out / "figures"
    sections = [
        _opening(corpus),
        _missing(runs, findings),
        *tables.paths(findings),
        tables.shuffled(findings),
        tables.replies(findings),
        tables.claims(findings, claims),
        tables.ablations(findings),
        analyses.sweep(corpus, findings, figures),
        _cases(runs, findings),
        analyses.statistics(corpus, figures),
        tables.training(findings),
    ]
    (out / "samples.md").unlink(missing_ok=True)
    if page := samples(corpus, findings):
        (out / "samples.md").write_text(page, "utf-8")
        sections.append(section("Sample paths", "", "They quote the data, so they have [their own page](samples.md)."))
    (out / "report.md").write_text("\n\n".join(filter(None, sections)) + "\n", "utf-8")
    return out / "report.md"


def _opening(corpus: Corpus) -> str:
    train, valid, test = (f"{part.dialogues:,}" for part in corpus.parts.values())
    graph = corpus.graph.summary()
    share = graph["facts"] / RELEASED_FACTS
    smaller = f", which is {share:.0%} as many as OpenDialKG's release has" if share < 0.95 else ""
    paragraphs = (
        f"The data has {train}, {valid} and {test} dialogues in `train`, `valid` and `test`, and a graph of "
        f"{graph['entities']:,} entities and {graph['facts']:,} facts{smaller}. Figures are in "
        f"percent, on the {len(corpus.parts['test'].turns):,} turns of `test` that have a labelled path, and from one "
        "seed unless a row says more.",
        f"Intervals are 95% ones, from {RESAMPLES:,} resamples of whole dialogues, and ± is half of one's width. For "
        "several seeds they are of the mean. They show the chance in the choice of dialogues, and not in the seed.",
        "*Figures in italics are the papers' own, and cannot be set against those beside them.* AttnIO's are on the "
        "whole of OpenDialKG, in a split that is not public; a smaller graph has fewer wrong paths to choose from. "
        "MOCHA's are on another corpus. Compare the rows with each other.",
    )
    return "\n\n".join(["# Reproducing AttnIO and MOCHA", *(textwrap.fill(text, 120) for text in paragraphs)])


def _missing(runs: list[Run], findings: Findings) -> str:
    """A row by its name, or by its runs' if some of its seeds are finished."""
    names = [f"`{run.name if run.row in findings else run.row}`" for run in runs if not run.result()]
    listed = textwrap.fill(", ".join(dict.fromkeys(names)), 120, break_on_hyphens=False)
    return section("Not run", "These are left out below, with the claims that need them.", listed)


def _cases(runs: list[Run], findings: Findings) -> str:
    blocks = []
    for run in runs:
        if run.cases and run.row in findings and (result := run.result()):
            for at, (case, problem) in enumerate(zip(CASES, result.cases, strict=False), 1):
                caption, picture = f"{case.title}, by {findings[run.row].row.about.title}", run.picture(at)
                problem = problem or ("" if picture.exists() else "its file was deleted")
                shown = f"{caption}:\n\n![{case.question}](figures/{picture.name})"
                blocks.append(f"{caption}, has no picture: {plain(problem)}." if problem else shown)
    return section(
        "Case studies", "The attention at the start and after each hop, for AttnIO's two questions.", *blocks
    )
