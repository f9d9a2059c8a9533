import pytest
import torch

from walktalk import WalktalkError
from walktalk.nn.learner import Learner
from walktalk.settings import Recipe
from walktalk.training.loop import fit


class Point(Learner):
    """A number that moves towards its examples."""

    def __init__(self):
        super().__init__()
        self.x = torch.nn.Parameter(torch.zeros(()))

    def forward(self, batch):
        return (self.x - torch.tensor(batch)).square().mean()


def test_it_stops_early_and_keeps_the_best_epoch(tmp_path):
    point = Point()
    recipe = Recipe(epochs=50, learning_rate=0.01, patience=2, batch_size=1)
    progress = fit(point, [100.0] * 100, [3.0], recipe, 0, tmp_path / "point.safetensors")  # moves 1 an epoch
    assert (progress.best_epoch, progress.epoch) == (3, 5)
    assert point.x.item() == pytest.approx(3, abs=0.1)


def test_a_plateau_lowers_the_learning_rate(tmp_path):
    recipe = Recipe(epochs=3, learning_rate=0.01, plateau=0.1)
    assert fit(Point(), [9.0], [-1.0], recipe, 0, tmp_path / "p.safetensors").learning_rate == pytest.approx(0.001)


def test_a_diverged_loss_and_a_damaged_checkpoint_are_named(tmp_path):
    with pytest.raises(WalktalkError, match="diverged"):
        fit(Point(), [float("inf")], [], Recipe(), 0, tmp_path / "p.safetensors")
    (tmp_path / "p.safetensors").write_bytes(b"junk")
    with pytest.raises(WalktalkError, match="is damaged"):
        fit(Point(), [1.0], [], Recipe(), 0, tmp_path / "p.safetensors")
