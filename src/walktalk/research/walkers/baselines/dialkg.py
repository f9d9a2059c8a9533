"""`dialkg-walker` (Moon et al., 2019): a cell that attends over relations, and scores outgoing edges."""

from collections.abc import Sequence

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from walktalk.graph import Graph
from walktalk.graph.relations import directed_count
from walktalk.link import Linker
from walktalk.read.dialogue import Message
from walktalk.research.walkers.baselines.choices import Choices
from walktalk.research.walkers.baselines.layers import Reader
from walktalk.research.walkers.baselines.stepper import Said, Stepper, StepperSettings, tensor
from walktalk.text.embeddings import Embeddings
from walktalk.training.nn.recurrent import Context
from walktalk.training.nn.segment import segment_sum


class DialKGSettings(StepperSettings):
    learning_rate: PositiveFloat = 3e-3
    margin: PositiveFloat = 1.0


class AttentiveReader(Reader):
    """A BiLSTM whose states are summed by attention."""

    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__(embedding, hidden, both_ways=True)
        self.query = nn.Parameter(torch.zeros(1, 1, hidden))

    def summary(self, words: Tensor, real: Tensor) -> Tensor:
        context: Context = self(words, real)
        return context.attended(self.query)[:, 0]


class DialKGWalker(Stepper):
    Settings = DialKGSettings
    settings: DialKGSettings
    by_edge = True

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: DialKGSettings) -> None:
        super().__init__(graph, linker, embeddings, settings)
        hidden = settings.hidden
        self.utterance, self.history = (AttentiveReader(settings.embedding, hidden) for _ in range(2))
        self.start = nn.Linear(self.dim, hidden)
        self.fusion = nn.Linear(3 * hidden, 3)
        self.relations = nn.Parameter(torch.zeros(directed_count(self.graph) + 1, self.dim))
        self.relation_query = nn.Linear(2 * hidden + self.dim, self.dim)
        self.cell = nn.LSTMCell(2 * self.dim, hidden)
        self.entity_query = nn.Linear(hidden, self.dim)

    def adopt(self, relations: Tensor) -> None:
        self.relations.data.copy_(relations)

    def said(self, history: Sequence[Message]) -> Said:
        return [self.words.tokens(history[-1:]), self.words.tokens(history[-self.settings.history : -1])]

    def listen(self, batch: Sequence[Said]) -> Context:
        """Two states: the utterance's summary and the history's."""
        utterance = self.utterance.summary(*self.words([said[0] for said in batch]))
        history = self.history.summary(*self.words([said[1] for said in batch]))
        return Context(utterance, torch.stack([utterance, history], dim=1), torch.ones(len(batch), 2, dtype=torch.bool))

    def decode(self, context: Context, visited: Tensor) -> Tensor:
        """At each hop, the cell's state beside the attended relation: [W, T, 2K]."""
        sources = self.dropout(torch.cat([context.states, self.start(visited[:, :1])], dim=1))  # [W, 3, H]
        fused = (self.fusion(sources.flatten(1)).softmax(dim=1)[:, None] @ sources)[:, 0]
        state, steps = (fused, fused), []
        for entity in visited.unbind(dim=1):
            query = self.relation_query(torch.cat([state[0], fused, entity], dim=1))
            attended = (query @ self.relations.T / self.dim**0.5).softmax(dim=1) @ self.relations
            state = self.cell(torch.cat([attended, entity], dim=1), state)
            steps.append(torch.cat([self.entity_query(self.dropout(state[0])), attended], dim=1))
        return torch.stack(steps, dim=1)

    def score(self, states: Tensor, choices: Choices) -> Tensor:
        """Each edge's score: state · entity + attended relation · relation."""
        state, attended = states.chunk(2, dim=1)
        entities = self.match(state, choices.owners, self.transe, choices.tails)
        return entities + self.match(attended, choices.owners, self.relations, choices.relations)

    def costs(self, scores: Tensor, choices: Choices, states: int) -> Tensor:
        """The mean of max(0, margin - right + wrong) over the sampled wrong edges."""
        owners, taken = tensor(choices.owners), tensor(choices.taken)
        right = segment_sum(scores * taken, owners, states).index_select(0, owners)
        violations = (self.settings.margin - right + scores).relu() * ~taken
        return segment_sum(violations, owners, states) / segment_sum((~taken).float(), owners, states).clamp(min=1)
