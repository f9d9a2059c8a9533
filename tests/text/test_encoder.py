import os
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import walktalk
from walktalk.compiled import frozen
from walktalk.errors import WalktalkError
from walktalk.graph.strings import Strings
from walktalk.text import names
from walktalk.text.encoder import FILES, MAX_TOKENS, Encoder, products, unit
from walktalk.text.names import NameVectors
from walktalk.text.store import TextStore

TEXTS = ["Ponyo", "Who directed Nausicaä of the Valley of the Wind?", "", "故宫 🙂"]


@pytest.fixture(scope="module")
def albert(encoder, tmp_path_factory):
    from transformers import AlbertConfig, AlbertModel

    folder = tmp_path_factory.mktemp("albert")
    torch.manual_seed(0)
    sizes = {"embedding_size": 8, "hidden_size": 16, "intermediate_size": 24, "num_attention_heads": 2}
    config = AlbertConfig(vocab_size=30522, num_hidden_layers=3, initializer_range=0.5, **sizes)
    AlbertModel(config).save_pretrained(folder)
    shutil.copyfile(encoder.folder / "tokenizer.json", folder / "tokenizer.json")
    return Encoder.fetch(str(folder))


@pytest.mark.parametrize("which", ["encoder", "albert"])
def test_states_equal_those_of_transformers(request, which):
    from tokenizers import Tokenizer
    from transformers import AutoModel

    ours = request.getfixturevalue(which)
    theirs = AutoModel.from_pretrained(ours.folder).eval()
    tokenizer = Tokenizer.from_file(str(ours.folder / "tokenizer.json"))
    tokenizer.no_padding()
    encoded = dict(ours.run(TEXTS))
    for at, text in enumerate(TEXTS):
        expected = theirs(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0].detach()
        np.testing.assert_allclose(encoded[at].states, expected.numpy(), atol=1e-4)


@pytest.mark.parametrize("which", ["encoder", "albert"])
def test_int8_states_are_near_those_in_float32(request, which):
    exact = request.getfixturevalue(which)
    if which == "albert":  # with weights this large, it would magnify any rounding
        exact = exact.changed(
            {name: -0.6 * exact._model.weights[f"{name}.weight"] for name in exact._model.linear_layers()}
        )
    for (_, rough), (_, fine) in zip(exact.quantised().run(TEXTS), exact.run(TEXTS), strict=True):
        cosines = (unit(rough.states) * unit(fine.states)).sum(axis=1)
        assert 0.97 < cosines.min() < 0.999999


def test_changed_layers_count_in_int8(encoder):
    changes = {name: -0.3 * encoder._model.weights[f"{name}.weight"] for name in encoder._model.linear_layers()}
    rough = encoder.quantised().changed(changes)
    assert rough.precision == "int8"
    assert (rough.vectors(TEXTS) * encoder.changed(changes).vectors(TEXTS)).sum(axis=1).min() > 0.98
    assert (rough.vectors(TEXTS) * encoder.vectors(TEXTS)).sum(axis=1).max() < 0.9


def test_the_runtime_keeps_no_telemetry(cli, model, tmp_path):
    env = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    assert cli("ask", model, "Who directed Ponyo?", env=env | {"HOME": str(tmp_path)}).returncode == 0
    assert not list(tmp_path.rglob("*onnx*"))


@given(st.integers(0, 2**32 - 1), st.integers(0, 9))
def test_products(seed, rows):
    first, second = (torch.randn(n, 37, generator=torch.Generator().manual_seed(seed + n)) for n in (rows, 11))
    np.testing.assert_allclose(products(first.numpy(), second.numpy()), first @ second.T, atol=1e-4)


def test_every_half_is_widened_exactly():
    halves = np.arange(1 << 16).astype(np.uint16).reshape(256, 256)
    wide, expected = np.empty(halves.shape, "f4"), halves.view(np.float16)
    names._widen(frozen(halves, np.uint16), np.arange(256, dtype=np.int32), wide.view(np.uint32), wide)
    assert np.array_equal(wide[np.isfinite(expected)], expected[np.isfinite(expected)])


def test_a_large_graph_stores_no_names_and_answers_the_same(sample, tmp_path, monkeypatch):
    question = [{"role": "user", "content": "Who directed Ponyo?"}]
    answers = []
    for folder, stored in (("small", names.STORED), ("large", 10)):
        monkeypatch.setattr(names, "STORED", stored)
        answers.append(walktalk.train(sample / "graph.csv", tmp_path / folder, epochs=0).reply(question))
    assert answers[0] == answers[1]
    assert [file.parts[-4] for file in tmp_path.glob("*/*/names/vectors.npy")] == ["small"]


@pytest.mark.parametrize("int8", [False, True])
def test_a_vector_is_the_same_to_the_bit_in_any_batch(encoder, graph, int8):
    encoder = encoder.quantised() if int8 else encoder
    texts = list(graph.names)[:60]
    together = encoder.vectors(texts)
    assert np.array_equal(encoder.vectors(texts[::-1])[::-1], together)
    for at in (0, 17, 59):
        assert np.array_equal(encoder.vectors([texts[at]])[0], together[at])


def test_lazy_and_filled_name_vectors_are_the_same(encoder, tmp_path):
    lazy, filled = (NameVectors(Strings.pack(TEXTS), encoder) for _ in range(2))
    filled.fill(TextStore(encoder, tmp_path / "texts.db"))
    assert np.array_equal(lazy[np.array([1])], filled[np.array([1])])
    assert (lazy.encoded, filled.encoded) == (1, len(TEXTS))


def test_of_a_long_text_the_end_is_read(albert):
    first, second = albert.vectors([start + " and" * MAX_TOKENS for start in ("cats", "dogs")])
    assert np.array_equal(first, second)


def test_the_store_encodes_a_text_once(albert, tmp_path, monkeypatch):
    seen, run = [], albert.run
    monkeypatch.setattr(albert, "run", lambda texts, *rest: seen.extend(texts) or run(texts, *rest))
    first = TextStore(albert, tmp_path / "texts.db").vectors(["a", "b", "a"], "test")
    second = TextStore(albert, tmp_path / "texts.db").vectors(["c", "b"], "test")
    assert seen == ["a", "b", "c"]
    assert np.array_equal(first[1], second[1])


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("damage", [lambda f: f.unlink(), lambda f: f.write_bytes(f.read_bytes()[:100])])
def test_a_damaged_folder_is_a_clear_error(albert, tmp_path, file, damage):
    albert.save(tmp_path / "copy")
    damage(tmp_path / "copy" / file)
    with pytest.raises(WalktalkError, match=r"copy is .*damaged"):
        Encoder.fetch(str(tmp_path / "copy"))
