import math

import pytest

from walktalk.training.evaluation.bootstrap import Estimate, bootstrap, percent


def recall(hits, dialogues=None, counted=None):
    counts = {"hits": hits, "turns": counted or [1] * len(hits)}
    return bootstrap(dialogues or range(len(hits)), counts, lambda sums: percent(sums["hits"], sums["turns"]))


def test_a_fair_coin_gets_the_textbook_interval():
    found = recall([0, 1] * 200)  # one standard error is √(½·½/400) = 2.5 points
    assert found.value == 50
    assert found.interval == pytest.approx((50 - 1.96 * 2.5, 50 + 1.96 * 2.5), abs=0.4)
    assert recall([0, 1] * 200).interval == found.interval


def test_turns_that_repeat_within_a_dialogue_add_no_certainty():
    repeated = recall([0, 0, 0, 0, 1, 1, 1, 1] * 50, [turn // 4 for turn in range(400)])
    assert repeated.interval == recall([0, 1] * 50).interval == pytest.approx((40, 60), abs=1)


def test_a_metric_is_of_summed_counts_and_not_a_mean_of_dialogues():
    found = recall([1, 0, 0, 0], [0, 1, 1, 1])
    assert found.value == 25
    assert set(found.draws) == {0, 25, 100}  # the second twice, one of each, the first twice


def test_a_difference_is_paired():
    worse, better = recall([0, 0, 1, 1] * 25, [t // 4 for t in range(100)]), [1, 0, 1, 1] * 25
    assert (recall(better, [t // 4 for t in range(100)]) - worse).interval == (25, 25)
    one, other = recall([1] * 10 + [0, 1] * 45), recall([0] * 10 + [0, 1] * 45)
    assert other.interval[1] > one.interval[0]  # the intervals overlap, yet the gain is sure: 10 ± 1.96·3
    assert (one - other).interval == pytest.approx((4.5, 16), abs=1)


def test_the_interval_of_seeds_is_that_of_their_mean():
    mean = Estimate.mean([recall([0, 1] * 20), recall([1, 0] * 20)])
    assert (mean.value, mean.interval) == (50, (50, 50))


def test_resamples_with_no_case_are_passed_over():
    assert recall([1, 0], counted=[1, 0]).interval == (100, 100)
    nothing = recall([0, 0], counted=[0, 0])
    assert all(map(math.isnan, (nothing.value, *nothing.interval)))
