import torch

from walktalk.training.nn.choice import entity_log_probs


def test_meta_paths_that_end_in_one_type_add_up():
    # α = (1/4, 1/4, 1/2) once the fourth meta-path, which nothing ends, is left out; β = (1/4, 3/4) and (1).
    ends_in = torch.tensor([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]).bool()
    paths, entities = torch.tensor([1.0, 1, 2, 9]).log(), torch.tensor([1.0, 3, 5, 9]).log()
    probs = entity_log_probs(paths, entities, ends_in).exp()
    torch.testing.assert_close(probs, torch.tensor([1 / 8, 3 / 8, 1 / 2, 0]))
    assert probs[3] == 0


def test_the_mask_is_broadcast_over_steps():
    ends_in = torch.tensor([[[1, 0, 1], [0, 1, 0]], [[0, 0, 0], [1, 1, 0]]]).bool()[:, None]
    probs = entity_log_probs(torch.randn(2, 5, 2), torch.randn(2, 5, 3), ends_in).exp()
    torch.testing.assert_close(probs.sum(-1), torch.ones(2, 5))


def test_no_candidate_gives_finite_values_and_gradients():
    paths, entities = torch.randn(2, requires_grad=True), torch.randn(3, requires_grad=True)
    log_probs = entity_log_probs(paths, entities, torch.zeros(2, 3, dtype=torch.bool))
    log_probs.sum().backward()
    assert not log_probs.exp().any()
    assert all(values.isfinite().all() for values in (log_probs, paths.grad, entities.grad))
