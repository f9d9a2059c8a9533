"""The default walker's settings, chosen on OpenDialKG's validation dialogues."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from walktalk.settings import Share
from walktalk.walk.walker import WalkSettings

Group = Literal["wording", "similarity", "mentions", "story", "nearness", "counts", "structure"]

UNNEEDED: tuple[Group, ...] = ("wording", "similarity", "nearness")  # by a walker that many dialogues have taught


class AttnIOSettings(WalkSettings):
    epochs: Annotated[int, Field(ge=0)] = 8
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-3
    weight_decay: Annotated[float, Field(ge=0)] = 0.2
    patience: PositiveInt = 2
    averaging: Share = 0.3

    members: PositiveInt = 3  # networks trained side by side, whose scores are averaged
    dim: PositiveInt = 48
    name_dim: Annotated[int, Field(ge=0)] = 4  # what an edge's score sees of its tail's name; more overfits
    edge_gain: PositiveFloat = 12.0  # of the network's opinion of an edge, against the prior's
    dropout: Share = 0.25
    text_dropout: Share = 0.5
    inflow: bool = True
    memory: bool = True  # counts from the training dialogues as features
    without: tuple[Group, ...] = ()  # features to leave out, for an ablation
    # With no `UNNEEDED` features, and no encoder for messages. None lets training choose, and is not lean until then.
    lean: bool | None = Field(default=None, exclude_if=lambda lean: lean is False)
    mined: Annotated[float, Field(ge=0)] = 0.5  # the weight of labels mined from the text; 0 mines none
    sampled: PositiveInt = 48  # about how many of an entity's edges a training step scores
    shortlist: Annotated[int, Field(ge=0)] = 32  # edges of one entity and relation that an answer scores; 0 is all

    @property
    def left_out(self) -> frozenset[Group]:
        return frozenset((*self.without, *(UNNEEDED if self.lean else ())))
