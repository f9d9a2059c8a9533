import math

import torch
from torch.testing import assert_close

from walktalk.training.nn.segment import segment_log_softmax, segment_logsumexp, segment_softmax, segment_sum

INDEX = torch.tensor([0, 2, 0])
LOGS = torch.tensor([1.0, 5.0, 3.0]).log()


def test_sum_keeps_columns_apart():
    assert segment_sum(torch.tensor([[1, 2], [3, 4], [5, 6]]), INDEX, 3).tolist() == [[6, 8], [0, 0], [3, 4]]


def test_logsumexp_of_an_empty_group_is_minus_infinity():
    assert_close(segment_logsumexp(LOGS, INDEX, 3), torch.tensor([math.log(4), -math.inf, math.log(5)]))


def test_softmax_normalises_each_group_and_column():
    values = torch.stack([LOGS, torch.zeros(3)], dim=1)
    assert_close(segment_softmax(values, INDEX, 3), torch.tensor([[0.25, 0.5], [1, 1], [0.75, 0.5]]))


def test_extreme_values_do_not_overflow():
    assert segment_softmax(torch.tensor([1e4, -1e4, -math.inf]), INDEX, 3).tolist() == [1, 1, 0]


def test_the_gradient_is_one_hot_minus_the_softmax():
    values = LOGS.clone().requires_grad_()
    segment_log_softmax(values, INDEX, 3)[0].backward()
    assert_close(values.grad, torch.tensor([0.75, 0, -0.75]))


def test_no_rows():
    assert segment_softmax(torch.zeros(0), INDEX[:0], 2).shape == (0,)
