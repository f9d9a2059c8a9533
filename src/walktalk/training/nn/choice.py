"""MOCHA's choice of an entity: first a meta-path, then a candidate that can end it."""

from torch import Tensor

from walktalk.talk.mocha.decoder import IMPOSSIBLE


def masked_log_softmax(logits: Tensor, allowed: Tensor) -> Tensor:
    """A log-softmax over the allowed places of the last axis, and `IMPOSSIBLE` elsewhere."""
    return logits.where(allowed, -1e30).log_softmax(-1).where(allowed, IMPOSSIBLE)


def entity_log_probs(path_logits: Tensor, entity_logits: Tensor, ends_in: Tensor) -> Tensor:
    """log p_ent(c) = log Σ_p α(p)·β(c | p): [..., P], [..., C] and [..., P, C] to [..., C].

    `ends_in` says that candidate c is live and may end meta-path p. β is normalised within each meta-path's
    candidates and α over the meta-paths that have any, so the result sums to one unless no candidate is live.

    >>> import torch
    >>> ends_in = torch.tensor([[True, True, False], [False, True, False], [False, False, False]])
    >>> entity_log_probs(torch.zeros(3), torch.zeros(3), ends_in).exp()
    tensor([0.2500, 0.7500, 0.0000])
    """
    log_alpha = masked_log_softmax(path_logits, ends_in.any(-1))  # [..., P]
    log_beta = masked_log_softmax(entity_logits.unsqueeze(-2), ends_in)  # [..., P, C]
    return (log_alpha.unsqueeze(-1) + log_beta).logsumexp(-2).where(ends_in.any(-2), IMPOSSIBLE)
