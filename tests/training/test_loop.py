from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file, save_file

from walktalk import WalktalkError
from walktalk.settings import Recipe
from walktalk.training import loop
from walktalk.training.loop import fit
from walktalk.training.nn.learner import Learner
from walktalk.training.processes import ProcessGroup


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


@pytest.mark.parametrize(
    ("asked", "able", "kind"), [(True, True, "bfloat16"), (True, False, "float32"), (False, True, "float32")]
)
def test_a_cpu_trains_in_bfloat16_only_if_asked_and_able(asked, able, kind, tmp_path, monkeypatch):
    monkeypatch.setattr("walktalk.training.nn.device.get_host_cpu_features", lambda: {"avx512bf16": able})
    point, products = Point(), set()
    point.register_forward_hook(lambda *_: products.add((point.training, (torch.eye(2) @ torch.eye(2)).dtype)))
    fit(point, [1.0], [1.0], Recipe(epochs=1, bfloat16=asked), 0, tmp_path / "p.safetensors")
    assert products == {(True, getattr(torch, kind)), (False, torch.float32)}
    assert point.x.dtype == torch.float32


class Slow(Point):
    """Each step takes a second of the clock that the loop is given."""

    steps = 0

    def forward(self, batch):
        self.steps += self.training
        return super().forward(batch)


@pytest.fixture
def timed(tmp_path, monkeypatch):
    """Train in epochs of a minute that move the point by 0.6, and say how many steps that took."""

    def run(valid=100.0, **recipe):
        point = Slow()
        monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: point.steps))
        recipe = Recipe(batch_size=1, learning_rate=0.01, **recipe)
        return point, fit(point, [100.0] * 60, [valid], recipe, 0, tmp_path / "p.safetensors")

    return run


@pytest.mark.parametrize(("valid", "best", "x"), [(100.0, 2, 0.9), (0.5, 1, 0.6)])
def test_a_time_cap_ends_an_epoch_which_is_then_validated(timed, valid, best, x):
    point, progress = timed(valid, minutes=1.5)
    assert (point.steps, progress.seconds, progress.epoch, progress.best_epoch) == (90, 90, 2, best)
    assert progress.capped
    assert point.x.item() == pytest.approx(x, abs=0.01)


def test_a_time_cap_counts_across_resumes(timed):
    runs = [timed(epochs=1, minutes=2.5), timed(minutes=2.5), timed(minutes=2.5), timed(epochs=4)]
    assert [(point.steps, done.capped) for point, done in runs] == [(60, False), (90, True), (0, True), (60, False)]


@pytest.mark.parametrize(("epochs", "minutes", "capped"), [(2, 2, False), (3, 2, True), (2, 1.9, True), (2, 9, False)])
def test_a_cap_is_met_only_if_it_took_something_away(timed, epochs, minutes, capped):
    assert timed(epochs=epochs, minutes=minutes)[1].capped == capped


def test_a_checkpoint_that_holds_no_time_resumes(timed, tmp_path):
    timed(epochs=1)
    released = '{"epoch": 1, "learning_rate": 0.01, "best_epoch": 1, "best_score": -1e9}'
    save_file(load_file(tmp_path / "p.safetensors"), tmp_path / "old", {"progress": released})
    (tmp_path / "old").replace(tmp_path / "p.safetensors")
    point, progress = timed(epochs=2)
    assert (point.steps, progress.epoch) == (60, 2)


def test_the_leaders_clock_stops_every_process(tmp_path):
    class Follower(ProcessGroup):
        def broadcast(self, value):
            return {bool: True, float: 60.0}.get(type(value), value)

    point = Slow()
    progress = fit(point, [1.0] * 60, [], Recipe(minutes=1, batch_size=1), 0, tmp_path / "p.safetensors", Follower())
    assert (point.steps, progress.epoch, progress.capped) == (1, 1, True)
