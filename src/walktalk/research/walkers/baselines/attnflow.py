"""`attnflow` (Jung et al., 2020): AttnIO without the incoming flow."""

from torch import Tensor, nn

from walktalk.research.walkers.paper.flows import Edges
from walktalk.research.walkers.paper.walker import PaperAttnIO, PaperSettings


class AttnFlowSettings(PaperSettings):
    pass


class AttnFlow(PaperAttnIO):
    """A node's state is its first one plus the projected context, at every step."""

    Settings = AttnFlowSettings
    gathers = False

    def _add_inflow(self, context: int) -> None:
        self.w_c = nn.Linear(context, self.settings.dim, bias=False)

    def _next_states(self, h: Tensor, step: int, edges: Edges, context: Tensor, turn: Tensor) -> Tensor:
        h = h[: len(turn)]
        return h if step else h + self.w_c(context).index_select(0, turn)
