"""The tables, from results that can be checked on paper."""

import pytest

from walktalk.research.experiments import tables
from walktalk.research.experiments.findings import Finding
from walktalk.research.experiments.results import Result, Scored
from walktalk.research.experiments.rows import About, Claim, Row
from walktalk.training.evaluation.replies import COUNTS


def finding(name, *seeds, varies=None, published=None):
    """Each seed is the labelled path's rank in each turn. Every other turn is seen, and each is its own dialogue."""
    results = []
    for ranks in seeds:
        columns = {f"{starts} {kind}": ranks for starts in ("given", "linked") for kind in ("path", "tgt", "relation")}
        scored = Scored(dialogues=range(len(ranks)), columns=columns | {"seen": [1, 0] * (len(ranks) // 2)})
        missed = Scored(dialogues=scored.dialogues, columns={key: [0] * len(ranks) for key in scored.columns})
        results.append(Result(digest="", threads=1, training=None, splits={"test": scored, "valid": missed}))
    return Finding(Row(name, About(title=name, table="paths", varies=varies), published or {}, {}), results)


def test_ranks_give_recall_reciprocal_rank_and_the_seen_share():
    one = finding("a", [1, 4, 0, 26])
    assert [one.score(metric).value for metric in ("path@1", "path@3", "path@5", "path@25")] == [25, 25, 50, 50]
    assert one.score("mrr").value == 100 * (1 + 1 / 4) / 4
    assert [one.score("path@1", seen=seen).value for seen in (True, False)] == [50, 0]


def test_replies_are_scored_from_summed_counts():
    columns = dict.fromkeys(COUNTS, (0, 0)) | {"right": [1, 0], "said": [1, 3], "wanted": [1, 1]}
    columns |= {"matched1": [4, 0], "matched2": [3, 0], "matched3": [2, 0], "length": [4, 1], "human_length": [4, 1]}
    columns |= {"grams1": [4, 1], "grams2": [3, 1], "grams3": [2, 1]}
    result = Result(digest="", threads=1, training=None, splits={"test": Scored(dialogues=[0, 1], columns=columns)})
    one = Finding(Row("a", About(title="a", table="replies", walker_from="b"), {}, {}), [result])
    assert [one.score(metric).value for metric in ("precision", "recall", "f1")] == pytest.approx([25, 50, 100 / 3])
    assert one.score("bleu3").value == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3) ** (1 / 3))
    assert one.score("bleu3").interval == pytest.approx((0, 100))
    assert "| 33.3 ±50.0 | – |" in tables.replies({"a": one})


@pytest.mark.parametrize(
    ("row", "against", "above", "verdict"),
    [
        ("good", "poor", 0, "held"),
        ("poor", "good", 0, "reversed"),
        ("good", "alike", 0, "not settled"),
        ("good", "good", 0, "not settled"),
        ("alike", "good", -10, "held"),
        ("poor", "good", -10, "reversed"),
    ],
)
def test_a_claim_is_judged_by_its_interval(row, against, above, verdict):
    ranks = {"good": [1] * 60 + [0] * 40, "alike": [1] * 59 + [0] * 41, "poor": [1] * 30 + [0] * 70}
    findings = {name: finding(name, seed) for name, seed in ranks.items()}
    page = tables.claims(findings, [Claim(says="So", row=row, against=["unrun", against], above=above)])
    assert page.splitlines()[-1].startswith(f"| So | {row} − {against} |")
    assert f"| {verdict} |" in page.splitlines()[-1]


def test_an_ablation_is_set_against_the_mean_of_the_seeds_on_each_split():
    findings = {"a": finding("a", [1] * 4, [2] * 4), "b": finding("b", [0] * 4, varies="a")}
    valid, test = (block.splitlines() for block in tables.ablations(findings).split("\n\n")[-2:])
    assert valid[-1].startswith("| b | 0.0 (0.0, 0.0) |")
    assert [line.split(" | ")[:3] for line in test[2:]] == [
        ["| a (2 seeds)", "50.0 ±0.0", "75.0 ±0.0"],
        ["| its seeds", "0.0 to 100.0", "50.0 to 100.0"],
        ["| b", "**−50.0 (−50.0, −50.0)**", "**−75.0 (−75.0, −75.0)**"],
    ]


def test_shuffled_contexts_are_set_against_the_given_ones():
    row, [result] = Row("a", About(title="a", table="paths", shuffled=True), {}, {}), finding("a", [1] * 4).results
    result.splits["test"].columns |= {"shuffled path": [2] * 4, "shuffled relation": [1] * 4}
    page = tables.shuffled({"a": Finding(row, [result]), "b": finding("b", [1, 1])})
    assert [cell.split()[0] for cell in page.splitlines()[-1].split(" | ")[1:]] == ["**−100.0", "0.0", "0.0", "**−50.0"]


def test_published_figures_stand_apart():
    given = next(tables.paths({"a": finding("a", [1, 1], published={"path@1": 23.72, "path@25": 62.86})}))
    assert "| 100.0 ±0.0 | *23.72 / – / – / – / 62.86* |" in given
