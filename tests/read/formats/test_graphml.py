import gzip
import io

import networkx as nx
import pytest

from walktalk.errors import WalktalkError

YED = 'xmlns:y="http://www.yworks.com/xml/graphml"'


def graphml(body, keys="", default="directed", before=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n{before}<graphml xmlns="http://graphml.graphdrawing.org/xmlns" {YED}>'
        f'{keys}\n<graph edgedefault="{default}">\n{body}</graph></graphml>'
    )


def keys(owner, *names, kind="string"):
    return "".join(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>' for name in names)


def data(**values):
    return "".join(f'<data key="{key}">{text}</data>' for key, text in values.items())


def by_networkx():
    graph = nx.DiGraph([(1, 2, {"relation": "DIRECTED_BY"})])
    graph.add_nodes_from([(1, {"name": "Amélie", "type": "Film", "x": 0.5}), (2, {"name": "Jeunet", "type": "Person"})])
    nx.write_graphml(graph, written := io.BytesIO())
    return written.getvalue().decode()


def two_nodes(film, person, edge, declared, attributes=("", "", "")):
    return graphml(
        f'<node id="1" {attributes[0]}>{film}</node><node id="2" {attributes[1]}>{person}</node>'
        f'<edge source="1" target="2" {attributes[2]}>{edge}</edge>',
        declared,
    )


def drawn(tag, label):
    return f'<data key="d0"><y:Shape><y:Geometry x="1"/><y:{tag}>{label}<y:LabelModel/></y:{tag}></y:Shape></data>'


WRITERS = {
    "NetworkX": by_networkx(),
    "APOC": two_nodes(
        data(labels=":Film", title="Amélie"),
        data(name="Jeunet"),
        data(label="DIRECTED_BY"),
        keys("node", "labels", "title", "name") + keys("edge", "label"),
        ('labels=":Film"', 'labels=":Person"', 'label="DIRECTED_BY"'),
    ),
    "TinkerPop": two_nodes(
        data(labelV="Film", name="Amélie"),
        data(labelV="Person", name="Jeunet"),
        data(labelE="DIRECTED_BY"),
        keys("node", "labelV", "name") + keys("edge", "labelE"),
    ),
    "Gephi": two_nodes(
        data(label="Amélie", type="Film", size=10, r=1, g=2, b=3, x=4, y=5),
        data(label="Jeunet", type="Person"),
        data(edgelabel="DIRECTED_BY"),
        keys("node", "label", "type") + '<key id="edgelabel" for="edge" attr.name="Edge Label"/>',
    ),
    "Cytoscape": two_nodes(
        data(SUID=1, name="Amélie", type="Film", selected="false"),
        data(SUID=2, name="Jeunet", type="Person"),
        data(SUID=3, name="Amélie (DIRECTED_BY) Jeunet", interaction="DIRECTED_BY"),
        keys("all", "SUID", "name", "type", "selected", "interaction"),
    ),
    "yEd": two_nodes(
        drawn("NodeLabel", "Amélie"),
        drawn("NodeLabel", "Jeunet") + data(type="Person"),
        drawn("EdgeLabel", "DIRECTED_BY"),
        '<key id="d0" yfiles.type="nodegraphics"/>'
        '<key id="type" for="node" attr.name="type"><default>Film</default></key>',
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_writer_gives_the_same_graph(read, facts, types, caplog, writer):
    graph = read(WRITERS[writer])
    assert facts(graph) == {("Amélie", "DIRECTED_BY", "Jeunet")}
    assert types(graph) == {"Amélie": "Film", "Jeunet": "Person"}
    assert caplog.text == ""


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1"])
def test_other_encodings_and_gzip(read, facts, encoding):
    content = gzip.compress(WRITERS["APOC"].replace("UTF-8", encoding).encode(encoding))
    assert facts(read(content)) == {("Amélie", "DIRECTED_BY", "Jeunet")}


def test_an_edge_may_differ_from_its_graph_and_graphs_may_nest(read, facts, caplog):
    body = (
        '<node id="g"><graph edgedefault="directed"><edge source="c" target="d"/></graph></node>'
        '<edge source="a" target="b"/><edge source="b" target="c" directed="true"/><hyperedge/>'
    )
    found = {(head, tail) for head, _, tail in facts(read(graphml(body, default="undirected")))}
    assert found == {("a", "b"), ("b", "a"), ("b", "c"), ("c", "d")}
    assert "not reading hyperedges (1)" in caplog.text


def test_declared_truth_values_and_lists(read, facts):
    declared = keys("node", "open", kind="boolean") + '<key id="tags" for="node" attr.name="tags" attr.list="string"/>'
    body = f"""<node id="shop">{data(open=1, tags='["old", "small"]')}</node>"""
    assert facts(read(graphml(body, declared))) == {
        ("shop", "open", "true"),
        ("shop", "tags", "old"),
        ("shop", "tags", "small"),
    }


def test_entities_are_refused_and_no_other_file_is_opened(read, write, facts):
    body = f'<node id="a">{data(note="&e;")}</node>'
    private = write("private words", "private.txt").as_uri()
    outside = write('<!ENTITY e "private words">', "outside.dtd").as_uri()
    for doctype in (
        '[<!ENTITY d "ha"><!ENTITY e "&d;&d;">]',
        f'[<!ENTITY e SYSTEM "{private}">]',
        f'SYSTEM "{outside}"',
    ):
        with pytest.raises(WalktalkError, match=r"line \d: XML entities such as '[de]' are not read"):
            read(graphml(body, before=f"<!DOCTYPE graphml {doctype}>"))
    harmless = graphml(body.replace("&e;", "R&amp;D"), before=f'<!DOCTYPE graphml SYSTEM "{outside}">')
    assert facts(read(harmless)) == {("a", "note", "R&D")}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (graphml('<node id="a">'), "line 4: not valid XML: mismatched tag"),
        ("\n\n" + graphml('<node id="a">'), "line 6: not valid XML"),
        (graphml(""), "no nodes or edges"),
        ('<?xml version="1.0"?><gexf/>', "neither RDF nor GraphML"),
    ],
)
def test_bad_files_name_the_cause(read, content, cause):
    with pytest.raises(WalktalkError, match=cause):
        read(content)


@pytest.mark.parametrize("quote", ["", '"'])
def test_lightrag(read, facts, types, quote):
    def node(name, kind, text):
        found = {"entity_type": quote + kind + quote, "description": text, "source_id": "chunk-1<SEP>chunk-2"}
        return quote + name + quote, found | {"file_path": "a.txt<SEP>a.txt", "created_at": 1}

    graph = nx.Graph()
    graph.add_nodes_from([node("Ida", "person", "An engineer.<SEP>A founder."), node("Norbo", "firm", "Pumps.")])
    found = {"weight": 1.0, "keywords": f"{quote}founder, history{quote}<SEP>start", "description": "Ida founded it."}
    graph.add_edge(*graph, **found, source_id="chunk-1", file_path="b.txt")
    nx.write_graphml(graph, written := io.BytesIO())
    for source in (written.getvalue(), graph):
        assert facts(read(source)) == {
            ("Ida", "founder", "Norbo", "b.txt"),
            ("Ida", "description", "An engineer. A founder.", "a.txt"),
            ("Norbo", "description", "Pumps.", "a.txt"),
        }
        assert types(read(source)) == {"Ida": "person", "Norbo": "firm"}
