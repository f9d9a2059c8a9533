"""The parser's network: torch against NumPy, labels against the grammar, and training."""

from collections import Counter
from random import Random

import numpy as np
import pytest
import torch

from walktalk.query import run
from walktalk.training.parser.actions import Speller, allowed_along, fields_in
from walktalk.training.parser.batch import batch_of
from walktalk.training.parser.check import faults
from walktalk.training.parser.coverage import Coverage, usages
from walktalk.training.parser.examples import Examples
from walktalk.training.parser.fit import fit, measured
from walktalk.training.parser.network import Network, loss_of
from walktalk.training.parser.notation import exchanges
from walktalk.training.parser.prepare import Workshop
from walktalk.training.parser.sources import worlds
from walktalk.training.parser.world import NOW, WORLDS, World
from walktalk.understand.parser import network as runtime
from walktalk.understand.parser import shipped_weights
from walktalk.understand.parser.coverage import PREFIX
from walktalk.understand.parser.coverage import Coverage as RuntimeCoverage
from walktalk.understand.parser.form import NoForm
from walktalk.understand.parser.from_query import form_of
from walktalk.understand.parser.grammar import Grammar
from walktalk.understand.parser.results import rows_key
from walktalk.understand.parser.search import search
from walktalk.understand.parser.to_query import query_of


@pytest.fixture(scope="module")
def source():
    return dict(worlds())["world-business-tea_wholesale"]()


@pytest.fixture(scope="module")
def stage(source, encoder):
    return Workshop(encoder).stage(source)


def scenes(source, stage):
    for turns in source.conversations:
        for at, turn in enumerate(turns):
            message, context = stage.message(turn.text), stage.context(exchanges(turns[:at]))
            needed = {field.number for field in fields_in(turn.label.form, source.catalog)}
            yield turn, stage.scene(message, stage.candidates(message, context, NOW), context, needed=needed)


@pytest.mark.parametrize("path", Random(0).sample(sorted(WORLDS.glob("*/*.txt")), 8), ids=lambda path: path.stem)
def test_a_worlds_lines_run(path):
    assert list(faults(World(path))) == []


def test_a_fault_in_a_world_is_reported(tmp_path):
    (tmp_path / "w.txt").write_text('## pet\nname,age\nRex,3\n## talk\nhow tall is rex => pet "Rex" SHOW height\n')
    (fault,) = faults(World(tmp_path / "w.txt"))
    assert "height is no path from pet" in fault


def test_a_query_gives_the_same_rows_after_becoming_a_form(source):
    results = [turn.result for turns in source.conversations for turn in turns if turn.result]
    again = [query_of(form_of(result.query.to_json(), source.catalog), source.catalog) for result in results]
    assert len(results) > 40
    assert [rows_key(run(source.catalog.graph, query, now=NOW)) for query in again] == list(map(rows_key, results))


def test_the_grammar_reads_a_labels_actions_as_that_label(source, stage):
    counts = Counter()
    for turn, scene in scenes(source, stage):
        if turn.label.intent not in ("question", "profile"):
            continue
        grammar = Grammar(scene, source.catalog, NOW)
        try:
            actions = Speller(grammar).actions(turn.label)
            allowed_along(grammar, actions)
        except NoForm:
            counts["unspelled"] += 1
            continue
        label = read(grammar, actions)
        form = scene.context.form.changed(label.form) if label.again else label.form
        counts[
            rows_key(run(source.catalog.graph, query_of(form, source.catalog), now=NOW)) == rows_key(turn.result)
        ] += 1
    assert counts[True] >= 0.9 * counts.total() > 40, counts


def test_the_grammar_reads_tastes_and_subjects_as_they_were_written(encoder):
    source = dict(worlds())["world-tastes-box_sets"]()
    intents = Counter()
    for turn, scene in scenes(source, Workshop(encoder).stage(source)):
        if (turn.label.stances or turn.label.subjects) and not turn.label.lifted:
            grammar = Grammar(scene, source.catalog, NOW)
            label = read(grammar, Speller(grammar).actions(turn.label))
            assert (label.intent, bool(label.form)) == (turn.label.intent, bool(turn.label.form))
            assert objects(label) >= objects(turn.label), turn.text
            intents[label.intent] += 1
    assert intents.keys() == {"remark", "suggestion", "why", "connection", "common", "comparison"}


def objects(label):
    stances = [*label.stances, *(("subject", known) for known in label.subjects)]
    return {(stance, entity) for stance, known in stances for entity in known.entities}


def read(grammar, actions):
    next(steps := grammar.label())
    for action in actions[:-1]:
        steps.send(action)
    with pytest.raises(StopIteration) as end:
        steps.send(actions[-1])
    return end.value.value


def test_numpy_gives_a_sequence_the_probability_that_torch_does(source, stage, encoder):
    weights, network = shipped_weights(encoder), Network(encoder.dim).eval()
    network.load(weights)
    ours, theirs, ready = [], [], runtime.Network(weights)
    for _, scene in list(scenes(source, stage))[:20]:
        for found in search(ready, ready.encode(scene), Grammar(scene, source.catalog, NOW))[:2]:
            if found.label.form:
                examples = Examples(source, stage, 0)
                example = examples.packed(scene, found.actions, ())
                batch = batch_of([(example, examples.table())])
                ours.append(found.probability)
                theirs.append(torch.exp(-loss_of(network(batch), batch)).item())
    assert len(ours) >= 15
    np.testing.assert_allclose(ours, theirs, atol=0.03)  # training keeps its inputs to two decimals


def test_numpy_and_torch_agree_on_what_a_label_accounts_for(source, stage, encoder):
    weights, coverage = shipped_weights(encoder), Coverage(Network(encoder.dim)).eval()
    coverage.load_state_dict({name: torch.tensor(weights[PREFIX + name]) for name in coverage.state_dict()})
    ready, accounts, ours, theirs = runtime.Network(weights), RuntimeCoverage(weights), [], []
    for _, scene in list(scenes(source, stage))[:20]:
        memory, examples = ready.encode(scene), Examples(source, stage, 0)
        labels = [found.actions for found in search(ready, memory, Grammar(scene, source.catalog, NOW))]
        items = [(examples.packed(scene, labels[0], ()), examples.table())]
        words, actions = coverage(batch_of(items), *usages(items, [labels]))
        ours += [own.total for own in accounts(scene, memory.pairs, labels)]
        theirs += (words.sum(-1) + actions.sum(-1))[0].tolist()
    assert min(ours) < -2 < -0.3 < max(ours)
    np.testing.assert_allclose(ours, theirs, rtol=0.05, atol=0.05)


def test_training_learns_and_goes_on_from_its_checkpoint(source, stage, encoder, tmp_path):
    shard = Examples(source, stage, 0).shard(source.conversations, 1)
    items = [(example, shard.table) for example in shard.passes[0]]

    def trained(checkpoint, stop_at=None):
        def epoch_of(epoch):
            if epoch == stop_at:
                raise KeyboardInterrupt
            return items

        torch.manual_seed(0)
        fit(network := Network(encoder.dim), epoch_of, 6, 4e-3, 0, checkpoint)
        return network

    whole = trained(None)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "checkpoint.pt", stop_at=3)
    resumed = trained(tmp_path / "checkpoint.pt", stop_at=0)
    assert all(np.array_equal(value, resumed.exported()[name]) for name, value in whole.exported().items())
    assert measured(whole, {"own": items})["own"][0] < 0.6 * measured(Network(encoder.dim), {"own": items})["own"][0]
