"""Settings of the GRU talkers. The sizes are the MOCHA paper's."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from walktalk.settings import Recipe, Share


class Seq2SeqSettings(Recipe):
    epochs: Annotated[int, Field(ge=0)] = 5
    batch_size: PositiveInt = 48
    learning_rate: PositiveFloat = 2e-3
    clip: PositiveFloat = 1.0
    patience: PositiveInt = 2

    vocabulary: PositiveInt = 25_000  # at most
    min_count: PositiveInt = 5
    embedding: PositiveInt = 300
    hidden: Annotated[int, Field(gt=0, multiple_of=2)] = 512  # an encoder has half of it in each direction
    dropout: Share = 0.1
    history_tokens: Annotated[int, Field(ge=2)] = 32
    reply_tokens: PositiveInt = 28
    beam: PositiveInt = 5
    length_power: Annotated[float, Field(ge=0)] = 1.0  # a reply scores its log-probability over its length to this


class CollectingSettings(Seq2SeqSettings):
    candidates: PositiveInt = 48


class CopyingSettings(CollectingSettings):
    transe: PositiveInt = 64
    provenance: bool = False  # whether a candidate's vector also says how the collector came by it
