"""A research model answers with the same torch network that it trains, so it is its own learner."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from safetensors.torch import load_file, save_file
from torch import nn

from walktalk.graph import Graph
from walktalk.graph.change import Change
from walktalk.link import Linker
from walktalk.read.dialogue import Message
from walktalk.settings import Recipe
from walktalk.talk.talker import Brief, TrainedTalker
from walktalk.text.embeddings import Embeddings
from walktalk.training.learners import TalkerLearner, WalkerLearner
from walktalk.walk import Walker, WalkSettings


class _SelfExporting(nn.Module):
    def exported(self) -> Self:
        return self.eval()

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        weights = {name: value.cpu().contiguous() for name, value in self.state_dict().items()}
        save_file(weights, folder / "weights.safetensors")

    def load(self, folder: Path) -> None:
        self.load_state_dict(load_file(folder / "weights.safetensors"))
        self.eval()


class ResearchWalker(_SelfExporting, WalkerLearner, Walker):
    has_entity_weights = True

    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: WalkSettings) -> None:
        nn.Module.__init__(self)
        Walker.__init__(self, graph, linker, embeddings, settings)


class ResearchTalker(_SelfExporting, TalkerLearner, TrainedTalker):
    def __init__(self, graph: Graph, linker: Linker, embeddings: Embeddings, settings: Recipe) -> None:
        nn.Module.__init__(self)
        TrainedTalker.__init__(self, graph, linker, embeddings, settings)

    def reply(self, history: Sequence[Message]) -> str:
        """Its best reply by itself: with no walker, parser or check."""
        return next((draft.text for draft in self.drafts(Brief(history, ()))), "")

    def after(self, change: Change, linker: Linker, embeddings: Embeddings) -> Self:
        moved = super().after(change, linker, embeddings)
        moved._modules = dict(self._modules)  # so that a layer can be replaced in the copy alone
        return moved
