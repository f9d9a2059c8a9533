"""`walktalk query`. A query needs no encoder, so this opens the graph alone."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from walktalk.cli.answers import print_result
from walktalk.cli.options import Csv, Json, Now, OnlyRelation, OnlyType, Raw, Reading, Rows, check_format
from walktalk.cli.source import Source, check_exists
from walktalk.cli.terminal import print_json
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.graph import Graph
    from walktalk.settings import Overrides


def query(
    source: Source,
    query: Annotated[str, Argument(help="A query as JSON, a file that holds one, or - for stdin.", metavar="JSON")],
    reading: Reading,
    only_relation: OnlyRelation = None,
    only_type: OnlyType = None,
    config: Annotated[Path | None, Option(help="A TOML file of settings, for its [wording].")] = None,
    now: Now = None,
    rows: Rows = 50,
    json: Json = False,
    csv: Csv = False,
    raw: Raw = False,
) -> None:
    """Run a query: filter, count, total or rank."""
    from walktalk.cli.export import export
    from walktalk.converse.querying import answer_query, checked_time
    from walktalk.graph.scope import Scope
    from walktalk.query import parse
    from walktalk.settings import read_config
    from walktalk.talk.english import Wording

    check_format(json, csv, raw)
    parsed, wording = (
        parse(_text(query)),
        read_config(config, {}).get("wording", {}),
    )  # before a source that may be slow
    graph, stored = _open(source, reading)
    scope, now = Scope.of(graph, only_relation, only_type), checked_time(now)
    answer = answer_query(graph, parsed, Wording(stored | wording, graph), scope, now)
    if json:
        print_json({"id": None, **answer.as_json()})
    elif csv:
        export(answer, scope, now, raw)
    else:
        print_result(answer, rows)


def _text(argument: str) -> str:
    from walktalk.read.files import read_text

    if argument == "-":
        return sys.stdin.read().removeprefix("\ufeff")
    if argument.lstrip().startswith(("{", "[")):
        return argument
    if not os.path.exists(argument):
        raise WalktalkError("""the query is neither a JSON object nor a file; write one such as '{"of": "film"}'""")
    return read_text(Path(argument))


def _open(source: object, reading: Reading) -> tuple["Graph", "Overrides"]:
    """The graph, and the wording that a model folder keeps."""
    from walktalk.read import holds_graph_files, read_graph

    check_exists(source)
    if isinstance(source, Path) and source.is_dir() and not holds_graph_files(source):
        from walktalk.store.graph import load_graph

        graph, settings = load_graph(source)
        if idle := [name for name, value in vars(reading).items() if value]:
            raise WalktalkError(f"{source} is a model folder; `{idle[0]}` goes with a graph file")
        return graph, settings.wording
    layout: Any = {name: value for name, value in vars(reading).items() if name != "entities"}
    return read_graph(source, reading.entities, layout), {}
