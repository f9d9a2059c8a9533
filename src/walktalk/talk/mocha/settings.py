"""The product talker's settings, chosen on OpenDialKG's validation dialogues."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from walktalk.settings import Recipe, Share


class MochaSettings(Recipe):
    epochs: Annotated[int, Field(ge=0)] = 16
    learning_rate: PositiveFloat = 2e-3
    patience: PositiveInt = 2
    averaging: Share = 0.2

    dim: PositiveInt = 192
    dropout: Share = 0.3
    by_meta_path: bool = True  # false leaves only the catch-all, for an ablation
    beam: PositiveInt = 10
    longest: PositiveInt = 32  # tokens in a reply
    word_reward: float = 1.0  # added for each token, against the beam's liking for short replies
    topic_reward: float = 4.0  # for naming what the turn is about
    news_reward: float = 1.5  # for each new entity, times the log of how far the walker believes in it
