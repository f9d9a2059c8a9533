"""What the schema knows of a network: its types, its declared kinds and its relationships' properties."""

import json

import networkx as nx
import pytest

from walktalk.errors import WalktalkError

JOBS = [
    {"roles": ["welder", "trainer"], "rating": 1.125, "valid_from": "2001-03-01", "valid_to": "2004-05-01"},
    {"roles": ["manager"], "rating": 2.375, "valid_from": "2010-01-01"},
]
NODES = ":ID,name,:LABEL\n1,Ann,Person;Welder\n2,Norbo,Firm\n3,Bob,Person\n"
APOC_NODES = [
    {"type": "node", "id": id_, "labels": labels, "properties": {"name": name}}
    for id_, name, labels in [("1", "Ann", ["Person", "Welder"]), ("2", "Norbo", ["Firm"]), ("3", "Bob", ["Person"])]
]
APOC_LINKS = [
    {"type": "relationship", "label": "WORKS_AT", "start": {"id": "1"}, "end": {"id": "2"}, "properties": job}
    for job in JOBS
]
NETWORK = nx.MultiDiGraph([("1", "2", {"type": "WORKS_AT", **job}) for job in JOBS])
NETWORK.add_nodes_from((node["id"], {"labels": node["labels"], **node["properties"]}) for node in APOC_NODES)
GRAPHML = """<graphml><key id="name"/><key id="valid_from"/><key id="valid_to"/>
<key id="roles" attr.list="string"/><key id="rating" for="edge" attr.type="double"/><graph>
<node id="1" labels=":Person:Welder"><data key="name">Ann</data></node>
<node id="2" labels=":Firm"><data key="name">Norbo</data></node>
<node id="3" labels=":Person"><data key="name">Bob</data></node>{}</graph></graphml>""".format(
    "".join(
        '<edge source="1" target="2" label="WORKS_AT">'
        + "".join(f'<data key="{k}">{v if isinstance(v, str) else json.dumps(v)}</data>' for k, v in job.items())
        + "</edge>"
        for job in JOBS
    )
)
SOURCES = {
    "neo4j-admin": (
        ":START_ID,:END_ID,:TYPE,roles:string[],rating:float,valid_from:date,valid_to:date\n"
        "1,2,WORKS_AT,welder;trainer,1.125,2001-03-01,2004-05-01\n1,2,WORKS_AT,manager,2.375,2010-01-01,\n",
        NODES,
    ),
    "APOC's CSV": (
        "_id,_labels,name,_start,_end,_type,roles,rating:double,valid_from,valid_to\n"
        "1,:Person:Welder,Ann,,,,,,,\n2,:Firm,Norbo,,,,,,,\n3,:Person,Bob,,,,,,,\n"
        ',,,1,2,WORKS_AT,"[""welder"",""trainer""]",1.125,2001-03-01,2004-05-01\n'
        ',,,1,2,WORKS_AT,"[""manager""]",2.375,2010-01-01,\n',
    ),
    "APOC's JSON": ("\n".join(map(json.dumps, APOC_NODES + APOC_LINKS)),),
    "NetworkX": (NETWORK,),
    "node-link JSON": (json.dumps(nx.node_link_data(NETWORK)),),
    "GraphML": (GRAPHML,),
}


@pytest.mark.parametrize("way", SOURCES)
def test_labels_are_types_and_a_relationships_properties_are_qualifiers(read, caplog, way):
    graph = read(*SOURCES[way])
    schema = graph.schema
    assert schema.types_of(list(graph.names).index("Ann")) == ["Welder", "Person"]
    assert {graph.names[at] for at in schema.members("Person")} == {"Ann", "Bob"}
    kinds = {name: found.kind for name, found in schema.qualifiers("WORKS_AT").items()}
    assert kinds == {"roles": "text", "rating": "number", "valid_from": "date", "valid_to": "date"}
    roles = schema.qualifier("WORKS_AT", "roles")
    assert [roles.text(row) for row in range(3)] == ["welder", "trainer", "manager"]
    assert roles.owners[0] == roles.owners[1] != roles.owners[2]
    assert list(schema.qualifier("WORKS_AT", "rating").numbers) == [1.125, 2.375]
    assert caplog.text == ""


def test_a_named_edge_keeps_its_text_and_the_time_that_it_held(read):
    graph = read(
        ":START_ID,:END_ID,:TYPE,name,fact,valid_at,invalid_at\n"
        "Ida,Leeds,RELATES_TO,LIVES_IN,Ida lives in Leeds,2020-01-01,2024-03-01\n"
        "Ida,Lyon,RELATES_TO,LIVES_IN,Ida lives in Lyon,2024-03-01,\n"
    )
    assert set(graph.schema.qualifiers("LIVES_IN")) == {"fact", "valid_at", "invalid_at"}


def test_a_header_declares_kinds(read):
    graph = read(
        ":ID,name,size:float,open:boolean,since:date,takes:duration,grade:char,:LABEL\n"
        "1,Ann,1.234,true,2001-02-03,PT1H30M,1,P\n"
    )
    kinds = {name: graph.schema.find_property("P", name).kind for name in ("size", "open", "since", "takes", "grade")}
    assert kinds == {"size": "number", "open": "truth", "since": "date", "takes": "duration", "grade": "text"}
    assert graph.schema.column("P", "size").numbers[0] == 1.234


def test_a_composite_id_may_be_run_together_where_that_fits_one_node(read, facts):
    nodes = ":ID,:ID,name\na/a,1,Ann\nb,2,Bob\n1,11,first\n11,1,second\n"
    assert facts(read(":START_ID,:END_ID,:TYPE\na/a1,b2,KNOWS\n", nodes)) == {("Ann", "KNOWS", "Bob")}
    with pytest.raises(WalktalkError, match="'111' could be the node 1/11 or 11/1"):
        read(":START_ID,:END_ID,:TYPE\n111,b2,KNOWS\n", nodes)


INN = {"name": "Rook Inn", "city": "Kiel", "stars": 2, "wifi": True}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hotels.json", [INN]),
        ("hotels.jsonl", INN),
        ("hotels.json", {"count": 1, "results": [INN]}),
        ("travel.json", {"hotels": [INN]}),
        ("hotels.json", {"Rook Inn": {"city": "Kiel"}}),
    ],
)
def test_records_take_their_type_from_their_list_or_file(read, write, types, name, content):
    assert types(read(write(json.dumps(content), name)))["Rook Inn"] == "hotel"


def test_an_undirected_edge_has_its_qualifiers_once_each_way(read):
    schema = read(nx.Graph([("a", "b", {"weight": 2}), ("b", "c", {"weight": 5})])).schema
    links, weights = schema.column(None, "related to"), schema.qualifier("related to", "weight")
    statements, places = schema.statements_of(links.edges)
    assert list(places) == [0, 1, 2, 3]
    assert list(weights.numbers[weights.rows_of(statements)[0]]) == [2, 2, 5, 5]


def test_an_exports_own_id_stays_apart_from_the_property(read):
    ids = read("_id,_labels,id,name,age\n7,:P,a-1,Ann,31\n").schema.column("P", "id")
    assert [ids.text(row) for row in range(len(ids.owners))] == ["a-1"]
