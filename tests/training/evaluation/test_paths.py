from walktalk.graph import build_graph
from walktalk.graph.routes import spelled_routes
from walktalk.read.dialogue import Label
from walktalk.training.evaluation.paths import hits, percentages

GRAPH = build_graph([tuple(fact) for fact in ["ApB", "AqB", "ApC", "BpC", "ApD"]])


def route(*facts):
    return spelled_routes(GRAPH, [tuple(fact) for fact in facts])[0]


def label(*facts):
    path = GRAPH.entities_on(route(*facts))
    return [Label(path[:1], path[-1:], (route(*facts),))]


def test_a_repeated_path_or_target_takes_no_place():
    ranked = [route("ApB"), route("AqB"), route("ApC"), route("ApB", "BpC"), route("ApD")]
    found = hits(GRAPH, label("ApD"), ranked)
    assert [found[name] for name in ("path@3", "path@5", "tgt@1", "tgt@3")] == [False, True, False, True]
    assert found["relation@1"]


def test_a_path_is_its_entities_and_a_relation_path_its_relations():
    found = hits(GRAPH, label("AqB"), [route("ApB")])
    assert (found["path@1"], found["relation@1"]) == (True, False)
    assert not any(hits(GRAPH, label("AqB"), []).values())


def test_each_metric_is_over_the_cases_that_have_it():
    cases = [hits(GRAPH, labels, [route("ApB")]) for labels in (label("ApB"), [Label((), (2,))], [Label((), (3,))])]
    scores = percentages(cases)
    assert (scores["cases"], scores["path@1"], scores["tgt@1"]) == (3, 100.0, 33.3)
