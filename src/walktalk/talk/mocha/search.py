"""Beam search in which a name may only stand where the graph bears out what the words make of it."""

import math
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.decoder import Context, Decoder
from walktalk.talk.mocha.language import END, NAME, Language
from walktalk.talk.mocha.rules import Goal, Rules
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.talk.mocha.story import ENDS, Story
from walktalk.text.encoder import Floats

WORTH_SAYING = 0.06  # the walker's belief at which a new entity neither gains nor loses
WORDS_TRIED, NAMES_TRIED = 5, 3  # after each story of the beam
SHUT = -4.5  # a gate below this log-probability tries no name
SETTLED = 2.0  # the lead over every unfinished reply at which the best finished one is given,
HOPELESS = 6.0  # and that at which the search ends


class Naming(NamedTuple):
    """What naming each candidate would do after one story."""

    allowed: list[int]
    links: list[int | None]
    relations: list[int]
    unsaid: list[bool]


Scored = tuple[float, Story]
Option = tuple[float, int, str | int, int | None]  # a score, a row of the beam, its next token, and a name's edge


class Search:
    """One turn's replies, best first. Half of the beam is kept for those that have named an answer."""

    def __init__(
        self,
        decoder: Decoder,
        language: Language,
        settings: MochaSettings,
        context: Context,
        table: Candidates,
        goal: Goal,
    ) -> None:
        self._decoder, self._language, self._settings = decoder, language, settings
        self._context, self._table, self._goal = context, table, goal
        self._rules = Rules(table, language.cues, goal)
        self._namings: dict[tuple[object, ...], Naming | None] = {}
        self._name_rewards = [self._name_reward(candidate) for candidate in range(len(table.entities))]
        self._word_rewards = np.full((2, len(language.words)), settings.word_reward, np.float32)  # before, after a name
        self._word_rewards[:, [END, NAME, *goal.banned]] = self._word_rewards[1, goal.only_first] = -np.inf

    def __iter__(self) -> Iterator[Story]:
        """The first reply is given as soon as it is settled. The search goes on only if another is asked for."""
        finished: list[Scored] = []
        first = None
        for unfinished in self._steps(finished):
            best, story = max(finished, key=itemgetter(0), default=(-math.inf, None))
            if story and first is None and unfinished < best - SETTLED:
                yield (first := story)
            if unfinished < best - HOPELESS:
                break
        yield from (story for _, story in sorted(finished, key=itemgetter(0), reverse=True) if story is not first)

    def _steps(self, finished: list[Scored]) -> Iterator[float]:
        """Add to `finished`, and give the best score in the beam, after each token."""
        decoder, goal = self._decoder, self._goal
        beam, hidden = [(0.0, Story(goal.topic))], self._context.summary[None]
        for _ in range(self._settings.longest):
            read = np.array([self._language.token(story, self._table) for _, story in beam])
            states, hidden = decoder.step(self._context, read, hidden)
            words, gates = decoder.word_log_probs(states)
            for row, (score, story) in enumerate(beam):
                if story.tokens and story.tokens[-1] in ENDS and goal.progress(story) >= goal.needed:
                    finished.append((score + float(words[row, END]), story))
            kept = self._kept(beam, self._words(beam, words) + self._names(beam, states, gates.tolist()))
            if not kept:
                return
            beam = [(score, beam[row][1].with_token(token, edge)) for score, row, token, edge in kept]
            hidden = hidden[[row for _, row, _, _ in kept]]
            yield max(kept, key=itemgetter(0))[0]

    def _words(self, beam: Sequence[Scored], log_probs: Floats) -> list[Option]:
        """Each story's likeliest next words, which the rules have yet to see."""
        gains = log_probs + self._word_rewards[[1 if story.said else 0 for _, story in beam]]
        words, tried = self._language.words, min(WORDS_TRIED, gains.shape[1])
        places = np.flatnonzero(gains >= np.partition(gains, -tried)[:, -tried, None])
        rows, numbers = np.divmod(places, len(words))
        found = zip(gains.ravel()[places].tolist(), rows.tolist(), numbers.tolist(), strict=True)
        return [(beam[row][0] + gain, row, words[number], None) for gain, row, number in found if gain > -math.inf]

    def _names(self, beam: Sequence[Scored], states: Floats, gates: Sequence[float]) -> list[Option]:
        """Each story's likeliest next names, of those that the rules allow."""
        opened = [(row, self._naming(story)) for row, (_, story) in enumerate(beam) if gates[row] > SHUT]
        namings = {row: naming for row, naming in opened if naming}
        if not namings:
            return []
        _, _, relations, unsaid = zip(*namings.values(), strict=True)
        chosen = self._decoder.entity_log_probs(
            self._context, states[list(namings)], np.array(relations), np.array(unsaid)
        )
        return [
            (beam[row][0] + gates[row] + gains[name] + self._name_rewards[name], row, name, naming.links[name])
            for (row, naming), gains in zip(namings.items(), chosen.tolist(), strict=True)
            for name in sorted(naming.allowed, key=gains.__getitem__, reverse=True)[:NAMES_TRIED]
        ]

    def _naming(self, story: Story) -> Naming | None:
        """None if no name may follow. Many stories differ only in earlier words, which do not matter here."""
        key = story.said, story.links, story.earlier, story.gap, story.asks
        if key not in self._namings:
            table, links = self._table, self._language.links(story, self._table, self._goal.beside)
            self._namings[key] = None
            if allowed := self._rules.names(story, links):
                unsaid = [candidate not in story.said for candidate in range(len(links))]
                self._namings[key] = Naming(allowed, links, list(map(table.relation, links)), unsaid)
        return self._namings[key]

    def _kept(self, beam: Sequence[Scored], options: Sequence[Option]) -> list[Option]:
        """The best options that the rules allow. A word is put to the rules only if it would be kept."""
        goal, size, half = self._goal, self._settings.beam, -(-self._settings.beam // 2)
        has_answered = [goal.progress(story) > 0 for _, story in beam]
        ahead: list[Option] = []
        others: list[Option] = []
        for option in sorted(options, key=itemgetter(0), reverse=True):
            _, row, token, _ = option
            is_ahead = len(ahead) < half and (has_answered[row] or token in goal.answers)
            if not is_ahead and len(ahead) + len(others) >= size:
                if len(ahead) == half:
                    break
            elif isinstance(token, int) or self._rules.may_follow(beam[row][1], token):
                (ahead if is_ahead else others).append(option)
        return [*ahead, *others][:size]

    def _name_reward(self, candidate: int) -> float:
        settings, table, goal = self._settings, self._table, self._goal
        reward = settings.word_reward + (settings.topic_reward if candidate == goal.topic else 0.0)
        if table.old[candidate]:
            return reward
        # A fact that the walker doubts is padding, unless the question needs it.
        worth = settings.news_reward * math.log((table.belief[candidate] + 0.005) / WORTH_SAYING)
        return reward + (max(worth, 0.0) if candidate in goal.answers[: goal.needed] else worth)
