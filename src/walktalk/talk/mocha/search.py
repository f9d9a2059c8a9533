"""Beam search in which a name may only stand where the graph bears out what the words make of it."""

import math
from collections.abc import Collection, Iterator, Sequence

import torch

from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.cues import Cues, frame_before
from walktalk.talk.mocha.network import Context, Network
from walktalk.talk.mocha.rules import Goal, Rules
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.talk.mocha.story import ENDS, Story

END, NAME = 0, 1  # the first two words; END also opens a reply
_PER_TURN = ("memory", "visible", "candidates", "summary")
WORTH_SAYING = 0.06  # the walker's belief at which a new entity neither gains nor loses
WORDS_TRIED = 5
SHUT = -4.5  # a gate below this log-probability tries no name


class Search:
    def __init__(self, network: Network, words: Sequence[str], cues: Cues, settings: MochaSettings) -> None:
        self._network, self._words, self._cues, self._settings = network, words, cues, settings
        self._numbers = {word: number for number, word in enumerate(words)}

    @torch.no_grad()
    def __call__(self, context: Context, table: Candidates, goal: Goal) -> list[Story]:
        """Finished replies, best first. Half of the beam is kept for those that have named an answer."""
        settings, network, rules = self._settings, self._network, Rules(table, self._cues, goal)
        beam, hidden = [(0.0, Story(goal.topic))], context.summary[None]
        finished: list[tuple[float, Story]] = []
        for _ in range(settings.longest):
            wide = context._replace(
                **{f: getattr(context, f).expand(len(beam), *getattr(context, f).shape[1:]) for f in _PER_TURN}
            )
            read = torch.tensor([self.token(story, table) for _, story in beam]).T[..., None]
            states, hidden = network.decode(wide, read[0], read[1], read[2], hidden)
            words, gates = network.word_log_probs(states[:, 0])
            words[:, [NAME, *goal.banned]] = -torch.inf
            grown: list[tuple[float, int, Story]] = []
            for row, (score, story) in enumerate(beam):
                if story.tokens[-1:] and story.tokens[-1] in ENDS and goal.progress(story) >= goal.needed:
                    finished.append((score + float(words[row, END]), story))
                words[row, [END, *(goal.only_first if story.said else ())]] = -torch.inf
            best = words.topk(min(WORDS_TRIED, words.shape[1]))
            for row, (gains, numbers) in enumerate(zip(best.values.tolist(), best.indices.tolist(), strict=True)):
                score, story = beam[row]
                for gain, word in zip(gains, (self._words[number] for number in numbers), strict=True):
                    if gain > -torch.inf and rules.may_follow(story, word):
                        grown.append((score + gain + settings.word_reward, row, story.with_word(word)))
            rows = [row for row, gate in enumerate(gates.tolist()) if gate > SHUT]
            if rows:
                grown += self._with_names(context, rules, beam, rows, states[rows, 0], gates[rows])
            grown.sort(key=lambda option: -option[0])
            ahead = [option for option in grown if goal.progress(option[2])][: -(-settings.beam // 2)]
            kept = [*ahead, *(option for option in grown[: settings.beam] if option not in ahead)][: settings.beam]
            finished.sort(key=lambda option: -option[0])
            if not kept or (finished and max(option[0] for option in kept) < finished[0][0] - 6):
                break
            beam, hidden = [(score, story) for score, _, story in kept], hidden[:, [row for _, row, _ in kept]]
        return [story for _, story in finished]

    def token(self, story: Story, table: Candidates) -> tuple[int, int, int]:
        """A story's last token as the decoder reads it: word, candidate or -1, relation."""
        last = story.tokens[-1] if story.tokens else self._words[END]
        if isinstance(last, int):
            return NAME, last, table.relation(story.links[-1])
        return self._numbers[last], -1, table.relation(None)

    def links(self, story: Story, table: Candidates, beside: Collection[int] = ()) -> list[int | None]:
        """For each candidate, the edge that naming it here would most plainly state.

        Where the cues fit two edges alike, it is one that these very words have stated, and then one not `beside`.
        """
        cues, frame = self._cues, frame_before(story)

        def plainness(edge: int) -> tuple[float, bool, bool]:
            relation = table.relation(edge)
            return cues.support(story.gap, relation), cues.proven(frame, relation), edge not in beside

        return [max(story.readings(at, table), key=plainness, default=None) for at in range(len(table.entities))]

    def _with_names(
        self,
        context: Context,
        rules: Rules,
        beam: list[tuple[float, Story]],
        rows: list[int],
        states: torch.Tensor,
        gates: torch.Tensor,
    ) -> Iterator[tuple[float, int, Story]]:
        settings, table, goal = self._settings, rules.table, rules.goal
        size = len(table.entities)
        links = [self.links(beam[row][1], table, goal.beside) for row in rows]
        relations = torch.tensor([[table.relation(edge) for edge in edges] for edges in links])
        unsaid = torch.tensor([[at not in beam[row][1].said for at in range(size)] for row in rows])
        chosen = self._network.entity_log_probs(
            context, torch.zeros(len(rows), dtype=torch.long), states, relations, unsaid
        )
        for row, edges, gains in zip(rows, links, (chosen + gates[:, None]).tolist(), strict=True):
            score, story = beam[row]
            allowed = [at for at in range(size) if rules.may_name(story, at, edges[at])]
            for at in sorted(allowed, key=lambda at: -gains[at])[:3]:
                reward = settings.topic_reward if at == goal.topic else 0.0
                if not table.old[at]:  # a fact that the walker doubts is padding, unless the question needs it
                    worth = settings.news_reward * math.log((table.belief[at] + 0.005) / WORTH_SAYING)
                    reward += max(worth, 0.0) if at in goal.answers[: goal.needed] else worth
                yield score + gains[at] + settings.word_reward + reward, row, story.with_name(at, edges[at])
