import csv
import io
import json

import networkx as nx
import numpy as np
import pytest

VECTOR = [round(n / 7 - 1, 4) for n in range(32)]
ANN = {"id": "a", "name": "Ann", "city": "Bonn", "note": None}


def delimited(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def network(vector):
    graph = nx.DiGraph()
    graph.add_node("Ann", city="Bonn", embedding=vector)
    return graph


SOURCES = {
    "JSON": json.dumps([{**ANN, "embedding": VECTOR}]),
    "JSON, as a string": json.dumps([{**ANN, "embedding": str(VECTOR)}]),
    "JSON, nested": json.dumps([{**ANN, "city": {"name": "Bonn", "embedding": VECTOR}}]),
    "JSON, short in one record": json.dumps(
        [{"id": "b", "name": "Bob", "embedding": [1]}, {**ANN, "embedding": VECTOR}]
    ),
    "APOC's JSON": json.dumps({"type": "node", "id": "1", "properties": {**ANN, "id": None, "embedding": VECTOR}}),
    "dicts": [{**ANN, "embedding": np.array(VECTOR)}],
    "NetworkX": network(np.array(VECTOR)),
    "GraphML": "\n".join(nx.generate_graphml(network(str(VECTOR)))),
    "CSV": delimited([*ANN, "embedding"], [*ANN.values(), VECTOR], ["b", "Bob", "", "", [1, 2]]),
    "Neo4j's array": f":ID,name,city,embedding:float[]\n1,Ann,Bonn,{';'.join(map(str, VECTOR))}\n",
    "Neo4j's vector": ':ID,name,city,"embedding:vector{coordinateType:float,dimensions:2}"\n1,Ann,Bonn,0.1;0.2\n',
    "APOC's CSV": delimited(["_id", "_labels", "name", "city", "embedding"], [1, ":P", "Ann", "Bonn", VECTOR]),
}


@pytest.mark.parametrize("way", SOURCES)
def test_embeddings_are_left_out_with_a_note(read, facts, caplog, way):
    assert facts(read(SOURCES[way])) == {("Ann", "city", "Bonn")}
    assert "embedding: embeddings and other long lists of numbers are left out" in caplog.text


TRIPLES = [["Ann", "city", "Bonn"], ["Ann", "embedding", VECTOR], ["Ann", "age", 31]]


@pytest.mark.parametrize(
    "source",
    [TRIPLES, delimited(*TRIPLES), [dict(zip(("head", "relation", "tail"), row, strict=True)) for row in TRIPLES]],
)
def test_among_triples_only_the_vector_is_left_out(read, facts, caplog, source):
    assert facts(read(source)) == {("Ann", "city", "Bonn"), ("Ann", "age", "31")}
    assert "long lists of numbers are left out" in caplog.text


def test_short_lists_and_lists_of_codes_stay(read, facts):
    graph = read(json.dumps([{**ANN, "years": [1999, 2004], "zips": [f"{n:05}" for n in range(20)]}]))
    assert len(facts(graph)) == 1 + 2 + 20
