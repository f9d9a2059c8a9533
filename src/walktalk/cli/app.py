"""The commands. Each imports what it needs, so that `--help` loads no model code."""

import io
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from walktalk.cli.terminal import Notes, print_answer, print_json, print_table, print_tree, safe
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.bot import Bot

SAMPLE = Path(__file__).parent.parent / "sample"
log = logging.getLogger("walktalk")
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Source = Annotated[Path, Argument(help="A model folder, or a graph file.", metavar="SOURCE")]
Entities = Annotated[Path | None, Option(help="A table of id, name and type for a graph file's entities.")]
Config = Annotated[Path | None, Option(help="A TOML file of settings; options override it.")]
Talker = Annotated[str | None, Option(help="Reply with plain or llm instead of the model's own talker.")]
Confidence = Annotated[float | None, Option(help="From 0 to 1: a specific question gets `unknown` below it.")]
Check = Annotated[bool | None, Option("--check/--no-check", help="Check each reply against its evidence.")]
Reply = Annotated[bool, Option(help="Write replies, and not only rank paths.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _load(
    source: Path,
    entities: Path | None,
    config: Path | None,
    talker: str | None,
    confidence: float | None,
    check: bool | None,
) -> "Bot":
    if not source.exists():
        raise WalktalkError(f"{source} does not exist; SOURCE is a model folder or a graph file")
    from walktalk.bot import Bot

    return Bot.load(source, entities=entities, config=config, talker=talker, confidence=confidence, check=check)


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
def chat(
    source: Annotated[Path | None, Argument(help="A model folder or a graph file; by default, the sample.")] = None,
    entities: Entities = None,
    config: Config = None,
    talker: Talker = None,
    confidence: Confidence = None,
    check: Check = None,
) -> None:
    """Converse in the terminal."""
    from walktalk.cli.chat import converse

    if source is None:
        source, entities = SAMPLE / "graph.csv", SAMPLE / "entities.csv"
        log.info('The sample knows Studio Ghibli\'s films. Try "Who directed Spirited Away?"')
    converse(_load(source, entities, config, talker, confidence, check))


@app.command()
def ask(
    source: Source,
    text: Annotated[list[str], Argument(help="Alternating turns that end with the user's.", metavar="TEXT...")],
    start: Annotated[list[str] | None, Option(help="Walk from this id or name, and skip linking.")] = None,
    entities: Entities = None,
    config: Config = None,
    talker: Talker = None,
    confidence: Confidence = None,
    check: Check = None,
    json: Json = False,
) -> None:
    """Answer once."""
    from walktalk.dialogue import alternating

    answer = _load(source, entities, config, talker, confidence, check).reply(alternating(text), start)
    if json:
        print_json({"id": None, **answer.as_json()})
    else:
        print_answer(answer)


@app.command()
def train(
    graph: Annotated[Path, Option(help="A CSV or TSV file of head, relation and tail.")],
    out: Annotated[Path, Option(help="The model folder to write.")],
    dialogues: Annotated[Path | None, Option(help="Labelled dialogues: JSON Lines, or OpenDialKG's CSV.")] = None,
    valid: Annotated[Path | None, Option(help="Dialogues for early stopping; by default, a held-out tenth.")] = None,
    entities: Entities = None,
    walker: Annotated[str | None, Option(help="attnio (the default) or attnio-paper.")] = None,
    talker: Annotated[
        str | None,
        Option(help="mocha (the default with dialogues), plain, llm, mocha-paper, attn, hred, fact or gends."),
    ] = None,
    supervision: Annotated[str | None, Option(help="paths (the default), or targets for their two ends alone.")] = None,
    epochs: Annotated[int | None, Option(help="The most epochs for each model.")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same model.")] = None,
    config: Config = None,
    walker_from: Annotated[Path | None, Option(help="Keep this model's walker, and train only the talker.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run of the same command.")] = False,
) -> None:
    """Train a model and write its folder."""
    from walktalk import pipeline

    pipeline.train(
        graph,
        out,
        dialogues=dialogues,
        valid=valid,
        entities=entities,
        config=config,
        walker=walker,
        talker=talker,
        supervision=supervision,
        epochs=epochs,
        seed=seed,
        walker_from=walker_from,
        resume=resume,
    )


@app.command()
def predict(
    source: Source,
    inputs: Annotated[Path, Argument(help='Lines of {"id", "messages"}; - is standard input.', metavar="INPUT.jsonl")],
    reply: Reply = True,
    entities: Entities = None,
    config: Config = None,
    talker: Talker = None,
    confidence: Confidence = None,
    check: Check = None,
) -> None:
    """Answer each line of a file, as JSON Lines."""
    from walktalk.cli import predict

    lines = predict.open_lines(inputs)
    predict.predict(_load(source, entities, config, talker, confidence, check), lines, inputs, reply)


@app.command()
def evaluate(
    source: Source,
    dialogues: Annotated[Path, Option(help="Labelled dialogues.")],
    reply: Reply = True,
    entities: Entities = None,
    config: Config = None,
    talker: Talker = None,
    confidence: Confidence = None,
    check: Check = None,
    json: Json = False,
) -> None:
    """Score a model on labelled dialogues, in percent."""
    from walktalk.dialogue import cut_turns, read_dialogues
    from walktalk.scoring import score_model

    read = read_dialogues(dialogues)
    model = _load(source, entities, config, talker, confidence, check)._model
    turns, report = cut_turns(read, model.linker.graph)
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
def inspect(
    file: Annotated[Path, Argument(help="A graph, a dialogues file or a model folder.", metavar="FILE")],
    entities: Entities = None,
    graph: Annotated[Path | None, Option(help="Check a dialogues file's labels against this graph.")] = None,
    json: Json = False,
) -> None:
    """Show what is read from a file."""
    from walktalk.cli.inspect import describe

    (print_json if json else print_tree)(describe(file, entities, graph))


def main() -> None:
    log.handlers, log.propagate = [Notes()], False
    log.setLevel(logging.INFO)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except WalktalkError as error:
        sys.exit(f"error: {safe(error)}")
    except OSError as error:
        sys.exit(f"error: {safe(error.filename) + ': ' if error.filename else ''}{safe(error.strerror or error)}")
