"""The examples of docs/queries.md give what the page says."""

import json
import re
from pathlib import Path

import pytest

from walktalk.errors import WalktalkError
from walktalk.query import run

PAGE = (Path(__file__).parents[2] / "docs" / "queries.md").read_text("utf-8")
EXAMPLES = re.findall(r"```json\n(.*?)```\n(gives|fails with) `(.*?)`", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def graph():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return names["graph"]


def test_every_example_has_its_result():
    assert len(EXAMPLES) == PAGE.count("```json") > 0


@pytest.mark.parametrize(("query", "outcome", "expected"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(graph, query, outcome, expected):
    if outcome == "gives":
        assert json.dumps(run(graph, query).rows) == expected
    else:
        with pytest.raises(WalktalkError, match=re.escape(expected)):
            run(graph, query)
