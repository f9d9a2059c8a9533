"""The walker's compiled parts against plain versions, on random conversations about the sample."""

import os
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from math import log, log1p
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import walktalk
from walktalk.graph import build_graph
from walktalk.read.dialogue import alternating, cut_turns, read_dialogues, spoken
from walktalk.training.attnio.learner import AttnIOLearner
from walktalk.training.attnio.network import Network
from walktalk.training.nn.learner import arrays_of
from walktalk.training.nn.segment import segment_softmax
from walktalk.walk.attnio import context
from walktalk.walk.attnio.choices import Choices
from walktalk.walk.attnio.edges import among_rivals
from walktalk.walk.attnio.features import EDGE_FEATURES, GROUPS, START_FEATURES, in_use, records
from walktalk.walk.attnio.inference import Inference
from walktalk.walk.attnio.layers import name_vectors, projected_names
from walktalk.walk.attnio.memory import Memory, pair_key
from walktalk.walk.attnio.scene import Scene
from walktalk.walk.attnio.settings import UNNEEDED, AttnIOSettings
from walktalk.walk.attnio.shortlist import shortlisted
from walktalk.walk.attnio.starts import start_candidates, start_features
from walktalk.walk.prefixes import STOP, Prefixes, softmax_by_owner

seeds = st.integers(0, 2**32 - 1)
groups = st.lists(st.sampled_from(list(GROUPS)), max_size=2)
OPENINGS = ["Who else directed", "I liked", "What genre is", "Did he write"]


@pytest.fixture(scope="module")
def scene_of(bot, few_dialogues):
    """A random scene, and walks of no hop and of one. Every other one leaves some dialogues out of its counts."""
    walker = bot.model.walker
    linker, graph = walker.linker, walker.graph
    own = Memory.of([cut_turns([dialogue], graph)[0] for dialogue in read_dialogues(few_dialogues)], graph, linker)

    def make(seed, left_out=()):
        rng = np.random.default_rng(seed)
        named = rng.choice([edge for edge in graph.edge_tail if not graph.names[edge].isdigit()], rng.integers(1, 5))
        history = spoken(alternating([f"{rng.choice(OPENINGS)} {graph.names[entity]}?" for entity in named]))
        states = walker.embeddings.messages([message.content for message in history[:-3:-1]])
        memory = walker.memory.without(own) if seed % 2 else walker.memory
        scene = Scene(history, states, linker, walker.embeddings.names, walker.schema, memory, left_out)
        first = Prefixes.of(graph, np.unique(named)[:, None])
        edges, owners = first.choices(graph)
        some = rng.permutation(len(edges))[:4]
        return scene, [first, first.extended(graph, edges[some], owners[some])]

    return make


def plain_context(scene):
    graph, rows = scene.graph, defaultdict(lambda: np.zeros(context.COLUMNS))
    degree = np.diff(graph.offsets)
    for entity, mentions in scene.mentions.items():
        rows[entity] += context._levels(mentions)
        rows[entity][context.PASSES_LAST :] *= 3 / log(degree[entity] + 2)
    for entity in sorted(sorted(scene.mentions), key=lambda e: -rows[e][context.PASSES_LAST :].sum())[
        context.SOURCES :
    ]:
        rows[entity][context.PASSES_LAST :] = 0
    for age, reading in enumerate(scene.readings[:2]):
        for entity, share in zip(reading.touched.tolist(), reading.overlap, strict=True):
            rows[entity][context.OVERLAP + age] = share
    for source in scene.mentions:
        passed = rows[source][context.PASSES_LAST :]
        for near in set(graph.neighbours(source).tolist()) - {source}:
            rows[near][context.NEAR_LAST : context.SPREAD] += passed
            if degree[near] <= context.BRIDGE and degree[source] <= 3 * context.BRIDGE:
                for far in set(graph.neighbours(near).tolist()) - {source, near}:
                    rows[far][context.SPREAD] += passed.sum() / log(degree[near] + 2)
    for entity in [*dict.fromkeys(m.entity for reading in scene.readings for m in reading.sure)][: context.RECENT]:
        for other, (_, followed, together) in enumerate(pairs(scene, entity, np.arange(graph.size))):
            rows[other][context.WITH : context.AFTER + 1] += together, followed
    return np.array([rows[entity] for entity in range(graph.size)])


def pairs(scene, first, second):
    memory, keys = scene.memory, pair_key(np.array([first]), np.atleast_1d(second))
    return memory.pair_counts.logs(keys, memory.own and memory.own.pair_counts)


def plain_features(scene, about, nodes, walked, edge, rivals):
    graph, asked, schema = scene.graph, scene.asked, scene.schema
    start, head, moves, hops = nodes[0], nodes[-1], edge != STOP, len(walked)
    tail, relation = graph.edge_tail[edge] if moves else head, graph.edge_relation[edge]
    size, fame = np.log1p(np.diff(graph.offsets)), scene.memory.entities(np.arange(graph.size))
    name, head_name, start_name = scene.names[np.array([tail, head, start])]
    person, said = np.tanh(name @ scene.names.person), about[tail, context.SURE]
    flowed = about[tail, context.NEAR_LAST : context.SURE] - np.r_[about[head, context.PASSES_LAST :] * moves, 0, 0, 0]
    offered = asked.relation_match[schema.inflow_relation[tail] >> 1] * (schema.inflow_count[tail, :, None] > 0)
    earlier = graph.edge_relation[walked]
    explained = asked.token_match[:, earlier >> 1].max(axis=1, initial=0.25)
    alike = graph.edge_tail[[other for other in rivals if graph.edge_relation[other] == relation]] if moves else [tail]
    of_a_move = {
        "parallel": log((graph.edge_tail[rivals] == tail).sum() or 1),
        "relation_said": log1p(max(about[alike, context.SURE].sum() - said, 0)),
        "degree_gap": (size[tail] - size[alike].max()) / 2,
        "fame_gap": fame[tail, 1] - fame[alike, 1].max(),
        "relation_fame": fame[alike, 1].max() / 2,
        "backwards": relation & 1,
        "fanout": log(graph.edge_fanout[edge]) / 2,
        "fanin": log1p(schema.inflow_count[tail][schema.inflow_relation[tail] == relation ^ 1].sum()) / 3,
        "cos_head": name @ head_name,
        "new_match": (asked.token_match[:, relation >> 1] - explained).max(initial=0) * bool(hops),
        "hub_exit": size[head] / 3 * bool(hops),
        "retraces": float(relation ^ 1 in earlier),
        "walked_back": pairs(scene, tail, head)[0, 0],
        **dict(zip(("walked", "followed", "together"), pairs(scene, head, tail)[0], strict=True)),
        **dict(zip(EDGE_FEATURES[22:27], asked.relation_match[relation >> 1] * (0.3 if hops else 1), strict=True)),
    }
    of_the_tail = [*about[tail, : context.NEAR_LAST], *np.log1p(flowed.clip(min=0)), *fame[tail] / 2, size[tail] / 3]
    of_the_tail += [person, *scene.text @ name, *offered.max(axis=0)[[1, 3]]]
    return {
        **dict(zip(EDGE_FEATURES, of_the_tail, strict=False)),
        **{key: value * moves for key, value in of_a_move.items()},
        **dict(
            zip(
                ("start_walked", "start_followed", "start_together"),
                pairs(scene, start, tail)[0] * bool(hops),
                strict=True,
            )
        ),
        **dict(zip(("head_last", "head_previous", "head_earlier"), about[head], strict=False)),
        "stop": float(not moves),
        "cos_start": name @ start_name * bool(hops),
        "type_match": asked.type_match[graph.type_of[tail]],
        "wanted_person": asked.wants_person * person,
        "said": said,
        "said_again": said * asked.again,
        "said_stop": said * (not moves),
        "head_degree": size[head] / 3,
    }


@given(seed=seeds)
def test_the_inflow_from_the_conversation_and_every_edge_feature(scene_of, seed):
    scene, waves = scene_of(seed)
    about = plain_context(scene)
    np.testing.assert_allclose(scene.context.about(np.arange(scene.graph.size)), about, atol=1e-4)
    for walks in waves:
        edges, owners = walks.choices(scene.graph)
        found = Choices.of(scene, walks, edges, owners, among_rivals(scene, edges, owners)[0]).features
        for at in np.random.default_rng(seed).permutation(len(edges))[:20]:
            rivals, walk = edges[(owners == owners[at]) & (edges != STOP)], owners[at]
            expected = plain_features(scene, about, walks.nodes[walk], walks.edges[walk], edges[at], rivals)
            assert dict(zip(EDGE_FEATURES, found[at].tolist(), strict=True)) == pytest.approx(expected, abs=1e-4)


@given(seed=seeds, without=st.sets(st.sampled_from(UNNEEDED), min_size=1))
def test_skipping_some_groups_changes_no_other_feature(scene_of, seed, without):
    def features(left_out):
        scene, waves = scene_of(seed, left_out)
        tables = [records(start_features(scene, start_candidates(scene)), START_FEATURES)]
        for walks in waves:
            edges, owners = walks.choices(scene.graph)
            choices = Choices.of(scene, walks, edges, owners, among_rivals(scene, edges, owners)[0])
            tables.append(records(choices.features, EDGE_FEATURES))
        return [table[in_use(table.dtype.names, without)].tolist() for table in tables]

    assert features(without) == features(())


def test_every_half_is_widened_exactly_and_projected():
    halves = np.arange(1 << 16).astype(np.uint16).view(np.float16)
    table = halves[np.isfinite(halves)].reshape(-1, 256)
    names, rows = (
        SimpleNamespace(located=lambda rows: (table, rows)),
        np.arange(len(table), dtype=np.int32)[::-1].copy(),
    )
    assert np.array_equal(name_vectors(names, rows), table[rows])
    directions = np.random.default_rng(0).random((7, 256), dtype=np.float32)
    np.testing.assert_allclose(projected_names(names, rows, directions), table[rows] @ directions.T, 1e-4)


@given(seed=seeds, inflow=st.booleans(), members=st.integers(1, 3), untrained=st.booleans(), without=groups)
@torch.no_grad()
def test_the_network_that_answers_is_the_one_that_trains(bot, scene_of, seed, inflow, members, untrained, without):
    learner, (scene, waves) = AttnIOLearner(bot.model.walker), scene_of(seed)
    torch.manual_seed(seed)
    settings = AttnIOSettings(inflow=inflow, members=members, dim=13, name_dim=seed % 3, without=without)
    network = Network(settings, 384, len(scene.graph.relations)).eval()
    for weight in () if untrained else network.parameters():
        weight += 0.04 * torch.randn_like(weight)
    quick, names, flags = (
        Inference(arrays_of(network), settings, scene.schema),
        scene.names,
        np.append(scene.flags, np.float32(0)),
    )
    relations = network.relation_states(torch.tensor(scene.schema.relation_vectors))
    talk = network.listen(torch.as_tensor(scene.text[None]), torch.as_tensor(flags[None]), relations)
    heard, starts = quick.listen(scene.text, flags), start_candidates(scene)
    features = start_features(scene, starts)
    expected = network.start_logits(talk, learner._nodes(starts, 0 * starts), torch.as_tensor(features))
    np.testing.assert_allclose(quick.start_logits(heard, starts, names[starts], features), expected.mean(1), 1e-3, 1e-3)
    for walks in waves:
        edges, owners = walks.choices(scene.graph)
        choices = Choices.of(scene, walks, edges, owners, among_rivals(scene, edges, owners)[0])
        expected = network.edge_logits(talk, learner._steps(choices, 0 * choices.heads))
        np.testing.assert_allclose(quick.edge_logits(heard, choices, names), expected.mean(1), 1e-3, 1e-3)


@given(
    st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("pq"), st.sampled_from([*"abcde", "7"])), min_size=2)
)
def test_expansion_revisits_nothing_and_passes_through_no_value(facts):
    graph = build_graph([*facts, ("a", "size", "12"), ("b", "size", "12")])
    walks = Prefixes.of(graph, np.arange(graph.size)[:, None])
    assert graph.can_leave(walks.nodes[:, 0]).tolist() == [
        bool({*graph.neighbours(e)} - {e}) for e in range(graph.size)
    ]
    for _ in range(3):
        edges, owners = graph.edges(walks.nodes[:, -1])
        fresh = (walks.nodes[owners] != graph.edge_tail[edges, None]).all(axis=1)
        fresh &= graph.may_follow(walks.edges[owners, -1], edges) if walks.hops else True
        stops = [(STOP, walk) for walk in range(len(walks) * bool(walks.hops))]
        assert Counter(zip(*walks.choices(graph), strict=True)) == Counter(
            [*zip(edges[fresh], owners[fresh], strict=True), *stops]
        )
        walks = walks.extended(graph, edges[fresh], owners[fresh])


@given(st.lists(st.tuples(st.integers(0, 4), st.floats(-900, 900)), min_size=1))
def test_segment_softmax(rows):
    owners, logits = map(np.array, zip(*sorted(rows, key=lambda row: row[0]), strict=True))
    expected = segment_softmax(torch.as_tensor(logits), torch.as_tensor(owners), 5)
    np.testing.assert_allclose(softmax_by_owner(logits, owners), expected, atol=1e-12)


@given(seeds, st.integers(1, 12))
def test_a_shortlist_scores_each_relations_best_and_one_for_the_others(seed, size):
    graph = build_graph([("hub", relation, f"n{n}") for relation, count in (("p", 30), ("q", 9)) for n in range(count)])
    edges, owners = Prefixes.of(graph, np.array([[0], [0]])).choices(graph)
    merit = np.random.default_rng(seed).permutation(len(edges)).astype(np.float32)
    scored, scored_as, unscored = shortlisted(graph, edges, owners, merit, size)
    groups = owners * 4 + graph.edge_relation[edges]
    for group in np.unique(groups):
        order = np.flatnonzero(groups == group)[np.argsort(-merit[groups == group])]
        standing_in = order[size:][len(order[size:]) // 2 :][:1].repeat(len(order[size:]))
        assert scored[scored_as[order]].tolist() == [*order[:size], *standing_in]
        assert unscored[order].tolist() == (scored[scored_as[order]] != order).tolist()


def test_a_hub_keeps_all_its_paths_and_has_few_names_encoded():
    facts = [(f"Widget {n}", "maker", "Acme") for n in range(3000)] + [("Widget 2222", "colour", "Teal")]
    bot = walktalk.Bot.load(facts)
    paths = bot.walk(alternating(["I like Teal.", "So do I.", "What does Acme make?"]), starts=["Acme"])
    assert paths[0].ids[:2] == ["Acme", "Widget 2222"]
    assert bot.model.embeddings.names.encoded < 100
    paths = bot.walk(alternating(["What does Acme make?"]), k=10_000, starts=["Acme"])
    assert len(paths) == 3001
    walker, history = bot.model.walker, spoken(alternating(["What does Acme make?"]))
    assert walker.walk(history, None, 50).routes == walker.walk(history, None, 10_000).routes[:50]
    assert [sum(step.nodes.values()) for step in bot.trace(alternating(["Acme"]))] == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_kernels_run_from_a_read_only_package(tmp_path, home_is_writable):
    """A file in a folder's place stops even root from writing there."""
    shutil.copytree(Path(walktalk.__file__).parent, tmp_path / "walktalk", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "walktalk" / "__pycache__").touch()
    (tmp_path / "home").mkdir() if home_is_writable else (tmp_path / "home").touch()
    kernel = "from walktalk.compiled import kernel\n@kernel\ndef twice(x): return 2 * x"
    (tmp_path / "walktalk" / "twice.py").write_text(kernel)
    script = "from walktalk.twice import twice; print(twice(21), sum(twice._dispatcher().stats.cache_hits.values()))"
    env = {key: value for key, value in os.environ.items() if "CACHE" not in key} | {"HOME": str(tmp_path / "home")}
    runs = [subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env, text=True) for _ in range(2)]
    assert runs == ["42 0\n", f"42 {home_is_writable:d}\n"]
