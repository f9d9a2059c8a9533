import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk.errors import WalktalkError
from walktalk.read.files import lines, read_text
from walktalk.read.graphs import read_described


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["a,b,c\n", "Amélie,directed by,Jeunet\n", "½,is,£5\n", "é,charset=cp1252,x\n"])
def test_every_encoding_gives_the_same_text(tmp_path, encoding, text):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "f") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")) | st.text("→🙂✅½故"))
def test_valid_utf8_is_never_taken_for_anything_else(tmp_path_factory, name):
    file = tmp_path_factory.getbasetemp() / "utf8.csv"
    file.write_bytes(f"a,is,{name}\n".encode())
    assert read_text(file) == f"a,is,{name}\n"


LEGACY = {
    "cp1250": ("Wałęsa", "mieszka", "Gdańsk"),
    "cp1251": ("Толстой", "написал", "Война и мир"),
    "cp1252": ("Zoë", "lives in", "Köln"),
    "gbk": ("鲁迅", "作品", "狂人日记"),
    "cp932": ("宮崎駿", "監督", "となりのトトロ"),
    "utf-16": ("Zoë", "likes", "鲁迅"),
}


@pytest.mark.parametrize("encoding", LEGACY)
def test_a_detected_encoding_is_named(tmp_path, caplog, monkeypatch, encoding):
    monkeypatch.setattr(logging.getLogger("walktalk"), "propagate", True)
    (file := tmp_path / "g.csv").write_bytes(",".join(LEGACY[encoding]).encode(encoding))
    graph, notes = read_described(file, None, None)
    assert list(graph.names) == list(LEGACY[encoding][::2])
    named = notes[str(file)]["encoding"]
    assert file.read_bytes().decode(named) == ",".join(LEGACY[encoding])
    assert f"reading it as {named}" in caplog.text


def test_a_given_encoding_is_used_and_a_wrong_one_refused(tmp_path):
    (file := tmp_path / "g.csv").write_bytes("Zoë,lives in,Köln".encode("mac-roman"))
    assert list(read_described(file, None, {"encoding": "mac-roman"})[0].names) == ["Zoë", "Köln"]
    with pytest.raises(WalktalkError, match="not text in utf-8, which --encoding names: byte 3"):
        read_described(file, None, {"encoding": "utf-8"})
    for unknown in ("klingon", "hex", "a\0"):
        with pytest.raises(WalktalkError, match="unknown encoding"):
            read_described(file, None, {"encoding": unknown})


def test_an_accent_far_into_the_file_decides(tmp_path):
    text = "a,b,c\n" * 20_000 + "Amélie,b,c\n"
    (tmp_path / "f").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "f") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b"\xef\xbb\xbf", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"PK\x03\x04\x14\0\x06\0", "not a text file"),
        (bytes(range(1, 256)), "not a text file"),
    ],
)
def test_what_is_not_text_is_refused(tmp_path, data, cause):
    (tmp_path / "f.csv").write_bytes(data)
    with pytest.raises(WalktalkError, match=rf"f\.csv .*{cause}"):
        read_text(tmp_path / "f.csv")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(WalktalkError, match=r"cannot read .*gone\.csv: No such file"):
        read_text(tmp_path / "gone.csv")
    with pytest.raises(WalktalkError, match="cannot read"):
        read_text(tmp_path)


def test_lines_end_only_at_line_ends():
    assert lines("a\r\nb\rc\nd\u2028e\x0cf") == ["a", "b", "c", "d\u2028e\x0cf"]
