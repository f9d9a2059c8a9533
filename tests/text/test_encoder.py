import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

import walktalk
from walktalk.errors import WalktalkError
from walktalk.graph.strings import Strings
from walktalk.text import convert, names
from walktalk.text.encoder import FILES, MAX_TOKENS, Encoder, products, unit
from walktalk.text.names import NameVectors
from walktalk.text.static import StaticVectors
from walktalk.text.store import TextStore
from walktalk.training.nn.bert import Bert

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


def shrinking(encoder, share):
    """An adapter that takes a share off every linear layer."""
    adapter = {}
    for name, (outputs, _) in encoder.checkpoint.linear_layers().items():
        adapter[f"{name}.up"] = -share * np.eye(outputs, dtype=np.float32)
        adapter[f"{name}.down"] = encoder.checkpoint.weights[f"{name}.weight"]
    return adapter


@pytest.mark.parametrize("which", ["encoder", "albert"])
def test_onnx_states_equal_those_of_the_torch_pass_that_training_and_a_gpu_use(request, which):
    ours = request.getfixturevalue(which)
    adapter = shrinking(ours, 0.2) if which == "albert" else {}
    theirs, encoded = Bert(ours.checkpoint, adapter), dict(ours.adapted(adapter).run(TEXTS))
    for at, ids in enumerate(ours.token_ids(TEXTS)):
        layers = [states[0] for states in theirs.layers([ids])]
        np.testing.assert_allclose(encoded[at].states, layers[-1], atol=1e-4)
        np.testing.assert_allclose(encoded[at].inner[1], layers[max(2 * len(layers) // 3 - 1, 0)], atol=1e-4)


@pytest.mark.parametrize("which", ["encoder", "albert"])
def test_int8_states_are_near_those_in_float32(request, which):
    exact = request.getfixturevalue(which)
    adapter = shrinking(exact, 0.6) if which == "albert" else {}  # weights that large would magnify any rounding
    runs = (one.adapted(adapter).run(TEXTS) for one in (exact.quantised(), exact))
    for (_, rough), (_, fine) in zip(*runs, strict=True):
        cosines = (unit(rough.states) * unit(fine.states)).sum(axis=1)
        assert 0.97 < cosines.min() < 0.999999


def test_an_adapter_counts_in_int8(encoder):
    adapter = shrinking(encoder, 0.3)
    rough = encoder.quantised().adapted(adapter)
    assert rough.precision == "int8"
    assert (rough.vectors(TEXTS) * encoder.adapted(adapter).vectors(TEXTS)).sum(axis=1).min() > 0.98
    assert (rough.vectors(TEXTS) * encoder.vectors(TEXTS)).sum(axis=1).max() < 0.9


def test_a_model_is_converted_once_and_again_if_its_cached_file_is_damaged(albert, tmp_path, monkeypatch):
    conversions, to_onnx = [], convert.to_onnx
    monkeypatch.setattr(convert, "to_onnx", lambda *arguments: conversions.append(1) or to_onnx(*arguments))
    monkeypatch.setenv("WALKTALK_CACHE", str(tmp_path))
    first = albert.quantised().vectors(TEXTS)
    assert np.array_equal(albert.quantised().vectors(TEXTS), first)
    assert len(conversions) == 1
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-9] + b"overwrite")
    assert np.array_equal(albert.quantised().vectors(TEXTS), first)
    assert len(conversions) == 2


def test_the_cache_keeps_only_the_latest_conversions(albert, tmp_path, monkeypatch):
    monkeypatch.setenv("WALKTALK_CACHE", str(tmp_path))
    monkeypatch.setattr("walktalk.text.runtime.KEPT", 2)
    (tmp_path / "mine.onnx").touch()
    for share in (0.1, 0.2, 0.3, 0.4):
        albert.adapted(shrinking(albert, share)).vectors(TEXTS)
    assert sorted(file.name[:4] for file in tmp_path.iterdir()) == ["enco", "enco", "mine"]


def test_it_encodes_with_no_cache_folder(albert, tmp_path, monkeypatch):
    expected = albert.quantised().vectors(TEXTS)
    (tmp_path / "file").touch()
    monkeypatch.setenv("WALKTALK_CACHE", str(tmp_path / "file" / "cache"))
    assert np.array_equal(albert.quantised().vectors(TEXTS), expected)


def test_a_new_upload_of_the_default_encoder_is_not_taken(encoder, tmp_path):
    """In a hub cache whose `main` has moved on to other weights."""
    repository = tmp_path / encoder.folder.parents[1].name
    shutil.copytree(encoder.folder, repository / "snapshots" / encoder.revision)
    (newer := repository / "snapshots" / ("f" * 40)).mkdir()
    for file in FILES:
        (newer / file).write_text("another upload")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(newer.name)
    script = f"from walktalk.text.encoder import Encoder; print(Encoder.fetch({encoder.name!r}).revision)"
    env = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip() == encoder.revision


def test_a_model_stored_in_bfloat16_is_read(albert, tmp_path):
    albert.save(tmp_path / "copy")
    file = tmp_path / "copy" / "model.safetensors"
    save_file({name: weight.bfloat16() for name, weight in load_file(file).items()}, file)
    assert (Encoder.fetch(str(file.parent)).vectors(TEXTS) * albert.vectors(TEXTS)).sum(axis=1).min() > 0.98


def test_the_runtime_keeps_no_telemetry(cli, model, tmp_path):
    env = {key: value for key, value in os.environ.items() if not key.startswith(("ORT_", "XDG_"))}
    assert cli("ask", model, "Who directed Ponyo?", env=env | {"HOME": str(tmp_path)}).returncode == 0
    assert not list(tmp_path.rglob("*onnx*"))


@given(st.integers(0, 2**32 - 1), st.integers(0, 9))
def test_products(seed, rows):
    first, second = (torch.randn(n, 37, generator=torch.Generator().manual_seed(seed + n)) for n in (rows, 11))
    np.testing.assert_allclose(products(first.numpy(), second.numpy()), first @ second.T, atol=1e-4)


def test_a_large_graph_stores_a_projection_for_its_names_and_answers_the_same_after_saving(
    sample, tmp_path, monkeypatch
):
    monkeypatch.setattr(names, "STORED", 10)
    talk, bot = [{"role": "user", "content": "I liked miyazaki."}], walktalk.Bot.load(sample / "graph.csv")
    bot.add([("Zorblat Rising", "directed by", "Hayao Miyazaki")])
    bot.save(tmp_path / "model")
    assert sorted(file.stem for file in tmp_path.glob("model/*/names/*")) == ["person", "projection"]
    assert walktalk.Bot.load(tmp_path / "model").walk(talk) == bot.walk(talk)
    assert bot.walk(talk)[0].triples[0][0].endswith(" Miyazaki")


def test_a_large_graph_that_was_saved_with_no_projection_keeps_the_encoders_vectors(albert, tmp_path, monkeypatch):
    everything = np.arange(len(TEXTS))
    expected = NameVectors(Strings.pack(TEXTS), albert)[everything]
    monkeypatch.setattr(names, "STORED", 1)
    vectors = NameVectors(Strings.pack(TEXTS), albert)
    vectors.save(tmp_path)
    (tmp_path / "projection.npy").unlink()
    vectors.load(tmp_path)
    assert np.array_equal(vectors[everything], expected)


def test_static_vectors_are_near_the_encoders_for_unseen_names_and_the_same_in_any_batch(encoder, graph):
    encoder, texts = encoder.quantised(), list(graph.names)
    static, unseen = StaticVectors(encoder, Strings.pack([*texts[::3], *texts[1::3]])), texts[2::3]
    found = static.vectors([*unseen, ""])
    nearest = (found[:-1] @ encoder.vectors(unseen).T).argmax(axis=1)
    assert (nearest == np.arange(len(unseen))).mean() > 0.4  # by chance, it is about 0.01
    assert np.isfinite(found).all()
    assert np.array_equal(static.vectors(unseen[5:6])[0], found[5])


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
