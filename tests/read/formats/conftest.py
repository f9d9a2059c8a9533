import logging

import pytest

from walktalk.read import read_graph


@pytest.fixture(autouse=True)
def warnings_reach_caplog(monkeypatch):
    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)


@pytest.fixture
def write(tmp_path):
    def write(content, name="g.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    """Text and bytes are a file's content; anything else is the source itself."""

    def read(source, entities=None, **layout):
        source = write(source) if isinstance(source, str | bytes) else source
        return read_graph(source, write(entities, "e.csv") if isinstance(entities, str) else entities, layout)

    return read


@pytest.fixture(scope="session")
def facts():
    """A graph's facts in names, or in ids, each followed by its sources."""

    def facts(graph, ids=False):
        texts = graph.ids if ids else graph.names
        stored = [
            (edge, *graph.fact(edge)) for edge in range(len(graph.edge_tail)) if graph.edge_relation[edge] % 2 == 0
        ]
        return {(texts[h], graph.relations[r], texts[t], *graph.sources_of(edge)) for edge, h, r, t in stored}

    return facts


@pytest.fixture(scope="session")
def types():
    return lambda graph: {graph.names[at]: graph.types[kind] for at, kind in enumerate(graph.type_of) if kind >= 0}
