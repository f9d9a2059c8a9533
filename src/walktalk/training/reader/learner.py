"""The reader's weights under training: a low-rank change of each linear layer (LoRA), and the heads."""

from collections.abc import Sequence
from random import Random

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from walktalk.text.encoder import Encoder
from walktalk.training.nn.bert import Bert
from walktalk.training.nn.learner import Learner
from walktalk.training.reader.domain import Domain
from walktalk.training.reader.episode import OTHERS, Episode, episode
from walktalk.understand.reader import HEADS, KEY, SCALE, STOP, Weights

RANK = 8
HEAD_RANK = 32
ROW = 64  # tokens that short texts share, so that little is padding
OFF_TYPE = -2.0  # the logit of a relation that starts elsewhere: it may well fit the words, and still is seldom meant
DROPOUT = 0.1
_GAINS = {"others": 0.3}  # one step on each of its entries would move a logit too far

Step = tuple[Domain, int]  # and a seed


class _Adapted(Bert):
    """The frozen encoder, with the learner's low-rank change added to each linear layer."""

    def __init__(self, encoder: Encoder, learner: "ReaderLearner") -> None:
        super().__init__(encoder.checkpoint, {})
        self._learner = learner

    def _linear(self, x: Tensor, name: str) -> Tensor:
        down, up = (self._learner.weight(f"{name}.{part}") for part in ("down", "up"))
        return super()._linear(x, name) + F.dropout(x @ down.T, DROPOUT, self._learner.training) @ up.T


class ReaderLearner(Learner):
    def __init__(self, encoder: Encoder, start: Weights | None = None) -> None:
        super().__init__()
        self._encoder, dim = encoder, encoder.dim
        self._model: Bert = _Adapted(encoder, self)
        fresh = {
            "attention": torch.zeros(KEY + 1, dim),
            "down": torch.randn(KEY + 1, dim, HEAD_RANK) / dim**0.5,
            "up": torch.zeros(KEY + 1, HEAD_RANK, dim),
            "others": torch.zeros(OTHERS, dim),
        }
        for name, (outputs, inputs) in encoder.checkpoint.linear_layers().items():
            fresh |= {f"{name}.down": torch.randn(RANK, inputs) / inputs**0.5, f"{name}.up": torch.zeros(outputs, RANK)}
        self._names = list(fresh)
        self.weights = nn.ParameterDict(
            {
                _flat(name): (torch.tensor(start[name]) if start else fresh[name]).float() / _GAINS.get(name, 1)
                for name in fresh
            }
        )

    def weight(self, name: str) -> Tensor:
        found: Tensor = self.weights[_flat(name)]
        return found * _GAINS[name] if name in _GAINS else found

    def exported(self) -> Weights:
        """The weights as float16 arrays, which is how a `Reader` takes them."""
        return {name: self.weight(name).detach().half().cpu().numpy() for name in self._names}

    def forward(self, batch: Sequence[Step]) -> Tensor:
        """The mean loss over the steps' questions. In training, each pass over a step asks new ones."""
        salt = int(torch.randint(2**31, ())) if self.training else 0
        return torch.stack([self._loss(episode(domain, Random(seed + salt))) for domain, seed in batch]).mean()

    def pooled(self, states: Tensor, real: Tensor) -> Tensor:
        """Token states [texts, tokens, dim], of which `real` are no padding, to unit vectors [heads, texts, dim]."""
        attention, down, up, _ = map(self.weight, HEADS)
        weights = (states @ attention.T).masked_fill(~real[..., None], -1e9).softmax(dim=1)
        mean = torch.einsum("nth,ntd->hnd", weights, states)
        return F.normalize(mean + mean @ down @ up, dim=2)

    def _loss(self, one: Episode) -> Tensor:
        vectors = self.pooled(*self._states([*one.keys, *(question.text for question in one.questions)]))
        keys = torch.cat([self.weight("others"), vectors[KEY, : len(one.keys)]])
        logits = SCALE * vectors[:KEY, len(one.keys) :] @ keys.T  # [hops, questions, keys]
        right, prior = torch.zeros(logits.shape, dtype=torch.bool), torch.zeros(logits.shape)
        for at, question in enumerate(one.questions):
            for hop in range(KEY):
                right[hop, at, question.right[hop]] = True
                prior[hop, at, OTHERS:] = torch.tensor([OFF_TYPE * (t != question.types[hop]) for t in one.key_types])
        prior[0, :, STOP] = -1e4
        chances = (logits + prior).log_softmax(dim=2)
        return -chances.masked_fill(~right, -1e4).logsumexp(dim=2)[right.any(dim=2)].sum() / len(one.questions)

    def _states(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Token states [texts, tokens, dim], and which of them are no padding."""
        tokens = [ids[:ROW] for ids in self._encoder.token_ids(texts)]
        used: list[int] = []
        cells = [torch.zeros(0)] * len(tokens)
        for at in sorted(range(len(tokens)), key=lambda at: -len(tokens[at])):
            row = next((row for row, taken in enumerate(used) if taken + len(tokens[at]) <= ROW), len(used))
            used += [0] * (row == len(used))
            cells[at] = row * ROW + used[row] + torch.arange(len(tokens[at]))
            used[row] += len(tokens[at])
        ids, positions, owners = torch.zeros(3, len(used) * ROW, dtype=torch.long)
        for at, own in enumerate(cells):
            ids[own], positions[own], owners[own] = torch.tensor(tokens[at]), torch.arange(len(own)), at + 1
        owners = owners.view(-1, ROW)
        if self._model.device != ids.device:
            self._model.move_to(ids.device)
        states = self._model(ids.view(-1, ROW), positions.view(-1, ROW), owners[:, :, None] == owners[:, None])
        places = pad_sequence(cells, batch_first=True, padding_value=-1)
        return states.flatten(0, 1)[places], places >= 0


def _flat(name: str) -> str:
    return name.replace(".", "/")
