import shutil

import numpy as np
import pytest
import torch

from walktalk.errors import WalktalkError
from walktalk.graph.strings import Strings
from walktalk.text.encoder import FILES, MAX_TOKENS, Encoder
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


def test_a_vector_is_the_same_to_the_bit_in_any_batch(encoder, graph):
    names = list(graph.names)[:60]
    together = encoder.vectors(names)
    assert np.array_equal(encoder.vectors(names[::-1])[::-1], together)
    for at in (0, 17, 59):
        assert np.array_equal(encoder.vectors([names[at]])[0], together[at])


def test_lazy_and_filled_name_vectors_are_the_same(encoder, tmp_path):
    lazy, filled = (NameVectors(Strings.pack(TEXTS), encoder) for _ in range(2))
    filled.fill(TextStore(encoder, tmp_path / "texts.db"))
    assert np.array_equal(lazy[np.array([1])], filled[np.array([1])])
    assert (lazy.table.any(axis=1).sum(), filled.table.any(axis=1).sum()) == (1, len(TEXTS))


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
