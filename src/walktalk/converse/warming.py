"""Paying the costs of a first turn in advance: compiling kernels, opening ONNX sessions and filling caches."""

from walktalk.converse.model import Model
from walktalk.converse.turn import take_turn
from walktalk.graph.table import LARGE
from walktalk.read.dialogue import Message

LONGEST_NAME = 200  # characters of a name that go into a warming message


def warm_up(model: Model) -> None:
    """Take one remark and one question, which between them use every part of the model."""
    graph = model.graph
    name = graph.names[0][:LONGEST_NAME]
    questions = [f"What is the {relation[:LONGEST_NAME]} of {name}?" for relation in graph.relations[:1]]
    talk = not model.settings.talk.get("base_url")  # an LLM endpoint may charge for each call
    if model.understanding.parser is not None:
        model.understanding.parser.stage.prepare()
    if graph.schema.membership.induced and len(graph.edge_tail) <= LARGE:
        graph.schema.properties(None)  # induced types overlap, so their queries read the columns of all entities
    for text in (f"I like {name}.", *questions):
        take_turn(model, [Message(role="user", content=text)], None, talk).ranking()
