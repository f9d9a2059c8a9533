import polars as pl
import pytest

COMMON = {"id": ["x", "y"], "human_readable_id": [0, 1], "text_unit_ids": [["t1"], ["t1", "t2"]]}
ENTITIES = {**COMMON, "title": ["IDA", "NORBO"], "type": ["PERSON", "FIRM"], "description": ["An engineer.", None]}
RELATIONSHIPS = {
    **{key: values[:1] for key, values in COMMON.items()},
    "source": ["IDA"],
    "target": ["NORBO"],
    "description": ["Ida founded Norbo."],
    "weight": [9.0],
}
FACTS = {("IDA", "related to", "NORBO"), ("NORBO", "related to", "IDA"), ("IDA", "description", "An engineer.")}


@pytest.fixture
def output(tmp_path):
    def output(prefix="", **tables):
        for name, columns in {
            "entities": {**ENTITIES, "degree": [1, 1]},
            "relationships": RELATIONSHIPS,
            **tables,
        }.items():
            pl.DataFrame(columns).write_parquet(tmp_path / f"{prefix}{name}.parquet")
        return tmp_path

    return output


@pytest.mark.parametrize("prefix", ["", "create_final_"])
def test_the_output_folder_gives_its_graph_with_documents_as_sources(read, facts, types, output, caplog, prefix):
    folder = output(
        prefix,
        documents={**COMMON, "title": ["a.txt", "b.txt"], "text_unit_ids": [["t1"], ["t2"]], "text": ["A", "B"]},
        text_units={**COMMON, "text": ["Ida founded Norbo.", "More."]},
        communities={**COMMON, "title": ["Community 0", "Community 1"], "level": [0, 0]},
        community_reports={**COMMON, "title": ["Norbo's people", "Others"], "summary": ["Some.", "More."]},
    )
    graph = read(folder)
    assert facts(graph) == {(*fact, "a.txt") for fact in FACTS}
    assert types(graph) == {"IDA": "PERSON", "NORBO": "FIRM"}
    assert f"and not {prefix}communities.parquet, {prefix}community_reports.parquet" in caplog.text


def test_the_two_files_can_be_given_by_themselves(read, facts, output):
    folder = output()
    assert facts(read(folder / "relationships.parquet", folder / "entities.parquet")) == FACTS


def test_a_title_with_two_types_is_one_entity(read, output):
    graph = read(output(entities={**ENTITIES, "title": ["IDA", "IDA"]}))
    assert list(graph.names).count("IDA") == 1


def test_other_tables_with_those_names_are_ordinary(read, facts, tmp_path):
    for name in ("relationships", "communities"):
        pl.DataFrame({"head": ["a"], "relation": [name], "tail": ["b"]}).write_parquet(tmp_path / f"{name}.parquet")
    assert facts(read(tmp_path)) == {("a", "relationships", "b"), ("a", "communities", "b")}
