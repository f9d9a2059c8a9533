"""What sets each compared walker apart, on a graph small enough to list every walk."""

import numpy as np
import pytest
import torch

from walktalk.graph import build_graph
from walktalk.graph.routes import spelled_routes
from walktalk.graph.scope import Scope
from walktalk.read.dialogue import Label, Message, Turn
from walktalk.research.sampling import subgraph
from walktalk.research.walkers.baselines.attnflow import AttnFlow
from walktalk.research.walkers.baselines.choices import choices_along, sampled
from walktalk.research.walkers.baselines.dialkg import DialKGWalker
from walktalk.research.walkers.baselines.ext_ed import ExtED
from walktalk.research.walkers.baselines.layers import Reader
from walktalk.research.walkers.baselines.seq2path import Seq2Path
from walktalk.research.walkers.baselines.seq2seq import Seq2Seq
from walktalk.research.walkers.baselines.tri_lstm import TriLSTM
from walktalk.research.walkers.paper.batch import Subgraphs
from walktalk.text.store import TextStore
from walktalk.training.nn import transe

GRAPH = build_graph([tuple(fact) for fact in ["ApB", "AqB", "ApC", "BqC", "BpD", "CqE", "CpF", "DqG", "HpA", "HqI"]])
A, B, C, D = range(4)
ROUTE = spelled_routes(GRAPH, [("A", "p", "B"), ("B", "p", "D")])[0]
HISTORY = (Message(role="assistant", content="Hello there."), Message(role="user", content="Tell me more."))
UNMASKED, MASKED = [Seq2Seq, ExtED], [TriLSTM, Seq2Path, DialKGWalker]


def turn(route, starts=(A,)):
    return Turn(0, HISTORY, None, (Label(starts, GRAPH.entities_on(route)[-1:], (route,)),))


@pytest.fixture(scope="module")
def store(encoder, tmp_path_factory):
    return TextStore(encoder, tmp_path_factory.mktemp("cache") / "texts.sqlite")


@pytest.fixture(scope="module")
def make(store, tiny_albert, parts_of):
    own = parts_of(GRAPH)

    def made(kind, **settings):
        torch.manual_seed(0)
        sizes = {"encoder": str(tiny_albert), "dim": 10} if kind is AttnFlow else {"hidden": 8, "transe": 6}
        walker = kind(*own, kind.Settings(**sizes | settings))
        walker.fit_statistics([turn(ROUTE)], store)
        for weight in walker.parameters():
            weight.data.normal_(std=0.4)
        return walker.eval()

    return made


def walks_from(entities, hops):
    """The entities of every walk that goes on from these."""
    longer = [(*entities, tail) for tail in set(GRAPH.neighbours(entities[-1]).tolist()) - set(entities) if hops]
    return {*longer, *(walk for path in longer for walk in walks_from(path, hops - 1))}


@pytest.mark.parametrize("hops", [1, 3])
@pytest.mark.parametrize("kind", [*UNMASKED, *MASKED, AttnFlow])
def test_it_ranks_just_the_walks_that_exist_and_only_a_mask_gives_them_everything(kind, hops, make):
    walker = make(kind, hops=hops)
    walk = walker.walk(HISTORY, [A, C], 1000, trace=True)
    paths = [GRAPH.entities_on(route) for route, _ in walk.routes]
    assert set(paths) == walks_from((A,), hops) | walks_from((C,), hops)
    assert (len(paths) > len(set(paths))) == (kind is DialKGWalker)  # it alone tells parallel edges apart
    assert [sum(step.nodes.values()) for step in walk.trace] == pytest.approx([1] * (hops + 1), abs=1e-5)
    assert (sum(score for _, score in walk.routes) == pytest.approx(1)) == (kind in MASKED)
    assert [route for route, _ in walker.walk(HISTORY, [A, C], 3).routes] == [route for route, _ in walk.routes[:3]]


@pytest.mark.parametrize("relation", "pq")
@pytest.mark.parametrize("kind", [*UNMASKED, *MASKED])
def test_a_scope_finds_either_of_two_parallel_edges(kind, relation, make):
    routes = make(kind).walk(HISTORY, [A], 100, scope=Scope.of(GRAPH, [relation])).routes
    assert spelled_routes(GRAPH, [("A", relation, "B")])[0] in dict(routes)


@pytest.mark.parametrize("hops", [2, 3])
@pytest.mark.parametrize("kind", [Seq2Seq, TriLSTM, Seq2Path])
def test_the_loss_is_minus_the_log_of_the_ranked_score(kind, hops, make, store):
    walker, routes = make(kind, hops=hops), [ROUTE, ROUTE[:1]]
    scores = {GRAPH.entities_on(route): score for route, score in walker.walk(HISTORY, [A, C], 1000).routes}
    expected = -np.mean([np.log(scores[GRAPH.entities_on(route)]) for route in routes])
    batch = walker.examples([turn(route, (A, C)) for route in routes], store, True)
    assert walker(batch).item() == pytest.approx(expected, rel=1e-4)


def test_the_sampled_softmax_tends_to_the_whole_one(make, store):
    walker = make(Seq2Seq, dropout=0, negatives=20_000)
    batch = walker.examples([turn(ROUTE)], store, True)
    assert walker.train()(batch).item() == pytest.approx(walker.eval()(batch).item(), rel=0.02)


def test_sampled_edges_keep_the_label_and_stand_for_the_rest():
    _, choices = choices_along(GRAPH, [ROUTE] * 2000, 2, by_edge=True)
    few = sampled(GRAPH, choices, 1, np.random.default_rng(0))
    assert few.taken.sum() == choices.taken.sum() == 4000
    assert len(few.taken) < 0.7 * len(choices.taken)
    assert few.stands_for.sum() == pytest.approx(len(choices.taken), rel=0.03)


def test_the_margin_loss_is_the_mean_violation(make):
    _, choices = choices_along(GRAPH, [ROUTE[:1]], 1, by_edge=True)  # A's first edge, of four
    assert make(DialKGWalker, margin=1).costs(torch.tensor([2.0, 0.5, 1.5, 3.0]), choices, 1).item() == pytest.approx(
        2.5 / 3
    )


def test_ext_ed_is_also_taught_the_mean_of_the_neighbours(make, store):
    walker = make(ExtED)
    [one] = walker.examples([turn(ROUTE)], store, True)
    error = walker.knowledge(walker.listen([one.said]).first) - walker.transe[GRAPH.neighbours(A).tolist()].mean(0)
    score = dict(walker.walk(HISTORY, [A], 100).routes)[ROUTE]
    assert walker([one]).item() == pytest.approx(error.square().mean().item() - np.log(score), rel=1e-4)


def test_attnflow_hands_on_attention_from_first_states_plus_the_context(make, store):
    walker = make(AttnFlow)
    [one] = walker.examples([turn(ROUTE)], store, True)
    graphs = Subgraphs.of(GRAPH, [(one.starts, *subgraph(GRAPH, one.starts, 2))])
    h = walker.entities[graphs.entities] + walker.w_c(torch.as_tensor(one.heard))
    attention, loss = torch.as_tensor(graphs.entities == A).float(), 0
    for entity in (B, D):
        attention, _ = walker.outflow(h, walker.relations, graphs.edges, attention)
        loss -= attention[graphs.nodes(0, [entity])].log().item()
    assert walker([one]).item() == pytest.approx(loss, rel=1e-4)


def test_a_reader_equals_a_bidirectional_lstm_on_each_unpadded_row():
    reader, lstm, words = Reader(3, 4, both_ways=True), torch.nn.LSTM(3, 2, bidirectional=True), torch.randn(2, 5, 3)
    lstm.load_state_dict(dict(zip(lstm.state_dict(), reader.state_dict().values(), strict=True)))
    context = reader(words, torch.arange(5) < torch.tensor([[5], [2]]))
    for row, length in enumerate((5, 2)):
        states, (last, _) = lstm(words[row, :length])
        torch.testing.assert_close((context.states[row, :length], context.first[row]), (states, last.flatten()))


def test_transe_is_trained_once_for_a_cache_and_again_if_that_is_damaged(tmp_path, monkeypatch):
    first = transe.cached_transe(GRAPH, 4, tmp_path)
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:50])
    torch.testing.assert_close(transe.cached_transe(GRAPH, 4, tmp_path), first)
    monkeypatch.delattr(transe, "train_transe")
    torch.testing.assert_close(transe.cached_transe(GRAPH, 4, tmp_path), first)
