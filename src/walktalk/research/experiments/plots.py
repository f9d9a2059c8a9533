"""AttnIO's figures 4 and 5."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from walktalk.errors import needing
from walktalk.graph.arrays import Ints
from walktalk.training.evaluation.bootstrap import Estimate

with needing("plot"):
    from matplotlib.figure import Figure

BLUE, RED = "#2f6db3", "#c8553d"


def plot_degrees(degrees: Ints, file: Path) -> None:
    figure = Figure((5.5, 3.6), 130, layout="constrained")
    axes = figure.subplots()
    axes.loglog(*np.unique(degrees[degrees > 0], return_counts=True), "o", color=BLUE, markersize=3, alpha=0.7)
    axes.set(xlabel="out-degree", ylabel="entities", title=f"Degrees of {len(degrees):,} entities")
    _save(figure, file)


def plot_sweep(
    limits: Sequence[int], scores: Sequence[Estimate], sizes: Sequence[float], capped: Sequence[bool], file: Path
) -> None:
    figure = Figure((8, 3.4), 130, layout="constrained")
    left, right = figure.subplots(1, 2)
    places = np.arange(len(limits))
    left.vlines(places, *np.transpose([score.interval for score in scores]), color=BLUE)
    left.plot(places, [score.value for score in scores], "o", color=BLUE)
    for place, score in zip(places, scores, strict=True):
        left.annotate(f"{score.value:.1f}", (place, score.value), (6, 0), textcoords="offset points", va="center")
    left.set(title="path@1, given starts, with its 95% interval", xlim=(-0.5, len(limits) - 0.3))
    left.set_xticks(places, [f"{limit:,}" + "\n(capped)" * cut for limit, cut in zip(limits, capped, strict=True)])
    right.bar_label(right.bar(places, sizes, 0.6, color=RED), fmt="%.1f")
    right.set(title="size of the sampled subgraph", ylim=(0, 110))
    right.set_xticks(places, [f"{limit:,}" for limit in limits])
    for axes in (left, right):
        axes.set(xlabel="N_max", ylabel="percent")
    _save(figure, file)


def _save(figure: Figure, file: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.title.set_fontsize(10)
    figure.savefig(file)
