"""The product's talker: MOCHA's decoder, choosing among the walker's routes."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from walktalk.graph.change import Change, carried
from walktalk.link import Linker
from walktalk.read.dialogue import Message, Turn
from walktalk.talk.metapaths import MetaPaths
from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.cues import Cues, Use, frame_after, frame_before
from walktalk.talk.mocha.network import TRANSE, Context, Inputs, Network
from walktalk.talk.mocha.rules import Goal
from walktalk.talk.mocha.script import retold, sentences, spoken_routes
from walktalk.talk.mocha.search import END, Search
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.talk.mocha.story import ENDS, Story
from walktalk.talk.talker import Brief, Draft, Lesson, Talker, Token
from walktalk.text.encoder import Encoded
from walktalk.text.store import TextStore
from walktalk.text.words import readable
from walktalk.understand.vocabulary import Vocabulary

DRAFTS = 12
LISTED = 3  # a specific question with no more answers than this gets them all
HEARD = 40  # tokens of the last message
CATCH_ALL = "any type"
_GENDERED = ({"he", "him", "his", "he's"}, {"she", "her", "hers", "she's"})
_VERDICTS = {"yes", "yeah", "yep", "yup", "no", "nope"}
_OPEN = {"who", "what", "which", "when", "where", "why", "how", "if", "whether"}  # "yes" would not answer these
_DENIALS = {"not", "never", "no", "nope", "only", "sorry", "unfortunately"}


@dataclass(frozen=True)
class Example:
    inputs: Inputs  # of one turn, without the first axis
    tokens: Tensor  # [T, 3]: as `Search.token` gives them, from the opening END to the closing one
    links: Tensor  # [S, C]: at each name, the relation that each candidate would state
    unsaid: Tensor  # [S, C]


class Mocha(Talker):
    Settings = MochaSettings
    settings: MochaSettings
    uses_walker = True

    def absorb(self, turns: Sequence[Turn], store: TextStore) -> None:
        self._meta_paths = MetaPaths(self.graph.size, TRANSE, self.settings.dim)
        self._meta_paths.absorb(turns, self.linker)
        vocabulary = Vocabulary(self.linker)
        vocabulary.learn(turns)
        self._common = vocabulary.common

    def after(self, change: Change, linker: Linker) -> "Mocha":
        """No reply has stated a new relation, so its facts are left to the plain talker."""
        moved, network, relations = Mocha(linker, self.settings), self.network, len(linker.graph.relations)
        moved._words = self._words
        old = self._cues
        words, frames = ({key: change.by_relation(row) for key, row in t.items()} for t in (old.cues, old.frames))
        cues = Cues(words, frames, old.asides)
        names = carried(
            network.get_buffer("relation_names").numpy(),
            change.relations,
            np.zeros((relations, linker.encoder.dim), "f4"),
        )
        new = np.setdiff1d(np.arange(relations), change.relations)
        names[new] = linker.encoder.vectors([readable(linker.graph.relations[at]) for at in new])
        offsets = np.zeros((2 * relations + 1, self.settings.dim), "f4")
        carried(network.relation_offset.detach().numpy(), np.r_[change.directed, 2 * relations], offsets)
        with torch.random.fork_rng(devices=[]):
            moved._meta_paths = MetaPaths(linker.graph.size, TRANSE, self.settings.dim)
            moved._build(cues, torch.from_numpy(names))
        changed = {f"meta_paths.{name}": value for name, value in network.meta_paths.after(change).items()}
        changed |= {"relation_names": torch.from_numpy(names), "relation_offset": torch.from_numpy(offsets)}
        moved.network.load_state_dict(network.state_dict() | changed)
        return moved.eval()

    def learns_from(self, turn: Turn) -> bool:
        said, named = self.linker.named(turn.history), self.linker.named([turn.reply] if turn.reply else [])
        return bool(said and named - said - self._common)

    def examples(self, lessons: Sequence[Lesson], store: TextStore, training: bool) -> list[Example]:
        """The candidates are the walker's own routes and the labelled ones, which it may well have missed."""
        linker, longest = self.linker, self.settings.longest
        tables = [Candidates(x.history, x.ranked, spoken_routes(x, linker, self._common), linker) for x in lessons]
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
            self._build(Cues.learn(uses, filter(None, asides)))
        states = store.states([lesson.history[-1].content for lesson, _, _ in told], "encoding messages")
        return [self._example(*one, encoded) for one, encoded in zip(told, states, strict=True)]

    def forward(self, batch: Sequence[Example]) -> Tensor:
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

    def terms(self, batch: Sequence[Example]) -> int:
        return sum(len(one.tokens) - 1 for one in batch)

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        return (draft for draft, *_ in self._told(brief))

    @torch.no_grad()
    def weights(self, brief: Brief, draft: Draft) -> list[Token]:
        """Find the draft's story again, and have the decoder read it."""
        story, table, context = next(told[1:] for told in self._told(brief) if told[0] == draft)
        network, steps = self.network, story.steps()
        read = torch.tensor([[self._search.token(step, table) for step in steps[:-1]]])
        states = network.decode(context, *read.unbind(dim=2))[0][0]
        unsaid = torch.tensor([[at not in step.said for at in range(len(table.entities))] for step in steps[:-1]])
        gates, alphas = network.word_log_probs(states)[1].exp(), network.path_weights(context, states, unsaid)
        labels, tokens = network.meta_paths.describe()["meta_paths"], []
        for (before, after), gate, alpha in zip(pairwise(steps), gates.tolist(), alphas.tolist(), strict=True):
            if isinstance(last := after.tokens[-1], int):
                paths = dict(zip(labels, alpha, strict=False)) | {CATCH_ALL: alpha[-1]}
                tokens.append(Token(self.graph.names[int(table.entities[last])], gate, True, paths))
            else:
                tokens.append(Token(after.text(table).removeprefix(before.text(table)).strip() or last, gate))
        return tokens

    def _told(self, brief: Brief) -> Iterator[tuple[Draft, Story, Candidates, Context]]:
        starts = {self.graph.head(route[0]) for route in brief.answer[:LISTED]}
        if brief.support or brief.counted or len(starts) > 1:  # no reply that it learned from joins or counts answers
            return
        table = Candidates(brief.history, brief.ranked, brief.answer[:LISTED], self.linker)
        goal = self._goal(brief, table)
        encoded = self.linker.states([brief.history[-1].content])[0]
        one = self._inputs(brief.history, table, encoded, table.relation(brief.answer[0][-1]))
        with torch.no_grad():
            context = self.network.encode(_batched([one]))
        for story in self._search(context, table, goal)[:DRAFTS]:
            left_out = len(brief.answer) - len(set(goal.answers) & set(story.said)) if brief.specific else 0
            more = ""
            if left_out:  # the count takes the place of any closing words
                story = story.until_last_name()
                more = f" There {'is' if left_out == 1 else 'are'} {left_out} more."
            yield Draft(story.text(table) + more, story.evidence(table)), story, table, context

    def _goal(self, brief: Brief, table: Candidates) -> Goal:
        ends = self.graph.edge_tail[[route[-1] for route in brief.answer]].tolist()
        topic = table.place.get(self.graph.head(brief.answer[0][-1]))
        said = set(self.linker.read(brief.history[-1].content).utterance.folded)
        # The graph knows nobody's gender, and no verdict on a claim: take a pronoun or a "yes" from the turn alone.
        gendered = {word for group in _GENDERED for word in group}
        echoed = {word for group in _GENDERED if said & group for word in group}
        banned = (gendered - echoed) | _DENIALS | (set() if "you" in said and said.isdisjoint(_OPEN) else _VERDICTS)
        if brief.specific and not brief.also:
            banned |= {"also", "too"}
        return Goal(
            topic=topic if topic is not None and table.old[topic] else None,  # no pronoun can mean the unnamed
            answers=[table.place[end] for end in ends if end in table.place],
            needed=(len(ends) if len(ends) <= LISTED else 2) if brief.specific else 1,
            banned=[number for number, word in enumerate(self._words) if word in banned or word.endswith("n't")],
            only_first=[number for number, word in enumerate(self._words) if word in gendered],
            beside=table.beside([route[-1] for route in brief.answer]) if brief.specific else (),
        )

    def describe(self) -> dict[str, Any]:
        return self.network.meta_paths.describe()

    def save(self, folder: Path) -> None:
        super().save(folder)
        cues = self._cues
        stored = {"words": self._words, "cues": cues.cues, "frames": cues.frames, "asides": sorted(cues.asides)}
        (folder / "language.json").write_text(json.dumps(stored), "utf-8")

    def load(self, folder: Path) -> None:
        stored = json.loads((folder / "language.json").read_bytes())
        self._words = stored["words"]
        self._meta_paths = MetaPaths(self.graph.size, TRANSE, self.settings.dim)
        words, frames = (
            {key: {int(r): n for r, n in row.items()} for key, row in stored[t].items()} for t in ("cues", "frames")
        )
        cues = Cues(words, frames, stored["asides"])
        self._build(cues, torch.zeros(len(self.graph.relations), self.linker.encoder.dim))
        super().load(folder)

    def _build(self, cues: Cues, names: Tensor | None = None) -> None:
        if names is None:
            names = torch.from_numpy(self.linker.encoder.vectors([readable(name) for name in self.graph.relations]))
        self._cues = cues
        self.network = Network(self.settings, self._meta_paths, len(self._words), names)
        del self._meta_paths
        self._search = Search(self.network, self._words, cues, self.settings)

    def _inputs(self, history: Sequence[Message], table: Candidates, encoded: Encoded, focus: int) -> Inputs:
        tokens, last = torch.from_numpy(encoded.states[-HEARD:].astype(np.float16)), history[-1]
        return Inputs(
            tokens=tokens,
            heard=torch.ones(len(tokens), dtype=torch.bool),
            flags=torch.tensor(
                [last.role == "user", last.role != "user", len(history) == 1, "?" in last.content]
            ).float(),
            focus=torch.tensor([focus]),
            entities=torch.from_numpy(table.entities),
            live=torch.ones(len(table.entities), dtype=torch.bool),
            features=torch.from_numpy(table.features),
            arrival=torch.tensor([table.relation(route[-1] if route else None) for route in table.routes]),
        )

    def _example(self, lesson: Lesson, table: Candidates, steps: list[Story], encoded: Encoded) -> Example:
        story = steps[-1]
        first = next(at for at, candidate in enumerate(story.said) if not table.old[candidate])
        link = story.links[first]
        focus = table.relation(table.routes[story.said[first]][-1] if link is None else link)
        before_names = [before for before, after in pairwise(steps) if after.said != before.said]
        return Example(
            self._inputs(lesson.history, table, encoded, focus),
            torch.tensor([*(self._search.token(step, table) for step in steps), (END, -1, table.relation(None))]),
            torch.tensor([[table.relation(edge) for edge in self._search.links(s, table)] for s in before_names]),
            torch.tensor([[at not in s.said for at in range(len(table.entities))] for s in before_names]),
        )


def _padded(rows: list[Tensor]) -> Tensor:
    return torch.as_tensor(pad_sequence(rows, batch_first=True))


def _batched(turns: Sequence[Inputs]) -> Inputs:
    inputs = Inputs(*(_padded(list(column)) for column in zip(*turns, strict=True)))
    return inputs._replace(tokens=inputs.tokens.float(), focus=inputs.focus[:, 0])


def _plain_uses(steps: list[Story], table: Candidates) -> Iterator[Use]:
    """The words before each name, and after a sentence's only name, that can have stated only one relation."""
    for before, after in pairwise(steps):
        if after.said != before.said and not before.in_list:
            relations = {table.relation(edge) for edge in before.readings(after.said[-1], table)}
            if len(relations) == 1:
                yield before.gap, frame_before(before), relations.pop()
        elif after.tokens[-1] in ENDS and before.trails_lone_name and before.links[-1] is not None:
            yield before.gap, frame_after(before), table.relation(before.links[-1]) ^ 1
