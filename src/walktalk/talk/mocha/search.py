"""Beam search in which a name may only stand where the graph bears out what the words make of it."""

import math
from collections.abc import Iterator

import numpy as np

from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.decoder import Context, Decoder
from walktalk.talk.mocha.language import END, NAME, Language
from walktalk.talk.mocha.rules import Goal, Rules
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.talk.mocha.story import ENDS, Story
from walktalk.text.encoder import Floats

WORTH_SAYING = 0.06  # the walker's belief at which a new entity neither gains nor loses
WORDS_TRIED = 5
SHUT = -4.5  # a gate below this log-probability tries no name


class Search:
    def __init__(self, decoder: Decoder, language: Language, settings: MochaSettings) -> None:
        self._decoder, self._language, self._settings = decoder, language, settings

    def __call__(self, context: Context, table: Candidates, goal: Goal) -> list[Story]:
        """Finished replies, best first. Half of the beam is kept for those that have named an answer."""
        settings, language, rules = self._settings, self._language, Rules(table, self._language.cues, goal)
        beam, hidden = [(0.0, Story(goal.topic))], context.summary[None]
        finished: list[tuple[float, Story]] = []
        for _ in range(settings.longest):
            read = np.array([language.token(story, table) for _, story in beam])
            states, hidden = self._decoder.step(context, read, hidden)
            words, gates = self._decoder.word_log_probs(states)
            words[:, [NAME, *goal.banned]] = -np.inf
            grown: list[tuple[float, int, Story]] = []
            for row, (score, story) in enumerate(beam):
                if story.tokens[-1:] and story.tokens[-1] in ENDS and goal.progress(story) >= goal.needed:
                    finished.append((score + float(words[row, END]), story))
                words[row, [END, *(goal.only_first if story.said else ())]] = -np.inf
            best = np.argpartition(-words, min(WORDS_TRIED, words.shape[1]) - 1)[:, :WORDS_TRIED]
            for row, numbers in enumerate(best.tolist()):
                score, story = beam[row]
                for gain, word in zip(
                    words[row, numbers].tolist(), (language.words[number] for number in numbers), strict=True
                ):
                    if gain > -np.inf and rules.may_follow(story, word):
                        grown.append((score + gain + settings.word_reward, row, story.with_word(word)))
            rows = [row for row, gate in enumerate(gates.tolist()) if gate > SHUT]
            if rows:
                grown += self._with_names(context, rules, beam, rows, states[rows], gates[rows])
            grown.sort(key=lambda option: -option[0])
            ahead = [option for option in grown if goal.progress(option[2])][: -(-settings.beam // 2)]
            kept = [*ahead, *(option for option in grown[: settings.beam] if option not in ahead)][: settings.beam]
            finished.sort(key=lambda option: -option[0])
            if not kept or (finished and max(option[0] for option in kept) < finished[0][0] - 6):
                break
            beam, hidden = [(score, story) for score, _, story in kept], hidden[[row for _, row, _ in kept]]
        return [story for _, story in finished]

    def _with_names(
        self,
        context: Context,
        rules: Rules,
        beam: list[tuple[float, Story]],
        rows: list[int],
        states: Floats,
        gates: Floats,
    ) -> Iterator[tuple[float, int, Story]]:
        settings, table, goal = self._settings, rules.table, rules.goal
        size = len(table.entities)
        links = [self._language.links(beam[row][1], table, goal.beside) for row in rows]
        relations = np.array([[table.relation(edge) for edge in edges] for edges in links])
        unsaid = np.array([[at not in beam[row][1].said for at in range(size)] for row in rows])
        chosen = self._decoder.entity_log_probs(context, states, relations, unsaid)
        for row, edges, gains in zip(rows, links, (chosen + gates[:, None]).tolist(), strict=True):
            score, story = beam[row]
            allowed = [at for at in range(size) if rules.may_name(story, at, edges[at])]
            for at in sorted(allowed, key=lambda at: -gains[at])[:3]:
                reward = settings.topic_reward if at == goal.topic else 0.0
                if not table.old[at]:  # a fact that the walker doubts is padding, unless the question needs it
                    worth = settings.news_reward * math.log((table.belief[at] + 0.005) / WORTH_SAYING)
                    reward += max(worth, 0.0) if at in goal.answers[: goal.needed] else worth
                yield score + gains[at] + settings.word_reward + reward, row, story.with_name(at, edges[at])
