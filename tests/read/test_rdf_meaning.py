"""What RDF's patterns mean: middle nodes, statements, classes, reverses and datatypes."""

import pytest

from walktalk.read import read_graph
from walktalk.read.rdf.terms import OWL, RDF, RDFS, SCHEMA, SKOS, WIKIBASE, XSD, literal

WIKIDATA = "http://www.wikidata.org/"
SPACES = {"": "http://example.org/", "rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "skos": SKOS, "schema": SCHEMA}
SPACES |= {
    "wikibase": WIKIBASE,
    "wd": WIKIDATA + "entity/",
    "p": WIKIDATA + "prop/",
    "prov": "http://www.w3.org/ns/prov#",
}
ROLES = {"wdt": "direct", "ps": "statement", "psv": "statement/value", "pq": "qualifier", "pr": "reference"}
SPACES |= {prefix: f"{WIKIDATA}prop/{role}/" for prefix, role in ROLES.items()}


@pytest.fixture
def turtle(tmp_path):
    def read(text, **layout):
        prefixes = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in SPACES.items())
        (tmp_path / "g.ttl").write_text(prefixes + text, encoding="utf-8")
        return read_graph(tmp_path / "g.ttl", layout=layout)

    return read


def facts(graph):
    triples = map(graph.triple, range(len(graph.edge_tail)))
    return {triple for triple in triples if not triple[1].startswith("~")}


def qualifier(graph, relation, name):
    column = graph.schema.qualifier(relation, name)
    return sorted(column.text(row) for row in range(len(column.owners)))


PEOPLE = ':m.01 rdfs:label "Ida" . :m.02 rdfs:label "Tom" . '


@pytest.mark.parametrize("node", [":m.0x9", "_:b", ":marriage1", "<urn:uuid:6fa459ea-ee8a-3ca4-894e-db77e160355e>"])
def test_a_middle_node_becomes_a_direct_fact(turtle, node):
    graph = turtle(f"{PEOPLE} :m.01 :marriage {node} . {node} :spouse :m.02 ; :from 1999 .")
    assert facts(graph) == {("Ida", "marriage spouse", "Tom")}
    assert list(graph.names) == ["Ida", "Tom"]
    assert qualifier(graph, "marriage spouse", "from") == ["1999"]


def test_nobody_is_their_own_spouse(turtle):
    graph = turtle(PEOPLE + ":m.01 :marriage :m.09 . :m.02 :marriage :m.09 . :m.09 :spouse :m.01, :m.02 .")
    assert facts(graph) == {("Ida", "marriage spouse", "Tom"), ("Tom", "marriage spouse", "Ida")}


def test_a_middle_node_that_stays_is_named_by_its_values(turtle):
    graph = turtle(PEOPLE + ":m.01 :marriage :m.09 . :m.09 a :Marriage ; :spouse :m.02 ; :from 1999 .")
    assert facts(graph) >= {("Ida", "marriage spouse", "Tom"), ("Ida", "marriage", "Tom, from 1999")}
    graph = turtle(PEOPLE + ':m.01 :address :m.08 . :m.08 :street "High St" ; :city :Leeds .')
    assert ("Ida", "address", "High St, Leeds") in facts(graph)


@pytest.mark.parametrize(
    "text",
    [
        ":Bono :band :U2 . :U2 :origin :Dublin .",
        PEOPLE + ":m.01 :flew :Apollo_13 . :Apollo_13 :target :Moon .",
        PEOPLE + ":m.01 :city :Q90 . :m.02 :city :Q90 . :Q90 :country :France .",
        PEOPLE + ":m.01 :knows :m.03, :m.02 . :m.03 :city :Lyon .",
    ],
    ids=["no labels", "a name", "shared", "others have labels"],
)
def test_a_thing_with_no_label_is_no_middle_node(turtle, text):
    assert not [relation for relation in turtle(text).relations if " " in relation]


@pytest.mark.parametrize(
    "text",
    [
        ':Up :actor :Ed {| :part "Carl" |} .',
        ':Up :actor :Ed . [ rdf:subject :Up ; rdf:predicate :actor ; rdf:object :Ed ; :part "Carl" ] .',
        ':Up :actor [ a schema:PerformanceRole ; :actor :Ed ; :part "Carl" ] .',
    ],
    ids=["RDF-star", "reification", "role"],
)
def test_facts_about_a_fact_are_its_qualifiers(turtle, text):
    graph = turtle(text)
    assert facts(graph) == {("Up", "actor", "Ed")}
    assert qualifier(graph, "actor", "part") == ["Carl"]


def test_wikidata_s_statements_are_direct_facts(turtle):
    labels = {"Q1": "Ida", "Q2": "Tom", "Q3": "Per", "Q4": "metre", "P1": "spouse", "P2": "born", "P3": "height"}
    graph = turtle(
        "".join(f'wd:{id_} rdfs:label "{label}"@en . ' for id_, label in labels.items())
        + """wd:P582 a wikibase:Property ; rdfs:label "end time"@en .
        wd:Q1 wdt:P1 wd:Q2 ; wdt:P2 "1952-01-01T00:00:00Z"^^xsd:dateTime .
        wd:Q1 p:P1 :s1, :s2 ; p:P2 :s3, :s4 ; p:P3 :s5, :s6 .
        :s1 a wikibase:BestRank ; ps:P1 wd:Q2 ; prov:wasDerivedFrom :r1 . :r1 pr:P854 <http://example.org/news> .
        :s2 ps:P1 wd:Q3 ; pq:P582 "1990-05-11T00:00:00Z"^^xsd:dateTime .
        :s3 a wikibase:BestRank ; ps:P2 "1952-01-01T00:00:00Z"^^xsd:dateTime ; psv:P2 :v1 .
        :v1 a wikibase:TimeValue ; wikibase:timeValue "1952-01-01T00:00:00Z"^^xsd:dateTime ; wikibase:timePrecision 9 .
        :s4 ps:P2 "1953-03-11T00:00:00Z"^^xsd:dateTime .
        :s5 ps:P3 1.96 ; psv:P3 :v2 . :v2 wikibase:quantityAmount 1.96 ; wikibase:quantityUnit wd:Q4 .
        :s6 wikibase:rank wikibase:DeprecatedRank ; ps:P3 9.0 .
        :page schema:about wd:Q1 ; schema:name "Ida"@en ; schema:isPartOf :wiki . :wiki wikibase:wikiGroup "w" ."""
    )
    assert facts(graph) == {
        ("Ida", "spouse", "Tom"),
        ("Ida", "spouse", "Per"),
        ("Ida", "born", "1952"),
        ("Ida", "height", "1.96 metre"),
    }
    assert len(graph.find("Ida")) == 1
    assert "http://example.org/news" in list(graph.sources)
    assert qualifier(graph, "spouse", "end time") == ["1990-05-11"]


def test_broader_and_narrower_are_each_other_s_reverse(turtle):
    pairs = [("cereals", "crops"), ("maize", "cereals")]
    assert facts(turtle(":cereals skos:broader :crops ; skos:narrower :maize .")) == {
        fact for low, high in pairs for fact in [(low, "broader", high), (high, "narrower", low)]
    }


def test_an_iri_in_words_outranks_a_foreign_label(turtle):
    text = """:OliveOil rdfs:label "azeite"@pt ; :madeIn :Sao_Tome, :Q45 . :madeIn rdfs:label "feito em"@pt .
        :Sao_Tome rdfs:label "São Tomé"@pt . :Q45 rdfs:label "Espanha"@pt ."""
    graph = turtle(text)
    assert facts(graph) == {("OliveOil", "madeIn", "São Tomé"), ("OliveOil", "madeIn", "Espanha")}
    assert list(graph.aliases) == ["azeite"]
    assert ("azeite", "feito em", "Espanha") in facts(turtle(text, language="pt"))


@pytest.mark.parametrize("escaped", [False, True])
def test_a_literal_may_hold_any_character(turtle, escaped):
    text = "x" + "".join(map(chr, [*range(10), 11, 12, *range(14, 32), 0x7F, 0x85, 0x2028, 0xFFFF, 0x1F600])) * 20 + "y"
    written = "".join(f"\\U{ord(character):08X}" for character in text) if escaped else text
    assert facts(turtle(f':a :says "{written}" .')) == {("a", "says", text)}


def test_an_entity_has_its_classes_and_those_above_them(turtle):
    graph = turtle(""":Painter rdfs:subClassOf :Artist .
        :Artist rdfs:subClassOf :Maker . :Maker rdfs:subClassOf :Artist .
        :Maker owl:equivalentClass :Creator . :Ida a :Painter, :Banker . :Eva a :Artist . :Per a :Banker .""")
    members = {
        kind: {graph.names[at] for at in graph.schema.members(kind)} for kind in ("Creator", "Painter", "Banker")
    }
    assert members == {"Creator": {"Ida", "Eva"}, "Painter": {"Ida"}, "Banker": {"Ida", "Per"}}
    assert graph.schema.types_of(graph.find("Ida")[0])[0] == "Painter"


def test_datatypes_are_declared_kinds(turtle):
    graph = turtle(""":a a :T ; :weight 1.250 ; :code "+7"^^xsd:integer ; :ok "1"^^xsd:boolean ;
        :day "2001-07-20"^^xsd:date ; :length "PT2H1M"^^xsd:duration .""")
    columns = {name: graph.schema.column("T", name) for name in ("weight", "code", "ok", "day", "length")}
    assert [column.property.kind for column in columns.values()] == ["number", "number", "truth", "date", "duration"]
    assert [columns[name].numbers[0] for name in ("weight", "code", "length")] == [1.25, 7, 7260]
    assert literal("unknown", XSD + "integer").kind == ""
