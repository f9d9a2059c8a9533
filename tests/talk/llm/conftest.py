import pytest

from walktalk.read.dialogue import Message
from walktalk.talk import Brief


@pytest.fixture
def brief(graph):
    """Make the brief whose answer is every fact with this head and relation."""

    def make(head="Spirited Away", relation="directed by", said=("Who made Spirited Away?",), graph=graph):
        edges = range(len(graph.edge_tail))
        routes = [(edge,) for edge in edges if graph.triple(edge)[:2] == (head, relation)]
        return Brief([Message(role="user", content=text) for text in said], [], routes)

    return make


@pytest.fixture
def failure(caplog):
    """Check that a talker yields nothing and warns once, and return the warning."""

    def run(talker, brief):
        caplog.clear()
        assert list(talker.drafts(brief)) == []
        (record,) = [record for record in caplog.records if record.name.startswith("walktalk")]
        assert record.levelname == "WARNING"
        return record.getMessage()

    return run
