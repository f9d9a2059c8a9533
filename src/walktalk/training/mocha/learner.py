"""The default talker's examples and loss. T tokens, S names, C candidates."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from walktalk.graph.relations import inverse
from walktalk.read.dialogue import Turn
from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.cues import Cues, Use, frame_after, frame_before
from walktalk.talk.mocha.inputs import TurnInputs
from walktalk.talk.mocha.language import END, Language
from walktalk.talk.mocha.story import ENDS, Story
from walktalk.talk.mocha.talker import Mocha
from walktalk.text.encoder import Encoded
from walktalk.text.store import TextStore
from walktalk.text.words import readable
from walktalk.training.learners import Lesson, TalkerLearner
from walktalk.training.mocha.network import TRANSE, Inputs, Network
from walktalk.training.mocha.script import retold, sentences, spoken_routes
from walktalk.training.nn.learner import arrays_of
from walktalk.training.nn.meta_paths import MetaPaths
from walktalk.understand.usage import common_nouns


@dataclass(frozen=True)
class ReplyExample:
    inputs: TurnInputs
    tokens: Tensor  # [T, 3]: as `Language.token` gives them, from the opening END to the closing one
    links: Tensor  # [S, C]: at each name, the relation that each candidate would state
    unsaid: Tensor  # [S, C]


class MochaLearner(TalkerLearner):
    """The network is built once the training examples have given its vocabulary."""

    uses_walker = True

    def __init__(self, talker: Mocha) -> None:
        super().__init__()
        self._talker, self._graph, self._linker, self.settings = talker, talker.graph, talker.linker, talker.settings

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        embeddings = self._talker.embeddings
        self.meta_paths = MetaPaths(self._graph.size, TRANSE, self.settings.dim)
        self.meta_paths.fit_statistics(turns, self._graph, self._linker, embeddings.exact)
        self._common = common_nouns(turns, self._graph, self._linker)

    def learns_from(self, turn: Turn) -> bool:
        said, named = self._linker.named(turn.history), self._linker.named([turn.reply] if turn.reply else [])
        return bool(said and named - said - self._common)

    def examples(self, lessons: Sequence[Lesson], store: TextStore, training: bool) -> list[ReplyExample]:
        """The candidates are the walker's own routes and the labelled ones, which it may well have missed."""
        linker, longest = self._linker, self.settings.longest
        tables = [
            self._talker.candidates(x.history, x.ranked, spoken_routes(x, self._graph, linker, self._common))
            for x in lessons
        ]
        parts = [sentences(x.reply.content, t, linker, self._common) for x, t in zip(lessons, tables, strict=True)]
        if training:
            counts = Counter(token for reply in parts for part in reply for token in part if isinstance(token, str))
            fewest = 3 if len(lessons) > 2000 else 2 if len(lessons) > 100 else 1
            self._words = ["<end>", "<name>", *sorted({*ENDS, *(word for word, n in counts.items() if n >= fewest)})]
        known = set(self._words)
        told = [
            (x, t, steps)
            for x, t, p in zip(lessons, tables, parts, strict=True)
            if (steps := retold(p, t, known, longest))
        ]
        if training:
            uses = (use for _, table, steps in told for use in _plain_uses(steps, table))
            asides = (a.aside(str(b.tokens[-1])) for _, _, steps in told for a, b in pairwise(steps))
            self._language = Language(self._words, Cues.learn(uses, filter(None, asides)))
            names = self._talker.embeddings.exact.vectors([readable(name) for name in self._graph.relations])
            self.network = Network(self.settings, self.meta_paths, len(self._words), torch.from_numpy(names))
            del self.meta_paths  # the network holds it from here on
        states = store.states([lesson.history[-1].content for lesson, _, _ in told], "encoding messages")
        return [self._example(*one, encoded) for one, encoded in zip(told, states, strict=True)]

    def forward(self, batch: Sequence[ReplyExample]) -> Tensor:
        """The mean negative log-likelihood of a token: (1 − g)·p_gru for a word, and g·α·β for a name."""
        network = self.network
        context = network.encode(_batched([one.inputs for one in batch]))
        words, names, links = _padded([one.tokens for one in batch]).unbind(dim=2)
        real = torch.arange(words.shape[1] - 1) < torch.tensor([len(one.tokens) - 1 for one in batch])[:, None]
        states, _ = network.decode(context, words[:, :-1], names[:, :-1], links[:, :-1])
        states, turn, words, names = states[real], real.nonzero()[:, 0], words[:, 1:][real], names[:, 1:][real]
        word_scores, gates = network.word_log_probs(states)
        is_name = names >= 0
        stated, unsaid = (
            _padded([row for one in batch for row in getattr(one, field)]) for field in ("links", "unsaid")
        )
        chosen = network.entity_log_probs(context, turn[is_name], states[is_name], stated, unsaid)
        total = word_scores[~is_name].gather(1, words[~is_name, None]).sum()
        return -(total + (chosen.gather(1, names[is_name, None])[:, 0] + gates[is_name]).sum()) / len(states)

    def terms(self, batch: Sequence[ReplyExample]) -> int:
        return sum(len(one.tokens) - 1 for one in batch)

    def exported(self) -> Mocha:
        talker = copy.copy(self._talker)
        talker.adopt(arrays_of(self.network), self._language)
        return talker

    def _example(self, lesson: Lesson, table: Candidates, steps: list[Story], encoded: Encoded) -> ReplyExample:
        story = steps[-1]
        first = next(at for at, candidate in enumerate(story.said) if not table.old[candidate])
        link = story.links[first]
        focus = table.relation(table.routes[story.said[first]][-1] if link is None else link)
        before_names = [before for before, after in pairwise(steps) if after.said != before.said]
        return ReplyExample(
            TurnInputs.of(lesson.history, table, encoded, focus),
            torch.tensor([*(self._language.token(step, table) for step in steps), (END, -1, table.relation(None))]),
            torch.tensor([[table.relation(edge) for edge in self._language.links(s, table)] for s in before_names]),
            torch.tensor([[at not in s.said for at in range(len(table.entities))] for s in before_names]),
        )


def _padded(rows: list[Tensor]) -> Tensor:
    return torch.as_tensor(pad_sequence(rows, batch_first=True))


def _batched(turns: Sequence[TurnInputs]) -> Inputs:
    def padded(rows: Iterable[NDArray[Any]]) -> Tensor:
        return _padded([torch.as_tensor(row) for row in rows])

    return Inputs(
        tokens=padded(turn.tokens for turn in turns).float(),
        heard=padded(np.ones(len(turn.tokens), dtype=bool) for turn in turns),
        flags=padded(turn.flags for turn in turns),
        focus=torch.tensor([turn.focus for turn in turns]),
        entities=padded(turn.entities for turn in turns),
        live=padded(np.ones(len(turn.entities), dtype=bool) for turn in turns),
        features=padded(turn.features for turn in turns),
        arrival=padded(turn.arrival for turn in turns),
    )


def _plain_uses(steps: list[Story], table: Candidates) -> Iterator[Use]:
    """The words before each name, and after a sentence's only name, that can have stated only one relation."""
    for before, after in pairwise(steps):
        if after.said != before.said and not before.in_list:
            relations = {table.relation(edge) for edge in before.readings(table).get(after.said[-1], ())}
            if len(relations) == 1:
                yield before.gap, frame_before(before), relations.pop()
        elif after.tokens[-1] in ENDS and before.trails_lone_name and before.links[-1] is not None:
            yield before.gap, frame_after(before), inverse(table.relation(before.links[-1]))
