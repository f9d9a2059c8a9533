"""What training needs of a walker and of a talker, beyond a loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from walktalk.read.dialogue import Label, Message, Turn
from walktalk.talk.talker import Ranked, TrainedTalker
from walktalk.text.store import TextStore
from walktalk.training.nn.learner import Learner
from walktalk.walk import Walker


@dataclass(frozen=True)
class Lesson:
    """A turn with the reply that was given. `ranked` is empty for a talker that does not use the walker."""

    history: Sequence[Message]
    ranked: Ranked
    reply: Message
    labels: Sequence[Label]


class WalkerLearner(Learner):
    """A walker's network under training."""

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        """Take from the training turns and the encoder whatever is not learned by gradient."""
        raise NotImplementedError

    def examples(self, turns: Sequence[Turn], store: TextStore, training: bool) -> list[Any]:
        """What `forward` and `validate` take. Each text is encoded here, and never again."""
        raise NotImplementedError

    def exported(self) -> Walker:
        """The walker that answers with the present weights."""
        raise NotImplementedError


class TalkerLearner(Learner):
    """A talker's network under training."""

    uses_walker: ClassVar[bool] = False  # whether its lessons need the walker's routes

    def fit_statistics(self, turns: Sequence[Turn], store: TextStore) -> None:
        """Take from the training turns whatever is not learned by gradient, and build the layers that it sizes."""

    def learns_from(self, turn: Turn) -> bool:
        """Whether a turn can teach it anything. Saying no saves walking it."""
        return True

    def examples(self, lessons: Sequence[Lesson], store: TextStore, training: bool) -> list[Any]:
        """What `forward` and `validate` take."""
        raise NotImplementedError

    def exported(self) -> TrainedTalker:
        """The talker that answers with the present weights."""
        raise NotImplementedError
