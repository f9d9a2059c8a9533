"""The examples of docs/queries.md give what the page says."""

import json
import re
from pathlib import Path

import pytest

from walktalk.errors import WalktalkError

PAGE = (Path(__file__).parents[2] / "docs" / "queries.md").read_text("utf-8")
EXAMPLES = re.findall(r"```json\n(.*?)```\n(gives|fails with) `(.*?)`", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def documented():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return names["bot"]


def test_every_example_has_its_result():
    assert len(EXAMPLES) == PAGE.count("```json") > 0


@pytest.mark.parametrize(("query", "outcome", "expected"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(documented, query, outcome, expected):
    if outcome == "gives":
        table = documented.query(query).table
        assert json.dumps(table.rows if table else []) == expected
    else:
        with pytest.raises(WalktalkError, match=re.escape(expected)):
            documented.query(query)
