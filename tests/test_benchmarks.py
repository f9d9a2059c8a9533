"""The baseline that speed is measured against must be the same model."""

from pathlib import Path

import numpy as np
import pytest
import torch

from walktalk.research.walkers.paper.walker import PaperAttnIO, PaperSettings
from walktalk.text.encoder import Encoder


def test_the_baseline_ranks_as_attnio_paper_does(graph, tiny_albert, monkeypatch, parts):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent / "benchmarks")
    from baseline import Baseline

    torch.manual_seed(0)
    walker, baseline, context = PaperAttnIO(*parts, PaperSettings()), Baseline(graph, context=32), torch.randn(32)
    walker._build(Encoder.fetch(str(tiny_albert)))
    walker.load_state_dict(baseline.state_dict())
    for start in range(0, graph.size, 20):
        ours, theirs = walker._walk(context.numpy(), np.array([start]), 5).routes, baseline.walk(start, context, 5)
        assert dict(theirs) == pytest.approx(dict(ours), rel=1e-3)
