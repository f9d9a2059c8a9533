"""The words that the talker writes, and which relations they state. Training and answering both read replies by it."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from walktalk.graph.change import Change
from walktalk.talk.mocha.candidates import Candidates
from walktalk.talk.mocha.cues import Cues, frame_before
from walktalk.talk.mocha.story import Story

END, NAME = 0, 1  # the first two words; END also opens a reply


class Language:
    def __init__(self, words: Sequence[str], cues: Cues) -> None:
        self.words, self.cues = words, cues
        self._numbers = {word: number for number, word in enumerate(words)}
        self.negated = [word for word in words if word.endswith("n't")]

    def numbers(self, words: Iterable[str]) -> list[int]:
        """Of those of the words that it has."""
        return [self._numbers[word] for word in words if word in self._numbers]

    def token(self, story: Story, table: Candidates) -> tuple[int, int, int]:
        """A story's last token as the decoder reads it: word, candidate or -1, relation."""
        last = story.tokens[-1] if story.tokens else self.words[END]
        if isinstance(last, int):
            return NAME, last, table.relation(story.links[-1])
        return self._numbers[last], -1, table.relation(None)

    def links(self, story: Story, table: Candidates, beside: Collection[int] = ()) -> list[int | None]:
        """For each candidate, the edge that naming it here would most plainly state.

        Where the cues fit two edges alike, it is one that these very words have stated, and then one not `beside`.
        """
        cues = self.cues

        def plainness(edge: int) -> tuple[float, bool, bool]:
            relation = table.relation(edge)
            return cues.support(story.gap, relation), cues.proven(frame_before(story), relation), edge not in beside

        links: list[int | None] = [None] * len(table.entities)
        for candidate, edges in story.readings(table).items():
            links[candidate] = edges[0] if len(edges) == 1 else max(edges, key=plainness)
        return links

    def after(self, change: Change) -> "Language":
        old = self.cues
        cues, frames = ({key: change.by_relation(row) for key, row in t.items()} for t in (old.cues, old.frames))
        return Language(self.words, Cues(cues, frames, old.asides))

    def save(self, folder: Path) -> None:
        cues = self.cues
        stored = {"words": self.words, "cues": cues.cues, "frames": cues.frames, "asides": sorted(cues.asides)}
        (folder / "language.json").write_text(json.dumps(stored), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Language":
        stored = json.loads((folder / "language.json").read_bytes())
        cues, frames = (
            {key: {int(r): n for r, n in row.items()} for key, row in stored[t].items()} for t in ("cues", "frames")
        )
        return cls(stored["words"], Cues(cues, frames, stored["asides"]))
