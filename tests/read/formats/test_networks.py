import gzip
import json
import re

import networkx as nx
import pytest

from walktalk.cli.inspect import describe
from walktalk.errors import WalktalkError
from walktalk.read import holds_graph_files

FACTS = {
    ("Keanu Reeves", "ACTED_IN", "The Matrix"),
    ("Keanu Reeves", "born", "1964"),
    ("The Matrix", "genres", "action"),
    ("The Matrix", "genres", "sci-fi"),
    ("The Matrix", "part", "1"),
}
TYPES = {"Keanu Reeves": "Person", "The Matrix": "Movie"}
NODES = (
    "id:ID,name,title,born:int,part:int,genres:string[],note:IGNORE,:LABEL\n"
    "1,Keanu Reeves,,1964,,,x,Thing;Person\n2,,The Matrix,,1,action;sci-fi,y,Movie;Thing\n"
)
LINKS = ":START_ID,:END_ID,:TYPE\n1,2,ACTED_IN\n"
APOC = """"_id","_labels","born","genres","name","part","title","_start","_end","_type"
"1",":Person","1964","","Keanu Reeves","","",,,
"2",":Movie","","[""action"",""sci-fi""]","","1","The Matrix",,,
,,,,,,,"1","2","ACTED_IN"
"""
CELLS = [re.findall(r'("(?:[^"]|"")*"|),', line + ",") for line in APOC.splitlines()]
KEANU = {"name": "Keanu Reeves", "born": 1964}
MATRIX = {"title": "The Matrix", "part": 1, "genres": ["action", "sci-fi"]}
PERSON = {"type": "node", "id": "1", "labels": ["Person"], "properties": KEANU}
MOVIE = {"type": "node", "id": "2", "labels": ["Movie"], "properties": MATRIX}
ACTED = {"type": "relationship", "id": "1", "label": "ACTED_IN", "start": PERSON, "end": MOVIE}
NETWORK = nx.MultiDiGraph()
NETWORK.add_nodes_from([(1, {"type": "Person", **KEANU}), (2, {"type": "Movie", "pos": (0, 1), **MATRIX})])
NETWORK.add_edge(1, 2, key="ACTED_IN")
D3 = {
    "nodes": [{"label": "Person", **KEANU}, {"label": "Movie", **MATRIX}],
    "links": [{"source": 0, "target": 1, "type": "ACTED_IN"}],
}

SOURCES = {
    "neo4j-admin": (LINKS, NODES),
    "APOC's CSV": (APOC,),
    "APOC's CSV with types": (APOC.replace('"_id","_labels","born"', '"_id:id","_labels:label","born:long"'),),
    "APOC's CSV reordered": ("\n".join(",".join(row[::-1]) for row in CELLS).replace("_id", "_ID"),),
    "APOC's lines": ("\n".join(map(json.dumps, [PERSON, MOVIE, ACTED])),),
    "APOC's array": (json.dumps([ACTED, PERSON, MOVIE]),),
    "APOC's object": (json.dumps({"nodes": [PERSON, MOVIE], "rels": [ACTED]}),),
    "APOC's ids as keys": (json.dumps({"nodes": {"1": PERSON, "2": MOVIE}, "rels": {"1": ACTED}}),),
    "APOC's relationships alone": (json.dumps(ACTED),),
    "NetworkX": (NETWORK,),
    "node-link": (json.dumps(nx.node_link_data(NETWORK, edges="links")),),
    "node-link as a dict": (nx.node_link_data(NETWORK, edges="edges"),),
    "D3": (json.dumps(D3),),
}


@pytest.mark.parametrize("way", SOURCES)
def test_properties_are_facts_and_labels_are_types(read, facts, types, caplog, way):
    graph = read(*SOURCES[way])
    assert facts(graph) == FACTS
    assert types(graph) == TYPES
    assert graph.size == 6  # part 1 is not node 1
    assert caplog.text == ""


def test_a_folder_with_id_spaces_and_headers_apart(read, write, facts, types, tmp_path):
    write("personId:ID(Person),name,born:int\n1,Keanu Reeves,1964\n", "people.csv")
    write("movieId:ID(Movie){id-type:long}|title|part:int|genres:string[]\n", "movies-header.csv")
    write(gzip.compress(b"1|The Matrix|1|action;sci-fi\n"), "movies-part1.csv.gz")
    write(":START_ID(Person),:END_ID(Movie)\n1,1\n", "all.relationships.ACTED_IN.csv")
    write("Exported in May", "README.txt")
    graph = read(tmp_path)
    assert facts(graph) == FACTS
    assert types(graph) == TYPES
    assert ("Person/1", "ACTED_IN", "Movie/1") in facts(graph, ids=True)


def test_a_model_or_an_empty_folder_is_no_export(read, write, tmp_path):
    assert not holds_graph_files(tmp_path)
    assert not holds_graph_files(write(LINKS))
    assert holds_graph_files(tmp_path)
    write("{}", "manifest.json")
    with pytest.raises(WalktalkError, match="is not a graph"):
        read(tmp_path)


def test_two_nodes_with_one_name_stay_apart_and_one_with_none_gets_its_label(read, facts):
    graph = read(LINKS + "3,1,FOR\n", ":ID,name,:LABEL\n1,Emma,Book\n2,Emma,Film\n3,,Order\n")
    assert facts(graph) == {("Emma", "ACTED_IN", "Emma"), ("Order 3", "FOR", "Emma")}
    assert graph.size == 3


def test_what_is_left_out_or_unknown_is_warned_of(read, facts, caplog):
    graph = read(":START_ID,roles:string[],source,:END_ID,:TYPE\n1,Neo,imdb,2,ACTED_IN\n1,,,9,KNOWS\n", NODES + "End\n")
    assert not graph.find("End")
    assert facts(graph) >= {("Keanu Reeves", "ACTED_IN", "The Matrix", "imdb"), ("Keanu Reeves", "KNOWS", "9")}
    assert "no node has these ids, so they stand as names (1): 9" in caplog.text


def test_networkx_edges_need_no_relation_and_a_flag_names_one(read, facts):
    graph = nx.DiGraph([("a", ("b", 1), {"how": "likes"})])
    assert facts(read(graph)) == {("a", "related to", "b, 1")}
    assert facts(read(graph, relation="how")) == {("a", "likes", "b, 1")}


def test_cytoscape_and_bare_values(read, facts):
    graph = read(json.dumps(nx.cytoscape_data(nx.DiGraph([("Ponyo", "2008", {"label": "year"})]))))
    assert facts(graph) == {("Ponyo", "year", "2008")}
    assert graph.edge_value.all()


def test_inspect_shows_what_was_read(write, tmp_path):
    nodes, links = write(NODES, "nodes.csv"), write(":START_ID,:END_ID,:TYPE,source\n1,2,ACTED_IN,imdb\n1,,X,\n")
    found = describe(tmp_path, None, None)
    assert found.items() >= {"entities": 6, "relations": 4, "facts": 5, "values": 2, "facts_with_source": 1}.items()
    assert found["types"] == {"Movie": 1, "Person": 1}
    assert found["example_sources"] == ["imdb"]
    assert found["read"][str(nodes)]["columns"] == {"name": "name or title", "id": "id", "type": ":LABEL"}
    assert found["read"][str(links)].items() >= {"format": "CSV", "read_as": "triples", "rows": 2, "skipped": 1}.items()
    assert describe(write(json.dumps([PERSON, MOVIE, ACTED]), "g.json"), None, None)["facts"] == 5


@pytest.mark.parametrize("written", [lambda graph: graph, lambda graph: json.dumps(nx.node_link_data(graph))])
def test_an_undirected_edge_holds_both_ways_unless_its_ends_are_of_two_types(read, facts, written):
    graph = nx.Graph()
    graph.add_nodes_from([("Ann", {"type": "person"}), ("Up", {"type": "film"}), ("Bob", {"type": "person"})])
    graph.add_edges_from([("Ann", "Up"), ("Bob", "Up")], relation="acted in")  # NetworkX lists the second as Up, Bob
    graph.add_edge("Ann", "Bob", relation="knows")
    graph.add_edge("2009", "Up", relation="year")
    assert facts(read(written(graph))) == {
        ("Ann", "acted in", "Up"),
        ("Bob", "acted in", "Up"),
        ("Ann", "knows", "Bob"),
        ("Bob", "knows", "Ann"),
        ("Up", "year", "2009"),
    }


def test_an_undirected_edge_with_a_one_way_name_is_not_mirrored(read, facts, caplog):
    graph = nx.Graph([("Up", "Docter", {"relation": "directed by"}), ("Alien", "Scott", {"relation": "directed by"})])
    assert facts(read(graph)) == {("Up", "directed by", "Docter"), ("Alien", "directed by", "Scott")}
    assert "directions are guesses: Up, directed by, Docter" in caplog.text


@pytest.mark.parametrize("key", ["relation", "how"])
def test_a_direction_that_networkx_has_lost_is_not_made_up(read, facts, caplog, key):
    graph = nx.Graph()
    graph.add_edges_from([("Up", "Docter"), ("Soul", "Docter")], **{key: "directed by"})  # listed as Docter, Soul
    found = read(graph, **({"relation": key} if key == "how" else {}))
    pairs = [("Up", "Docter"), ("Docter", "Up"), ("Soul", "Docter"), ("Docter", "Soul")]
    assert facts(found) == {(head, "related to", tail) for head, tail in pairs}
    assert found.schema.qualifier("related to", "undirected relation").text(0) == "directed by"
    assert "read as `related to`: directed by" in caplog.text


def test_an_undirected_file_that_kept_its_edges_order_is_read_as_written(read, facts):
    links = [{"source": head, "target": tail, "relation": "reports to"} for head, tail in ("ba", "cb")]
    document = {"directed": False, "nodes": [{"id": name} for name in "abc"], "links": links}
    assert facts(read(json.dumps(document))) == {("b", "reports to", "a"), ("c", "reports to", "b")}


CYTOSCAPE_NODES = [
    {"data": {"id": "1", "SUID": 1, "name": "TP53", "shared_name": "TP53", "selected": False}, "position": {"x": 1}},
    {"data": {"id": "2", "name": "MDM2", "parent": "3"}},
    {"data": {"id": "3", "label": "ligases"}},
]
CYTOSCAPE_EDGE = {
    "data": {"source": "2", "target": "1", "interaction": "inhibits", "name": "M (inhibits) T", "SUID": 9}
}


@pytest.mark.parametrize(
    "document",
    [
        {"data": {"name": "net"}, "elements": {"nodes": CYTOSCAPE_NODES, "edges": [CYTOSCAPE_EDGE]}},
        {"elements": [CYTOSCAPE_EDGE, *CYTOSCAPE_NODES], "style": [{"selector": "node"}]},
        [*CYTOSCAPE_NODES, CYTOSCAPE_EDGE],
    ],
)
def test_cytoscape_in_each_shape(read, facts, caplog, document):
    assert facts(read(json.dumps(document))) == {("MDM2", "inhibits", "TP53"), ("MDM2", "parent", "ligases")}
    assert caplog.text == ""


def test_a_generic_relationship_is_named_by_its_property(read, facts):
    links = (
        ":START_ID,:END_ID,:TYPE,name,keywords\n"
        'a,b,RELATES_TO,WORKS_AT,x\na,c,DIRECTED_BY,cut,\na,d,RELATED,,"founder, past"\na,e,RELATED,17,\n'
        "a,f,DIRECTED,first cut,debut\n"
    )
    assert {fact[1:] for fact in facts(read(links))} == {
        ("WORKS_AT", "b"),
        ("DIRECTED_BY", "c"),
        ("founder", "d"),
        ("RELATED", "e"),
        ("DIRECTED", "f"),
    }


COMPOSITE = "order:ID(Line),:ID(Line),name\n1,11,first\n11,1,second\n2,5,third\n"


def test_composite_ids_keep_their_parts_apart(read, facts):
    graph = read(":START_ID(Line),:START_ID(Line),:TYPE,:END_ID(Line),:END_ID(Line)\n1,11,BEFORE,11,1\n", COMPOSITE)
    assert facts(graph) == {
        ("first", "BEFORE", "second"),
        *((name, "order", order) for name, order in [("first", "1"), ("second", "11"), ("third", "2")]),
    }
    assert ("1/11", "BEFORE", "11/1") in facts(graph, ids=True)


def test_labels_from_the_header_and_from_several_columns(read, types):
    assert types(read(LINKS, '"id:ID(N){id-type:int, label:Person}",name\n1,Ann\n2,Bob\n')) == {
        "Ann": "Person",
        "Bob": "Person",
    }
    nodes = ":ID{label:Thing},name,:LABEL,:LABEL\n1,Ann,__Entity__,Person\n2,Up,Film;__Node__,\n3,It,,\n"
    assert types(read(LINKS, nodes)) == {"Ann": "Person", "Up": "Film", "It": "Thing"}
