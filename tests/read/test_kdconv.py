import pytest

from walktalk.errors import WalktalkError
from walktalk.read.kdconv import holds_kdconv, kdconv_facts

PALACE = [["故宫", "周边景点", "天坛"], ["故宫", "门票", " 60元\xa0"], ["故宫", "建成", 1420]]


def test_cells_become_tidy_texts():
    value = {"故宫": PALACE, "天坛": []}
    assert holds_kdconv(value)
    assert [tail for _, _, tail in kdconv_facts(value)] == ["天坛", "60元", "1420"]


@pytest.mark.parametrize("value", [PALACE, {"triples": PALACE}, {"故宫": PALACE, "version": 1}, {"a": ["a"]}, {}, None])
def test_other_json_is_not_kdconv(value):
    assert not holds_kdconv(value)


@pytest.mark.parametrize("row", [["故宫", "电话", " "], ["故宫", "~", "x"], [None, "电话", "1"]])
def test_an_empty_cell_is_a_warning_or_an_error(row, caplog):
    assert len(list(kdconv_facts({"故宫": [*PALACE, row]}))) == 3
    assert "1 (the first is triple 4 of '故宫')" in caplog.text
    with pytest.raises(WalktalkError, match="triple 4 of '故宫' has an empty cell"):
        list(kdconv_facts({"故宫": [*PALACE, row]}, strict=True))


@pytest.mark.parametrize("row", [["故宫", "电话"], ["故宫", "电话", ["1"]], "abc"])
def test_a_row_that_is_no_triple_is_named(row):
    with pytest.raises(WalktalkError, match="triple 4 of '故宫' is not a list of three"):
        list(kdconv_facts({"故宫": [*PALACE, row]}))
