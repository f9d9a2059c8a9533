import numpy as np
import torch
from safetensors.torch import load, save

from walktalk.read.dialogue import Dialogue, alternating, cut_turns
from walktalk.training.nn.meta_paths import MetaPaths, mine


def fitted(parts, *texts):
    graph, linker, embeddings = parts
    turns, _ = cut_turns([Dialogue(messages=alternating(texts))], graph)
    paths = MetaPaths(graph.size, 8, 6)
    paths.fit_statistics(turns, graph, linker, embeddings.exact)
    return paths


def test_mining_counts_type_trigrams_within_conversations():
    actor, film = 0, 1
    type_of = np.array([actor, actor, film, film, film])
    found = mine([[0, 2, 3, 4], [1, 3, 3, 4], [0, 2], [1, 3, 4, 0]], type_of, count=2)
    assert list(found.items()) == [((actor, film, film), [(1, 3, 4), (0, 2, 3)]), ((film, film, actor), [(3, 4, 0)])]


def test_covering_gives_each_type_a_meta_path_before_any_gets_two():
    conversations, type_of = [[0, 1, 2]] * 3 + [[3, 1, 2]] * 2 + [[0, 1, 3]], np.array([0, 0, 0, 1])
    assert list(mine(conversations, type_of, 2)) == [(0, 0, 0), (1, 0, 0)]
    assert list(mine(conversations, type_of, 2, covering=True)) == [(0, 0, 0), (0, 0, 1)]


def test_meta_paths_follow_the_order_of_mention_and_survive_saving(graph, parts):
    paths = fitted(parts, "Is Ponyo fantasy?", "Yes, like Spirited Away.", "And Porco Rosso?")
    assert sorted(paths.describe()["meta_paths"]) == ["film → genre → film", "genre → film → film"]
    assert paths().any(dim=1).tolist() == [True] * 2 + [False] * 8
    fresh = MetaPaths(graph.size, 8, 6)
    fresh.load_state_dict(load(save(paths.state_dict())))
    assert fresh.describe() == paths.describe()
    assert torch.equal(fresh(), paths())


def test_dialogues_without_names_give_no_meta_path(parts):
    paths = fitted(parts, "Hello", "Hi!")
    assert paths.describe()["meta_paths"] == []
    assert paths.ends.tolist() == [-1] * 10
    assert not paths().any()
