"""The product's talker: MOCHA's decoder, choosing among the walker's routes."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from walktalk.graph import Route
from walktalk.graph.change import Change, carried
from walktalk.graph.relations import directed_count
from walktalk.link import Linker
from walktalk.read.dialogue import Message
from walktalk.talk import meta_paths
from walktalk.talk.mocha.candidates import ROUTES, Candidates
from walktalk.talk.mocha.decoder import Context, Decoder, Weights
from walktalk.talk.mocha.inputs import TurnInputs
from walktalk.talk.mocha.language import Language
from walktalk.talk.mocha.rules import Goal
from walktalk.talk.mocha.search import Search
from walktalk.talk.mocha.settings import MochaSettings
from walktalk.talk.mocha.story import Story
from walktalk.talk.talker import Brief, Draft, Ranked, Token, TrainedTalker
from walktalk.text.embeddings import Embeddings
from walktalk.text.weights import load_network, save_network
from walktalk.text.words import readable

DRAFTS = 12
LISTED = 3  # a specific question with no more answers than this gets them all
ANSWERS_SHARE = 0.9  # of the belief, as a walker gives the routes that it is sure of
CATCH_ALL = "any type"
_GENDERED = ({"he", "him", "his", "he's"}, {"she", "her", "hers", "she's"})
_VERDICTS = {"yes", "yeah", "yep", "yup", "no", "nope"}
_OPEN = {"who", "what", "which", "when", "where", "why", "how", "if", "whether"}  # "yes" would not answer these
_DENIALS = {"not", "never", "no", "nope", "only", "sorry", "unfortunately"}
_VAGUE = {"many", "more", "few", "others"}  # a look-up names all of its answers, or counts the rest


class Mocha(TrainedTalker):
    Settings = MochaSettings
    settings: MochaSettings
    _exemplars: meta_paths.Exemplars | None = None

    def adopt(self, weights: Weights, language: Language) -> None:
        """Answer with these weights, which are named as in `training.mocha.network`."""
        found = len(weights["meta_paths.type_of"]), *weights["relation_offset"].shape, len(weights["word_bias"])
        expected = self.graph.size, directed_count(self.graph) + 1, self.settings.dim, len(language.words)
        if found != expected:
            raise ValueError(f"the talker's weights are for {found}, and not {expected}")
        self._weights, self._language = weights, language
        self.decoder = Decoder(weights, self.settings.by_meta_path)

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> "Mocha":
        """No reply has stated a new relation, so its facts are left to the plain talker."""
        moved, graph, weights = super().after(change, linker, embeddings), change.new, dict(self._weights)
        arrays, moved._exemplars = meta_paths.after_change(self._meta_paths(), change, self._exemplars)
        weights |= {f"meta_paths.{name}": array for name, array in arrays.items()}
        if change.keeps_relations:
            moved._weights, moved.decoder = weights, self.decoder.with_entities(weights)
            return moved
        names = np.zeros((len(graph.relations), embeddings.exact.dim), np.float32)
        weights["relation_names"] = carried(weights["relation_names"], change.relations, names)
        if len(new := np.setdiff1d(np.arange(len(names)), change.relations)):
            names[new] = embeddings.exact.vectors([readable(graph.relations[at]) for at in new])
        none = directed_count(graph)
        offsets = np.zeros((none + 1, self.settings.dim), np.float32)
        weights["relation_offset"] = carried(weights["relation_offset"], np.r_[change.directed, none], offsets)
        moved.adopt(weights, self._language.after(change))
        return moved

    def candidates(self, history: Sequence[Message], ranked: Ranked, first: Sequence[Route]) -> Candidates:
        """The entities that a reply may name. The routes of `first` are collected before the walker's."""
        return Candidates(history, ranked, first, self.graph, self.linker, self.embeddings.names)

    def drafts(self, brief: Brief) -> Iterator[Draft]:
        return (draft for draft, *_ in self._told(brief))

    def weights(self, brief: Brief, draft: Draft) -> list[Token]:
        """Find the draft's story again, and have the decoder read it."""
        story, table, context = next(told[1:] for told in self._told(brief) if told[0] == draft)
        labels, hidden, tokens = self.describe()["meta_paths"], context.summary[None], []
        for before, after in pairwise(story.steps()):
            state, hidden = self.decoder.step(context, np.array([self._language.token(before, table)]), hidden)
            gate = float(np.exp(self.decoder.word_log_probs(state)[1][0]))
            if isinstance(last := after.tokens[-1], int):
                unsaid = np.array([[at not in before.said for at in range(len(table.entities))]])
                alpha = self.decoder.path_probs(context, state, unsaid)[0].tolist()
                paths = dict(zip(labels, alpha, strict=False)) | {CATCH_ALL: alpha[-1]}
                tokens.append(Token(self.graph.names[int(table.entities[last])], gate, True, paths))
            else:
                tokens.append(Token(after.text(table).removeprefix(before.text(table)).strip() or last, gate))
        return tokens

    def _told(self, brief: Brief) -> Iterator[tuple[Draft, Story, Candidates, Context]]:
        starts = {self.graph.head(route[0]) for route in brief.answer[:LISTED]}
        if len(starts) > 1:  # no reply that it learned from joins answers
            return
        ranked = self._best_known(brief.answer) if brief.specific else brief.ranked
        table = self.candidates(brief.history, ranked, brief.answer[:LISTED])
        goal = self._goal(brief, table)
        encoded = self.embeddings.messages([brief.history[-1].content])[0]
        context = self.decoder.encode(TurnInputs.of(brief.history, table, encoded, table.relation(brief.answer[0][-1])))
        for story in islice(Search(self.decoder, self._language, self.settings, context, table, goal), DRAFTS):
            left_out = len(brief.answer) - len(set(goal.answers) & set(story.said)) if brief.specific else 0
            more = ""
            if left_out:  # the count takes the place of any closing words
                story = story.until_last_name()
                more = f" There {'is' if left_out == 1 else 'are'} {left_out} more."
            yield Draft(story.text(table) + more, story.evidence(table)), story, table, context

    def _best_known(self, answer: Sequence[Route]) -> Ranked:
        """A question's routes in place of the walker's: an answer is believed in by the number of facts about it."""
        degrees = self.graph.degree(self.graph.edge_tail[[route[-1] for route in answer]])
        best = np.argsort(-degrees, kind="stable")[:ROUTES]
        shares = ANSWERS_SHARE * degrees[best] / degrees[best].sum()
        return [(answer[at], share) for at, share in zip(best.tolist(), shares.tolist(), strict=True)]

    def _goal(self, brief: Brief, table: Candidates) -> Goal:
        ends = self.graph.edge_tail[[route[-1] for route in brief.answer]].tolist()
        topic = table.place.get(self.graph.head(brief.answer[0][-1]))
        said = set(self.linker.read(brief.history[-1].content).utterance.folded)
        # The graph knows nobody's gender, and no verdict on a claim: take a pronoun or a "yes" from the turn alone.
        gendered = {word for group in _GENDERED for word in group}
        echoed = {word for group in _GENDERED if said & group for word in group}
        banned = (gendered - echoed) | _DENIALS | (set() if "you" in said and said.isdisjoint(_OPEN) else _VERDICTS)
        if brief.specific:
            banned |= _VAGUE if brief.also else {*_VAGUE, "also", "too"}
        return Goal(
            topic=topic if topic is not None and table.old[topic] else None,  # no pronoun can mean the unnamed
            answers=[table.place[end] for end in ends if end in table.place],
            needed=(len(ends) if len(ends) <= LISTED else 2) if brief.specific else 1,
            banned=self._language.numbers([*banned, *self._language.negated]),
            only_first=self._language.numbers(gendered),
            beside=table.beside([route[-1] for route in brief.answer]) if brief.specific else (),
        )

    def describe(self) -> dict[str, Any]:
        return meta_paths.described(self._meta_paths())

    def save(self, folder: Path) -> None:
        folder.mkdir()
        save_network(folder, self._weights)
        self._language.save(folder)

    def load(self, folder: Path) -> None:
        self.adopt(load_network(folder), Language.load(folder))

    def _meta_paths(self) -> meta_paths.Arrays:
        prefix = "meta_paths."
        return {name.removeprefix(prefix): array for name, array in self._weights.items() if name.startswith(prefix)}
