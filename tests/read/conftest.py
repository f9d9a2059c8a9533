import pytest


@pytest.fixture(scope="session")
def cells():
    """A property's values as written, each with the name of its owner, in order."""

    def cells(graph, type_, relation):
        column = graph.schema.column(type_, relation)
        return sorted((graph.names[int(owner)], column.text(row)) for row, owner in enumerate(column.owners))

    return cells
