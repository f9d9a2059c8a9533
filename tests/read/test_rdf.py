import gzip
import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from walktalk.errors import WalktalkError
from walktalk.read.rdf import holds_rdf, read_rdf
from walktalk.read.rdf.terms import FOAF, OWL, RDF, RDFS, SKOS, XSD, iri_name, literal

EX = "http://example.org/r/"
SPACES = {"": EX, "rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "skos": SKOS, "foaf": FOAF}
PREFIXES = " ".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in SPACES.items()) + "\n"
XML = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:e="{EX}">\n{{}}\n</rdf:RDF>'
FILM = f"""{PREFIXES}
:f1 a :Film ; rdfs:label "Amélie"@en, "Die fabelhafte Welt"@de ; :year 2001 ; :directedBy :Jean-Pierre_Jeunet .
:f1 :studio [ rdfs:label "UGC & Co" ] .
"""
FACTS = {
    ("Amélie", "is a", "Film"),
    ("Amélie", "year", "2001"),
    ("Amélie", "directedBy", "Jean-Pierre Jeunet"),
    ("Amélie", "studio", "UGC & Co"),
}


def saved_as(extension):
    return ox.serialize(ox.parse(FILM, ox.RdfFormat.TURTLE), format=ox.RdfFormat.from_extension(extension)).decode()


SYNTAXES = {extension: saved_as(extension) for extension in ("trig", "nt", "nq", "rdf", "jsonld")} | {"ttl": FILM}


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rdf")

    def write(data, name="g.ttl"):
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return folder / name

    return write


@pytest.fixture(scope="module")
def turtle(write):
    return lambda text, **layout: read_rdf(write(PREFIXES + text), layout)


def facts(graph):
    return {graph.triple(edge) for edge in range(len(graph.edge_tail)) if graph.edge_relation[edge] % 2 == 0}


def values(graph):
    return {graph.triple(edge)[2] for edge, value in enumerate(graph.edge_value) if value} - {"a"}


def aliases(graph):
    return {(graph.names[entity], alias) for entity, alias in zip(graph.alias_of, graph.aliases, strict=True)}


def type_of(graph, name):
    return graph.types[graph.type_of[graph.find(name)[0]]]


@pytest.mark.parametrize("extension", SYNTAXES)
def test_every_syntax_gives_the_same_graph_however_it_was_saved(write, extension):
    text = SYNTAXES[extension]
    files = {
        f"g.{extension}": text.encode(),
        f"g.{extension.upper()}.GZ": gzip.compress(text.encode()),
        "bom.txt": text.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide": text.encode("utf-16"),
        "windows.gz": gzip.compress(text.replace("\n", "\r").encode("cp1252")),
    }
    versions = set()
    for name, data in files.items():
        assert holds_rdf(write(data, name)), name
        graph = read_rdf(write(data, name), {})
        assert facts(graph) == FACTS
        assert aliases(graph) == {("Amélie", "Die fabelhafte Welt")}
        assert graph.ids[graph.find("Amélie")[0]] == EX + "f1"
        versions.add(graph.version)
    assert len(versions) == 1


@pytest.mark.parametrize(
    "data",
    [
        b"head,relation,tail\na,b,c\n",
        b"<http://x/a>\t<http://x/b>\t<http://x/c>\n<http://x/a>\t<http://x/b>\t1.5\n",
        b"<http://x/a>\t<http://x/b>\t1.5\n",
        b"<http://x/a>,<http://x/b>,<http://x/c>\n",
        b"base\t<on>\tsoup\n",
        b'[{"head": "a", "relation": "@context", "tail": "b", "@id": 1}]',
        b"<?xml version='1.0'?><graphml/>",
        f"<?xml version='1.0'?><graphml><node id='{RDF}type'/></graphml>".encode(),
        b"PK\x03\x04\0\xff",
        b"\x1f\x8b broken",
        gzip.compress(b"a,b,c\n" * 99, mtime=0)[:-12],
        b"",
    ],
)
def test_other_files_are_not_rdf(write, data):
    assert not holds_rdf(write(data, "other"))


@pytest.mark.parametrize(
    ("iri", "name"),
    [
        (EX + "Acme_Inc._(U.S.)", "Acme Inc. (U.S.)"),
        (EX + "Caf%C3%A9%20de%2FFlore", "Café de/Flore"),
        (EX + "Caf%E9", "Café"),
        (EX + "Paris//", "Paris"),
        (EX + "onto#McDonald", "McDonald"),
        (EX + "Alien:_Covenant", "Alien: Covenant"),
        (EX + "0071", "0071"),
        (EX + "nan", "nan"),
        ("http://dbpedia.org/resource/AC/DC", "AC/DC"),
        ("https://example.org/", "example.org"),
        ("urn:isbn:0451450523", "0451450523"),
        ("mailto:ada_l@example.org", "ada_l@example.org"),
        (EX + "100%_Wolf", "100% Wolf"),
        (EX + "Wall E|2", "Wall E|2"),
        ("#me", "me"),
        ("people/Ada_Lovelace", "Ada Lovelace"),
    ],
)
def test_an_iri_with_no_label_gives_a_name(turtle, iri, name):
    graph = turtle(f"<{iri}> :p :b .")
    assert (graph.ids[0], graph.names[0]) == (iri, name)
    assert not graph.edge_value.any()


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("42", "42"),
        ("true", "true"),
        ('"0"^^xsd:boolean', "false"),
        ("4.50", "4.50"),
        ("1.5e3", "1500"),
        ("1.0E-1", "0.1"),
        ("6.02e23", "6.02e23"),
        ('"+12"^^xsd:decimal', "12"),
        ('"2001-07-20+09:00"^^xsd:date', "2001-07-20"),
        ('"2001-07-20T00:00:00Z"^^xsd:dateTime', "2001-07-20"),
        ('"2001-07-20T18:30:00"^^xsd:dateTime', "2001-07-20 18:30:00"),
        ('"2001-05:00"^^xsd:gYear', "2001"),
        ('"PT2H1M"^^xsd:duration', "2 hours 1 minute"),
        ('"unknown"^^xsd:integer', "unknown"),
    ],
)
def test_a_typed_literal_is_a_readable_value(turtle, written, read):
    graph = turtle(f":a :p {written} .")
    assert facts(graph) == {("a", "p", read)}
    assert values(graph) == {read}


def test_a_string_is_a_value_only_by_its_looks_and_never_an_iri(turtle):
    graph = turtle(f':a :height "12 m" ; :colour "red", "<b>blue</b>"^^rdf:HTML ; :page "{EX}b", :b, "c", <c> .')
    assert values(graph) == {"12 m"}
    assert list(graph.ids) == [EX + "a", "12 m", "red", "blue", f'"{EX}b"', EX + "b", '"c"', "c"]


def test_a_link_to_a_page_is_shown_whole(turtle):
    graph = turtle(""":Acme foaf:homepage <https://acme.example/about/> ; :plan <http://x.org/2020.pdf> ;
        owl:sameAs <http://x.org/Acme> ; :logo :Roadrunner . :Roadrunner :colour "blue" .""")
    links = ["https://acme.example/about/", "http://x.org/2020.pdf", "http://x.org/Acme"]
    assert list(graph.names) == ["Acme", *links, "Roadrunner", "blue"]


def test_a_stores_name_for_a_blank_node_does_not_show(turtle):
    node = "<http://x.org/.well-known/genid/7f3a9c>"
    graph = turtle(f':a :weight {node} . {node} rdf:value 12 ; :unit "kg" .')
    assert ("a", "weight", "12 kg") in facts(graph)
    assert "7f3a9c" not in "".join(graph.ids)


WORLD = """:de rdfs:label "Allemagne"@fr, "Germany"@en-GB, "Deutschland"@de ; skos:altLabel "FRG" ;
    :motto "Unity"@en, "Einigkeit"@de ; :anthem "Lied"@de, "Chant"@fr ; :code "DE", "ALL"@fr .
:motto rdfs:label "Wahlspruch"@de, "national motto"@en ."""


def test_one_language_is_chosen(turtle, caplog):
    graph = turtle(WORLD)
    assert facts(graph) == {("Germany", *f) for f in [("national motto", "Unity"), ("anthem", "Lied"), ("code", "DE")]}
    assert {alias for _, alias in aliases(graph)} == {"Allemagne", "Deutschland", "FRG"}
    assert ("Deutschland", "Wahlspruch", "Einigkeit") in facts(turtle(WORLD, language="DE_at"))
    assert not caplog.text
    assert turtle(WORLD, language="ja").names[0] == "Germany"
    assert "no text in the language 'ja'" in caplog.text


def test_home_made_names_are_names_but_job_titles_are_facts(turtle):
    assert facts(turtle(':e1 :name "Ada" ; :title "Engineer" .')) == {("Ada", "title", "Engineer")}
    assert facts(turtle(':ada :title "Engineer" .')) == {("ada", "title", "Engineer")}
    assert facts(turtle(':b1 :title "Emma" ; :by [ foaf:name "Austen" ] .')) == {("Emma", "by", "Austen")}


def test_two_nodes_with_one_label_are_kept_apart(turtle):
    graph = turtle(':a rdfs:label "Paris" ; :in :France . [ rdfs:label "Paris" ; :in :Texas ] . [] :name "Paris" .')
    assert [graph.ids[entity] for entity in graph.find("Paris")] == [EX + "a", "[Paris]", "[Paris] 2"]


def test_the_narrowest_type_is_chosen_and_plumbing_is_left_out(turtle):
    graph = turtle("""<http://example.org/> a owl:Ontology ; rdfs:comment "About" ; owl:imports :other .
        :orbits a owl:ObjectProperty ; rdfs:domain :Body ; rdfs:range [ owl:unionOf (:Star :Body) ] ; rdfs:comment "x" .
        :Body a owl:Class ; rdfs:subClassOf owl:Thing ; owl:disjointWith :Idea .
        :DwarfPlanet rdfs:subClassOf :Body, [ a owl:Restriction ; owl:onProperty :orbits ; owl:hasValue :Sun ] .
        :Pluto a owl:NamedIndividual, owl:Thing, :Body, :DwarfPlanet . :Eris a :DwarfPlanet .""")
    assert facts(graph) == {
        ("Dwarf Planet", "subclass of", "Body"),
        ("Dwarf Planet", "orbits", "Sun"),
        ("Pluto", "is a", "Body"),
        ("Pluto", "is a", "Dwarf Planet"),
        ("Eris", "is a", "Dwarf Planet"),
    }
    assert (graph.size, type_of(graph, "Pluto")) == (5, "Dwarf Planet")


def test_wikidata_names_its_predicates_elsewhere(turtle):
    graph = turtle("""@prefix wd: <http://www.wikidata.org/entity/> .
        @prefix wdt: <http://www.wikidata.org/prop/direct/> .
        wd:Q1 rdfs:label "Ada"@en ; wdt:P31 wd:Q5 . wd:Q5 rdfs:label "human"@en . wd:P31 rdfs:label "instance of"@en .
    """)
    assert facts(graph) == {("Ada", "instance of", "human")}
    assert (graph.size, type_of(graph, "Ada")) == (2, "human")


def test_predicates_with_one_name_stay_apart_unless_they_are_one(turtle):
    graph = turtle(""":a :rank 1, 2 ; <http://x.org/army#rank> "major" ;
        <http://schema.org/about> :b ; <https://schema.org/about> :c ; :p :d . :p rdfs:label "~knows" .""")
    assert graph.relations == ("rank", "rank (army)", "about", "knows")


def test_blank_nodes_and_lists_are_readable(turtle):
    text = """:Ada :address [ :street "12 High St" ; :city :Leeds ; :floor 3 ] ; :pet _:b0 ; :office [ :city :York ] ;
        :wrote (:A (:B) :C), () ; :read [ a rdf:Bag ; rdf:_1 :D ] . :Top rdf:_1 :A . [] a :Ghost .
        :Ada :loop _:l . _:l rdf:first :E ; rdf:rest _:l ."""
    home = "12 High St, Leeds, floor 3"
    assert facts(turtle(text)) == {
        ("Ada", "address", home),
        (home, "street", "12 High St"),
        (home, "city", "Leeds"),
        (home, "floor", "3"),
        ("Ada", "pet", "pet of Ada"),
        ("Ada", "office city", "York"),
        *(("Ada", "wrote", book) for book in "ABC"),
        ("Ada", "read", "D"),
        ("Ada", "loop", "E"),
        ("Top", "member", "A"),
        ("unnamed Ghost", "is a", "Ghost"),
    }
    assert turtle(text).version == turtle(text.replace("_:b0", "_:other")).version


@pytest.mark.parametrize(
    "text",
    [
        "<a> <p> <b> <http://x/1> .\n<a> <p> <b> <http://x/2> .\n<a> <p> <b> _:g .\n",
        "<http://x/1> { <a> <p> <b> } <http://x/2> { <a> <p> <b> }",
    ],
)
def test_a_quads_graph_is_its_source(write, text):
    file = write(text, "quads")
    assert holds_rdf(file)
    graph = read_rdf(file, {})
    assert (facts(graph), graph.sources_of(0)) == ({("a", "p", "b")}, ["http://x/1", "http://x/2"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [(':a :p :b ; :q " " .', "empty value: `q` of <http"), (":a :p :b . << :a :p :c >> :q 1 .", "RDF-star")],
)
def test_what_is_skipped_is_a_warning_or_an_error(turtle, caplog, text, cause):
    assert facts(turtle(text)) == {("a", "p", "b")}
    assert cause in caplog.text
    with pytest.raises(WalktalkError, match=cause):
        turtle(text, strict=True)


def test_schema_org_is_read_offline_and_undefined_keys_are_kept(write):
    film = {
        "@context": "https://schema.org",
        "@type": "Movie",
        "name": "Up",
        "director": {"name": "Pete"},
        "score": 8.3,
    }
    other = {"@context": {}, "@id": "Toy Story", "year": 1995, "code": 10**22, "cut": "a\ud83d"}
    graph = read_rdf(write(f"{json.dumps(film)}\n{json.dumps(other)}\n", "g.json"), {})
    assert facts(graph) == {
        ("Up", "is a", "Movie"),
        ("Up", "director", "Pete"),
        ("Up", "score", "8.3"),
        ("Toy Story", "year", "1995"),
        ("Toy Story", "code", str(10**22)),
        ("Toy Story", "cut", "a?"),
    }


def test_xml_may_abbreviate_with_entities(write):
    head = f"<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE r [<!ENTITY e '{EX}'><!ENTITY a '&e;Zoé'>]>"
    body = XML.format('<rdf:Description rdf:about="&a;"><e:says><![CDATA[1 < 2]]></e:says></rdf:Description>')
    assert facts(read_rdf(write((head + body).encode("latin-1"), "g.owl"), {})) == {("Zoé", "says", "1 < 2")}


@pytest.fixture
def server():
    """The address of a valid context, and the requests that were made for it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"@context": {"@vocab": EX}}).encode())

        def handle(self):
            requests.append(self.client_address)
            super().handle()

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/x", requests
        http.shutdown()


def test_nothing_is_fetched(write, turtle, server):
    url, requests = server
    for context in (url, [{}, url], {"@import": url}, {"p": {"@id": EX, "@context": url}}):
        with pytest.raises(WalktalkError, match=r"none is ever fetched.*in place of that address"):
            read_rdf(write(json.dumps({"@context": context, "p": {"q": 1}}), "g.jsonld"), {})
    body = XML.format('<e:A rdf:about="a"><e:p>&x;</e:p></e:A>')
    for place in (url, write("private", "private.txt").as_uri()):
        for dtd in (f'SYSTEM "{place}"', f'[<!ENTITY x SYSTEM "{place}">]', f'[<!ENTITY % x SYSTEM "{place}">%x;]'):
            with pytest.raises(WalktalkError, match=r"line 1: .*never read"):
                read_rdf(write(f"<!DOCTYPE r {dtd}>{body}", "g.rdf"), {})
    imports = f"@base <{url}> . <> owl:imports <{url}> . :a rdfs:seeAlso <{url}> ."
    assert facts(turtle(imports)) == {("a", "seeAlso", "x")}
    included = f'<e:A rdf:about="a"><i:include xmlns:i="http://www.w3.org/2001/XInclude" rdf:resource="{url}"/></e:A>'
    styled = f'<?xml version="1.0"?><?xml-stylesheet href="{url}"?>' + XML.format(included)
    assert ("a", "is a", "A") in facts(read_rdf(write(styled, "g.rdf"), {}))
    assert not requests
    build_opener(ProxyHandler({})).open(url, timeout=10).close()
    assert len(requests) == 1


@pytest.mark.parametrize("graph_name", ["", "<x:g>"])
def test_a_broken_line_of_a_dump_is_a_warning_or_an_error(write, caplog, graph_name):
    rows = ["<x:a> <x:p> _:b", "<x:a> <x:p>" * (not graph_name) or "<x:a>", '_:b <x:name> "B"', '<x:a> <x:p> "open']
    text = "".join(f"{row} {graph_name} .\n" for row in [*rows, "<x:a> <x:p> <x:c>"])
    file = write(text, "g.nq" if graph_name else "g.nt")
    assert facts(read_rdf(file, {})) == {("a", "p", "B"), ("a", "p", "c")}
    assert "skipped 2 broken statements (lines 2, 4)" in caplog.text
    with pytest.raises(WalktalkError, match="line 2: not valid"):
        read_rdf(file, {"strict": True})


SHARED = "".join(f":a :p _:l{n} . _:l{n} rdf:first {n} ; rdf:rest _:l{n + 1} ." for n in range(1200))
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
CHAIN = {f"t{n}": f"t{n + 1}:x" for n in range(5000)}
BAD = {
    "no dot.ttl": (PREFIXES + ":a :p :b .\n:a :p :c :d :e .", "line 3: not valid Turtle"),
    "open.ttl": (PREFIXES + ":a :p <b .\n:a :p <c> .", "line 2: not valid Turtle"),
    "prefix.ttl": ("\r\rex:a ex:p 1 .", "line 3: .*ex:"),
    "quote.nt": ('<a> <p> "one .\n<a> <p> two" .\n', "line 1"),
    "short.nq": ("<x:a> <x:p> <x:b> <x:g> .\n<x:a> <x:p> .\n", "line 2: not valid N-Quads"),
    "cut.rdf": (XML.format('<e:A rdf:about="a"/>')[:-10], "line 3: not valid XML"),
    "text.rdf": (XML.format("<e:A>\n<e:p>1</e:p>\nstray</e:A>\n\n"), "line 4: not valid RDF/XML"),
    "comma.jsonld": ('{"@id": "a",\n,}', "line 2: not valid JSON"),
    "id.jsonld": ('{"@id": 3}', "not valid JSON-LD: @id"),
    "twice.jsonld": ('{"p": 1, "p": 2}', "'p' twice"),
    "nan.jsonld": ('{"p": NaN}', "NaN"),
    "labels.ttl": (PREFIXES + ':a rdfs:label "A" .', "no facts: only labels"),
    "laughs.rdf": (f"<!DOCTYPE r [{LAUGHS}]>" + XML.format("&e12;"), "more than 10,000 characters"),
    "wide.rdf": (f'<!DOCTYPE r [<!ENTITY e "{"a" * 9000}">]>' + XML.format("&e;" * 9000), "10 times"),
    "deep.rdf": (XML.format("<e:A><e:p>" * 9000), "more than 100 levels"),
    "deep.jsonld": ('{"p":' * 101 + "1" + "}" * 101, "more than 100 levels"),
    "deeper.jsonld": ("[" * 200_000, "more than 100 levels"),
    "deep.ttl": ("<a> <p> " + "<<( <a> <p> " * 50_000 + "1" + " )>> # c\n" * 50_000 + ".", "more than 100 levels"),
    "shared.ttl": (PREFIXES + SHARED, "shared lists"),
    "chain.jsonld": (json.dumps({"@context": CHAIN, "t0": 1}), "over 20 others"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_names_the_cause(write, name):
    text, cause = BAD[name]
    with pytest.raises(WalktalkError, match=f"{name}.*{cause}"):
        read_rdf(write(text, name), {})


def test_turtles_brackets_nest_without_limit(turtle):
    assert turtle(":a :p " + "[ :p " * 2000 + "(" * 2000 + "1" + ")" * 2000 + "]" * 2000 + ".").size == 2002


@given(st.text(), st.text("0123456789+-.:eETZPYMDHS"), st.sampled_from(["double", "dateTime", "duration", "HTML"]))
def test_any_term_has_a_text(iri, text, datatype):
    assert iri_name(iri + "x")
    assert iri_name(EX + "n" + quote(iri, safe="")).startswith(("n", "ń", "ñ"))
    assert len(literal(text, XSD + datatype).text) < 10 * len(text) + 30


@pytest.mark.parametrize("extension", SYNTAXES)
@given(st.integers(0, 999), st.integers(0, 9), st.text('<>"{}[]()&;:#@_.,\\ \né1', max_size=3))
def test_a_damaged_file_is_read_or_refused(write, extension, at, cut, put):
    text = SYNTAXES[extension]
    file = write(text[: at % len(text)] + put + text[at % len(text) + cut :], f"g.{extension}")
    with suppress(WalktalkError):
        assert all(read_rdf(file, {}).names)


NODES = st.sampled_from([":a", ":p", "_:b1", "_:b2", "_:b3", "rdf:nil", "owl:Class"])
PREDICATES = ":p a rdf:first rdf:rest rdfs:label skos:altLabel rdfs:subClassOf owl:onProperty owl:hasValue"


@given(st.lists(st.tuples(NODES, st.sampled_from(PREDICATES.split()), NODES | st.sampled_from(["1", '"a"@fr']))))
def test_no_tangle_of_blank_nodes_shows_an_id(turtle, triples):
    text = ":x :y _:b1 . :x :y :z . " + " ".join(f"{s} {p} {o} ." for s, p, o in triples)
    graph = turtle(text)
    assert all(name and "b1" not in name and "_:" not in name for name in [*graph.names, *graph.ids, *graph.types])
    assert graph.version == turtle(text.replace("_:b", "_:c")).version
