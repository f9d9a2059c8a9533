"""One turn as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.research.talkers.seq2seq.collector import Candidates


@dataclass(frozen=True)
class Seq2SeqExample:
    """A token is a word's number, or the size of the vocabulary plus an entity's."""

    utterances: list[list[int]]  # oldest first, each opened by its speaker's token
    reply: list[int]  # the speaker's token, and in training what was said
    candidates: Candidates | None = None
    facts: Sequence[Sequence[int]] = ()  # bags of words

    @property
    def history(self) -> list[int]:
        return [token for utterance in self.utterances for token in utterance]
