"""Each of the paper's equations against a version with plain loops over a dense edge list."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st

from walktalk.graph import build_graph
from walktalk.graph.routes import spelled_routes
from walktalk.read.dialogue import Label, Message, cut_turns, read_dialogues
from walktalk.research.sampling import subgraph
from walktalk.research.walkers.paper import products
from walktalk.research.walkers.paper.batch import Subgraphs
from walktalk.research.walkers.paper.walker import PaperAttnIO, PaperExample, PaperSettings
from walktalk.text.encoder import Encoder
from walktalk.text.store import TextStore

FACTS = [tuple(fact) for fact in ["ApB", "AqB", "ApC", "BqC", "BpD", "CqE", "CpF", "DqG", "HpA", "HqI"]]
HEADS, DIM = 2, 6


@pytest.fixture(scope="module", params=[1, 2, 3], ids="T={}".format)
def walker(request, tiny_albert, parts_of):
    torch.manual_seed(request.param)
    made = PaperAttnIO(*parts_of(build_graph(FACTS)), PaperSettings(dim=DIM, heads=HEADS, hops=request.param))
    made._build(Encoder.fetch(str(tiny_albert)))
    for weight in made.parameters():
        weight.data.normal_(std=0.4)
    return made.eval()


CONTEXT = torch.linspace(-1, 1, 32)
STARTS = np.array([0, 2])  # A and C


def whole(walker):
    return Subgraphs.of(walker.graph, [(STARTS, *subgraph(walker.graph, STARTS, walker.settings.hops))])


def dense(walker, graphs):
    """Node attention a⁰ … aᵀ and edge attention ã¹ … ãᵀ."""
    edges = list(zip(*(column.tolist() for column in graphs.edges), strict=True))
    h, r, size = walker.entities[graphs.entities], walker.relations, len(graphs.keys)
    inflow, outflow = walker.inflow, walker.outflow
    heads = [slice(k * DIM // HEADS, (k + 1) * DIM // HEADS) for k in range(HEADS)]
    a = torch.zeros(size)
    a[graphs.starts] = torch.stack([outflow.w_init(CONTEXT) @ h[i] for i in graphs.starts]).softmax(0)  # (6)
    on_nodes, on_edges = [a], []
    for _ in range(walker.settings.hops):
        updated = []
        for j in range(size):
            incoming = [h[i] + r[kind] for i, kind, tail in edges if tail == j]
            gathered = []
            for k in heads:
                alpha = torch.stack([F.leaky_relu(inflow.w_q(h[j])[k] @ inflow.w_k(x)[k]) for x in incoming])  # (3)
                gathered.append(alpha.softmax(0) @ torch.stack([inflow.w_m(x)[k] for x in incoming]))  # (1), (2)
            updated.append(inflow.w_h(torch.cat([*gathered, CONTEXT])))  # (4), (5)
        h = torch.stack(updated)
        flow, reached = torch.zeros(len(edges)), torch.zeros(size)
        for i in range(size):
            leaving = [e for e, edge in enumerate(edges) if edge[0] == i]
            keys = [outflow.w_k(h[edges[e][2]] + r[edges[e][1]]) for e in leaving]
            taus = [torch.stack([F.leaky_relu(outflow.w_q(h[i])[k] @ key[k]) for key in keys]) for k in heads]
            flow[leaving] = sum(tau.softmax(0) for tau in taus) / HEADS * on_nodes[-1][i]  # (8), (7)
        for e, (_, _, j) in enumerate(edges):
            reached[j] += flow[e]
        on_nodes.append(reached)
        on_edges.append(flow)
    return on_nodes, on_edges


@torch.no_grad()
def test_both_flows_equal_the_dense_equations_and_sum_to_one(walker):
    graphs = whole(walker)
    for found, expected in zip(walker.flow(graphs, CONTEXT[None]), dense(walker, graphs), strict=True):
        torch.testing.assert_close(torch.stack(found), torch.stack(expected), atol=1e-5, rtol=1e-4)
        assert [float(step.sum()) for step in found] == pytest.approx([1] * len(found), abs=1e-5)


@given(st.lists(st.integers(0, 8), min_size=1, max_size=3, unique=True), st.integers(0, 1000))
@torch.no_grad()
def test_the_compiled_flows_equal_those_in_pytorch(walker, starts, seed):
    starts, context = np.sort(starts), torch.randn(32, generator=torch.Generator().manual_seed(seed))
    graphs = Subgraphs.of(walker.graph, [(starts, *subgraph(walker.graph, starts, walker.settings.hops))])
    for found, expected in zip(walker._answer(graphs, context), walker.flow(graphs, context[None]), strict=True):
        np.testing.assert_allclose(found, torch.stack(expected), atol=1e-5, rtol=1e-3)


@torch.no_grad()
def test_paths_score_the_product_of_node_attention_and_take_the_strongest_edge(walker):
    graph, graphs, hops = walker.graph, whole(walker), walker.settings.hops
    on_nodes, on_edges = dense(walker, graphs)
    ranked = walker._walk(CONTEXT.numpy(), STARTS, k=1000).routes
    assert len({graph.entities_on(route) for route, _ in ranked}) == len(ranked) > 5
    for route, score in ranked:
        path = graph.entities_on(route)
        padded = [path[min(t, len(path) - 1)] for t in range(hops + 1)]
        product = np.prod([on_nodes[t][graphs.nodes(0, [entity])].item() for t, entity in enumerate(padded)])
        assert score == pytest.approx(product, rel=1e-3)  # (9)
    parallel = [spelled_routes(graph, [("A", name, "B")])[0][0] for name in "pq"]
    strongest = max(parallel, key=lambda edge: on_edges[0][graphs.edge_ids.tolist().index(edge)])
    assert (strongest,) in dict(ranked)  # (10)


@torch.no_grad()
def test_the_loss_is_equation_11_for_both_kinds_of_supervision(walker):
    graphs, hops = whole(walker), walker.settings.hops
    route = spelled_routes(walker.graph, [("A", "p", "B"), ("B", "p", "D")][:hops])[0]
    path = walker.graph.entities_on(route)
    on_nodes, _ = dense(walker, graphs)
    steps = [-on_nodes[t][graphs.nodes(0, [path[min(t, len(path) - 1)]])].log().item() for t in range(hops + 1)]
    for routes, expected in (((route,), sum(steps)), ((), steps[-1])):
        example = PaperExample(CONTEXT.numpy(), STARTS, Label(path[:1], path[-1:], routes), route)
        assert walker([example, example]).item() == pytest.approx(expected, rel=1e-4)


def gradients(walker, loss):
    return torch.autograd.grad(loss, list(walker.parameters()))


@given(st.lists(st.integers(0, 8), min_size=1, max_size=3, unique=True), st.integers(0, 1000))
@settings(max_examples=5)
def test_the_gradient_on_the_few_edges_that_matter_is_that_of_the_dense_equations(walker, starts, pick):
    starts, hops = np.sort(starts), walker.settings.hops
    graphs = Subgraphs.of(walker.graph, [(starts, *subgraph(walker.graph, starts, hops))])
    target = pick % len(graphs.keys)
    found = gradients(
        walker, walker([PaperExample(CONTEXT.numpy(), starts, Label((), (graphs.entities[target],)), ())])
    )
    expected = gradients(walker, -dense(walker, graphs)[0][hops][target].log())
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-3)


def test_the_products_for_other_devices_equal_the_compiled_ones(walker, monkeypatch):
    compiled = walker.flow(whole(walker), CONTEXT[None])
    monkeypatch.setattr(products, "_compiled", lambda _: False)
    torch.testing.assert_close(walker.flow(whole(walker), CONTEXT[None]), compiled)


@pytest.mark.parametrize(("context", "aligned"), [("gru", True), ("none", False), ("pretrained", False)])
def test_an_ablation_leaves_out_its_part_and_is_kept(
    context, aligned, graph, sample, tiny_albert, tmp_path, parts, encoder
):
    albert = str(tiny_albert) if aligned or context == "pretrained" else "never/fetched"
    chosen = PaperSettings(encoder=albert, context=context, aligned=aligned, dim=40)
    walker, fresh = PaperAttnIO(*parts, chosen), PaperAttnIO(*parts, chosen)
    turns = cut_turns(read_dialogues(sample / "dialogues.jsonl")[:4], graph)[0]
    store = TextStore(encoder, tmp_path / "texts.sqlite")
    walker.fit_statistics(turns, store)
    assert walker.entities[:, 32:].any() != aligned  # the names' vectors have 32 components
    walker(walker.examples(turns, store, True)).backward()
    assert all(weight.grad.any() for weight in walker.listener.parameters())
    walker.save(tmp_path)
    fresh.load(tmp_path)
    assert (tmp_path / "encoder").exists() == (context == "pretrained")

    asked = ([Message(role="user", content=f"Who {verb} Ponyo and Porco Rosso?")] for verb in ("directed", "likes"))
    walks = [[one.eval().walk(history, None, 5) for one in (walker, fresh)] for history in asked]
    assert walks[0][0] == walks[0][1]
    assert (walks[0] == walks[1]) == (list(walks[0][0].starts.values()) == [0.5, 0.5]) == (context == "none")


@pytest.mark.parametrize("balanced", [True, False])
def test_a_balanced_context_is_standardised_and_a_folder_without_its_statistics_reads_raw_ones(
    balanced, graph, sample, tiny_albert, tmp_path, parts, encoder
):
    chosen = PaperSettings(encoder=str(tiny_albert), balanced=balanced, aligned=False, dim=5)
    walker, fresh, store = PaperAttnIO(*parts, chosen), PaperAttnIO(*parts, chosen), TextStore(encoder, tmp_path / "t")
    turns = [turn for turn in cut_turns(read_dialogues(sample / "dialogues.jsonl")[:8], graph)[0] if turn.labels]
    walker.fit_statistics(turns, store)
    heard = np.stack(walker.listener.inputs([turn.history[-3:] for turn in turns]))
    assert np.allclose([heard.mean(0), heard.std(0) - 0.3], 0, atol=0.01) == balanced
    assert (walker.inflow.w_h.weight[:, :5].abs().max() > 37**-0.5) == balanced  # the bound for all 5 + 32 columns
    walker.save(tmp_path)
    (tmp_path / "context.safetensors").unlink()
    fresh.load(tmp_path)
    raw = walker.encoder.vectors(["Hello"], "cls")
    np.testing.assert_allclose(fresh.listener.inputs([[Message(role="user", content="Hello")]]), raw, atol=1e-5)


def test_it_starts_from_the_last_utterance_alone(graph, tiny_albert, parts):
    walker = PaperAttnIO(*parts, PaperSettings())
    walker._build(Encoder.fetch(str(tiny_albert)))
    history = [Message(role="user", content="I like Ponyo"), Message(role="assistant", content="Try Porco Rosso")]
    assert [graph.names[start] for start in walker.walk(history, None, 3).starts] == ["Porco Rosso"]


def test_the_defaults_are_table_7():
    settings = PaperSettings()
    sizes = settings.hops, settings.n_max, settings.history, settings.dim, settings.heads
    assert sizes == (2, 1000, 3, 80, 5)
    assert (settings.epochs, settings.batch_size, settings.learning_rate, settings.clip) == (20, 8, 5e-4, 5)
