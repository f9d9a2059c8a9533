"""The report's tables of results. Each is a section, or nothing while none of its rows is finished."""

from collections.abc import Iterator, Sequence
from statistics import mean

from walktalk.research.experiments.findings import Finding, Findings, verdict
from walktalk.research.experiments.results import SCORED, STARTS, Split, Starts
from walktalk.research.experiments.rows import Claim
from walktalk.research.experiments.writing import published, section, signed, table, with_interval, with_margin
from walktalk.training.evaluation.paths import CUTOFFS

PAPER = "*published, other data*"
NAMES = {
    "mrr": "MRR", "bleu3": "BLEU-3", "dist1": "Dist-1", "f1": "entity F1", "new_f1": "new-entity F1",
    "precision": "entity precision", "recall": "entity recall",
}  # fmt: skip


def of_table(findings: Findings, name: str) -> list[Finding]:
    return [one for one in findings.values() if one.row.about.table == name]


def paths(findings: Findings) -> Iterator[str]:
    if not (walkers := of_table(findings, "paths")):
        return

    def scores(metrics: Sequence[str], starts: Starts) -> str:
        beside = starts == "given"
        rows = (
            [one.label, *(with_margin(one.score(metric, starts)) for metric in metrics)]
            + [published(map(one.row.published.get, metrics))] * beside
            for one in walkers
        )
        return table(["walker", *metrics] + [PAPER] * beside, rows)

    yield section(
        "Paths, with given starts",
        "AttnIO's table 1. The walker is handed the labelled start. The last column has that paper's figures, in the "
        "order of the others; it copies those of its first four baselines from Moon and others (2019).",
        *(scores([f"{kind}@{k}" for k in CUTOFFS], "given") for kind in ("path", "tgt")),
    )
    yield section(
        "Paths, with linked starts",
        "The walker has the text alone, as in real use.",
        scores(["path@1", "path@5", "path@25", "tgt@1", "tgt@5", "tgt@25"], "linked"),
    )
    seen = walkers[0].results[0].splits["test"].columns["seen"]
    columns = [(starts, kept) for starts in STARTS for kept in (True, False)]
    yield section(
        "Seen and unseen paths",
        f"path@1 of the {sum(seen):,} turns whose labelled path is also a label in training, and of the other "
        f"{len(seen) - sum(seen):,}.",
        table(
            ["walker", *(f"{starts}, {'seen' if kept else 'unseen'}" for starts, kept in columns)],
            ([one.label, *(with_margin(one.score("path@1", s, seen=kept)) for s, kept in columns)] for one in walkers),
        ),
    )
    rows = [
        [
            one.label,
            *(with_margin(one.score("relation@1", starts)) for starts in STARTS),
            published([one.row.published.get("relation@1")]),
        ]
        for one in walkers
    ]
    yield section(
        "Relation accuracy",
        "AttnIO's table 3: how often the best path has the label's relations.",
        table(["walker", *STARTS, PAPER], rows),
    )


def shuffled(findings: Findings) -> str:
    metrics = ["path@1", "path@5", "relation@1", "mrr"]
    rows = [
        [one.label, *(with_interval(one.score(m, "shuffled") - one.score(m), bold=True) for m in metrics)]
        for one in findings.values()
        if one.row.about.shuffled
    ]
    return section(
        "Shuffled contexts",
        "What a walker loses when it keeps the given start and is handed another dialogue's messages; bold where the "
        "interval leaves out zero. One that ignores its context loses nothing.",
        table(["walker", *(NAMES.get(metric, metric) for metric in metrics)], rows),
    )


def replies(findings: Findings) -> str:
    talkers, metrics = of_table(findings, "replies"), ["bleu3", "dist1", "precision", "recall", "f1", "new_f1"]

    def cell(one: Finding, metric: str) -> str:
        if metric == "dist1":
            return f"{mean(result.splits['test'].dist1 or 0 for result in one.results):.1f}"
        return with_margin(one.score(metric))

    rows = [
        [one.label, *(cell(one, metric) for metric in metrics), published(map(one.row.published.get, metrics[:4]))]
        for one in talkers
    ]
    unchecked = [f"`{one.row.name}`" for one in talkers if not one.row.values.get("check", True)]
    walkers = dict.fromkeys(f"`{one.row.about.walker_from}`" for one in talkers)
    return section(
        "Replies",
        f"MOCHA's table 1, with linked starts and the walker of {' or '.join(walkers)}. Entities are those that the "
        "linker finds in a reply and in the human's. Dist-1 has no interval, since resampling repeats words. The last "
        "column has that paper's first four figures, on a corpus of its own: BLEU-3 as printed, whose scale it does "
        "not state, and the others times 100."
        + f" The grounding check is off for {', '.join(unchecked)}."
        * bool(unchecked),
        table(["talker", *map(NAMES.__getitem__, metrics), PAPER], rows),
    )


def claims(findings: Findings, claimed: Sequence[Claim]) -> str:
    rows = []
    for claim in claimed:
        if not (one := findings.get(claim.row)):
            continue
        for at, other in enumerate(findings[name] for name in claim.against if name in findings):
            difference = one.minus(other, claim.metric, claim.starts)
            first, second = (side.row.published.get(claim.metric) for side in (one, other))
            linked = ", linked" * (claim.starts == "linked")
            rows.append(
                [
                    "" if at else claim.says.replace("|", r"\|"),
                    f"{one.label} − {other.label}",
                    f"{NAMES.get(claim.metric, claim.metric)}{linked} > {claim.above:g}".replace("> -", "> −"),
                    with_interval(difference),
                    verdict(difference, claim.above),
                    "" if first is None or second is None else f"*{signed(first - second)}*",
                ]
            )
    return section(
        "The papers' claims",
        "Each is read as a bound on a paired difference, with given starts unless it says otherwise. It **held** if "
        "the whole interval is above the bound, is **reversed** if the whole is below, and is otherwise **not "
        "settled**. The bounds other than zero are this project's reading of the papers' words.",
        table(["claim", "difference", "needs", "measured", "verdict", PAPER], rows),
    )


def ablations(findings: Findings) -> str:
    tables = []
    for name, base in findings.items():
        variants = [one for one in findings.values() if one.row.about.varies == name and one.row.about.table != "sweep"]
        tables += [_differences(base, variants, split) for split in SCORED if variants]
    return section(
        "Ablations",
        "Each row minus the first of its table, paired; bold where the interval leaves out zero. Decide on `valid`. "
        "MRR is the mean reciprocal rank of the labelled path in the best 25, and is steadier than path@1. A "
        "difference within the spread of the first row's seeds may be the seed's.",
        *tables,
    )


def _differences(base: Finding, variants: list[Finding], split: Split) -> str:
    columns: list[tuple[str, Starts]] = [(metric, starts) for starts in STARTS for metric in ("path@1", "mrr")]
    header = [f"{starts} {NAMES.get(metric, metric)}" for metric, starts in columns]
    if base.row.part == "talk":
        columns = [(metric, "linked") for metric in ("bleu3", "f1", "new_f1")]
        header = [NAMES[metric] for metric, _ in columns]
    rows = [[base.label, *(with_margin(base.score(*column, split)) for column in columns)]]
    if len(base.results) > 1:
        seeds = [[Finding(base.row, [one]).score(*column, split).value for one in base.results] for column in columns]
        rows.append(["its seeds", *(f"{min(values):.1f} to {max(values):.1f}" for values in seeds)])
    rows += [
        [one.label, *(with_interval(one.minus(base, *column, split), bold=True) for column in columns)]
        for one in variants
    ]
    return table([f"on `{split}`", *header], rows)


def training(findings: Findings) -> str:
    rows = [
        [
            one.label,
            ", ".join(str(run.epoch) for run in runs),
            ", ".join(str(run.best_epoch) for run in runs),
            ", ".join(f"{run.seconds / 60:.1f}" for run in runs),
            ", ".join(dict.fromkeys(str(result.threads) for result in one.results)),
        ]
        for one in findings.values()
        if (runs := [result.training for result in one.results if result.training])
    ]
    return section(
        "Training",
        "Minutes are those of the epochs and their validation, without reading and encoding. A capped row's last "
        "epoch may be part of one, and it might have scored higher with more time.",
        table(["row", "epochs", "best epoch", "minutes", "threads"], rows),
    )
