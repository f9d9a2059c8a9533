"""The commands. Each imports what it needs, so that `--help` loads no model code."""

import io
import logging
import os
import sys
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from walktalk.cli import explain, judge, mcp, query, reproduce, serve
from walktalk.cli.answers import ROWS, print_answer
from walktalk.cli.options import (
    Answering,
    Configuring,
    Csv,
    Json,
    Mending,
    Now,
    OnlyRelation,
    OnlyType,
    Raw,
    Reading,
    Rows,
    Start,
    Texts,
    check_format,
    with_groups,
)
from walktalk.cli.source import Source, load, path_or_url
from walktalk.cli.terminal import Notes, print_json, print_table, print_tree, safe
from walktalk.errors import WalktalkError

SAMPLE = Path(__file__).parent.parent / "sample"
log = logging.getLogger("walktalk")
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
data = typer.Typer(no_args_is_help=True, help="Download a public data set.")
app.add_typer(data, name="data")

GraphSource = Annotated[
    Any, Option(help="A graph file, a folder of tables or a database's URL.", parser=path_or_url, metavar="SOURCE")
]
Reply = Annotated[bool, Option(help="Write replies, and not only rank paths.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"walktalk {version('walktalk')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Make a knowledge graph hold a conversation."""


@app.command()
@with_groups
def chat(
    options: Answering,
    source: Annotated[
        Any,
        Argument(
            help="A model folder, a graph file or a database's URL; by default, the sample.",
            parser=path_or_url,
            metavar="[SOURCE]",
        ),
    ] = None,
    rows: Rows = ROWS,
    history: Annotated[
        Path | None,
        Option(help="Keep what you type in this file, for later chats.", envvar="WALKTALK_HISTORY", metavar="FILE"),
    ] = None,
) -> None:
    """Converse in the terminal."""
    from walktalk.cli.chat import converse

    if source is None:
        source, options = SAMPLE / "graph.csv", replace(options, entities=SAMPLE / "entities.csv")
        log.info('The sample knows Studio Ghibli\'s films. Try "Who directed Spirited Away?"')
    converse(load(source, options), rows, history)


@app.command()
@with_groups
def ask(
    source: Source,
    text: Texts,
    options: Answering,
    start: Start = None,
    only_relation: OnlyRelation = None,
    only_type: OnlyType = None,
    now: Now = None,
    rows: Rows = ROWS,
    json: Json = False,
    csv: Csv = False,
    raw: Raw = False,
) -> None:
    """Answer once."""
    from walktalk.read.dialogue import alternating

    check_format(json, csv, raw)
    bot, day = load(source, options), datetime.combine(now or datetime.now(), time())  # a turn goes by the day
    answer = bot.reply(alternating(text), start, relations=only_relation, types=only_type, now=day)
    if json:
        print_json({"id": None, **answer.as_json()})
    elif csv:
        from walktalk.cli.export import export
        from walktalk.graph.scope import Scope

        export(answer, Scope.of(bot.model.graph, only_relation, only_type), day, raw)
    else:
        print_answer(answer, rows=rows)


@app.command()
@with_groups
def train(
    graph: GraphSource,
    out: Annotated[Path, Option(help="The model folder to write.")],
    configuring: Configuring,
    mending: Mending,
    reading: Reading,
    dialogues: Annotated[Path | None, Option(help="Dialogues: chat logs, or OpenDialKG's or KdConv's files.")] = None,
    valid: Annotated[Path | None, Option(help="Dialogues for early stopping; by default, a held-out tenth.")] = None,
    walker: Annotated[str | None, Option(help="attnio (the default), attnio-paper, or one of its baselines.")] = None,
    talker: Annotated[
        str | None,
        Option(help="mocha (the default with dialogues), plain, llm, mocha-paper, attn, hred, fact or gends."),
    ] = None,
    supervision: Annotated[
        str | None, Option(help="paths (the default); targets, for their two ends alone; or text, for no labels.")
    ] = None,
    epochs: Annotated[int | None, Option(help="The most epochs for each model.")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same model.")] = None,
    walker_from: Annotated[Path | None, Option(help="Keep this model's walker, and train only the talker.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run of the same command.")] = False,
) -> None:
    """Train a model and write its folder."""
    from walktalk.training import pipeline

    pipeline.train(
        graph,
        out,
        dialogues=dialogues,
        valid=valid,
        walker=walker,
        talker=talker,
        supervision=supervision,
        epochs=epochs,
        seed=seed,
        walker_from=walker_from,
        resume=resume,
        **vars(configuring) | vars(mending) | vars(reading),
    )


@app.command()
@with_groups
def update(
    model: Annotated[Path, Argument(help="A model folder.", metavar="MODEL")],
    graph: GraphSource,
    mending: Mending,
    reading: Reading,
    force: Annotated[bool, Option("--force", help="Go on even if most facts or names would be lost.")] = False,
    json: Json = False,
) -> None:
    """Swap a newer graph into a model, with no retraining."""
    from walktalk.store import updating

    (print_json if json else print_tree)(updating.update(model, graph, force=force, **vars(mending) | vars(reading)))


@app.command()
@with_groups
def predict(
    source: Source,
    inputs: Annotated[Path, Argument(help='Lines of {"id", "messages"}; - is standard input.', metavar="INPUT.jsonl")],
    options: Answering,
    reply: Reply = True,
) -> None:
    """Answer each line of a file, as JSON Lines."""
    from walktalk.cli import predict

    lines = predict.open_lines(inputs)
    predict.predict(load(source, options), lines, inputs, reply)


@app.command()
@with_groups
def evaluate(
    source: Source,
    dialogues: Annotated[Path, Option(help="Labelled dialogues.")],
    options: Answering,
    reply: Reply = True,
    json: Json = False,
) -> None:
    """Score a model on labelled dialogues, in percent."""
    from walktalk.read.dialogue import cut_turns, read_dialogues
    from walktalk.training.evaluation.model import score_model

    read = read_dialogues(dialogues)
    model = load(source, options).model
    turns, report = cut_turns(read, model.graph)
    if not report.used:
        raise WalktalkError(f'{dialogues} has no usable "paths" or "targets" label: {report}')
    log.info("%s: %s", dialogues, report)
    scores = score_model(model, turns, reply)
    if json:
        print_json({"labels": report.as_json(), **scores})
    else:
        print_table({name: scores.pop(name) for name in ("given", "linked")})
        if reply:
            print_table(scores.pop("replies"))
            print_tree(scores)


@app.command()
@with_groups
def inspect(
    file: Annotated[
        Any,
        Argument(help="A graph, a database, a dialogues file or a model folder.", parser=path_or_url, metavar="FILE"),
    ],
    reading: Reading,
    graph: Annotated[
        Any, Option(help="Check a dialogues file's labels against this graph.", parser=path_or_url, metavar="SOURCE")
    ] = None,
    json: Json = False,
) -> None:
    """Show what is read from a file."""
    from walktalk.cli.inspect import describe

    layout: Any = {name: value for name, value in vars(reading).items() if name != "entities"}
    (print_json if json else print_tree)(describe(file, reading.entities, graph, layout, as_json=json))


for command in (query.query, explain.explain, serve.serve, mcp.mcp, reproduce.reproduce):
    app.command()(with_groups(command))
app.add_typer(judge.app, name="judge")


@data.command()
def opendialkg(
    out: Annotated[Path, Option(help="The folder to write.")] = Path("opendialkg"),
    seed: Annotated[int, Option(min=0, help="The same seed gives the same split.")] = 0,
    url: Annotated[str | None, Option(help="A mirror of the official data folder.")] = None,
    force: Annotated[bool, Option("--force", help="Replace the files that are there.")] = False,
) -> None:
    """Download OpenDialKG, and split it 70/15/15 by dialogue."""
    from walktalk.read.dialogue.opendialkg import LICENCE, URL, fetch_opendialkg

    counts = fetch_opendialkg(out, seed, url or URL, force)
    print_tree({"folder": out, "dialogues": counts, "licence": LICENCE})


def main() -> None:
    log.handlers, log.propagate = [Notes()], False
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)  # torchrun's first speaks
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except WalktalkError as error:
        sys.exit(f"error: {safe(error)}")
    except OSError as error:
        sys.exit(f"error: {safe(error.filename) + ': ' if error.filename else ''}{safe(error.strerror or error)}")
