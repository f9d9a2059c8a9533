"""Options that several commands share, in groups."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from walktalk.errors import WalktalkError

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print every row as CSV.")]
Raw = Annotated[bool, Option("--raw", help="With --csv, for a program: no apostrophe before 00420 or =A1.")]
Rows = Annotated[int, Option(min=0, help="The most rows of a table to print.")]
Texts = Annotated[list[str], Argument(help="Alternating turns that end with the user's.", metavar="TEXT...")]
Start = Annotated[list[str] | None, Option(help="Walk from this id or name, and skip linking.")]
OnlyRelation = Annotated[list[str] | None, Option(help="Walk this relation alone; may be repeated.")]
Now = Annotated[datetime | None, Option(help='The time of "now" and of ages; by default, the clock\'s.')]
OnlyType = Annotated[list[str] | None, Option(help="End in this type alone; may be repeated.")]


@dataclass(frozen=True)
class Reading:
    """How to read a graph."""

    entities: Annotated[Path | None, Option(help="A table of id, name and type, or Neo4j's nodes.")] = None
    head: Annotated[str | None, Option(help="The column of heads: a heading, or a number from 1.")] = None
    relation: Annotated[str | None, Option(help="The column of relations.")] = None
    tail: Annotated[str | None, Option(help="The column of tails.")] = None
    source_column: Annotated[str | None, Option(help="The column that says where each fact came from.")] = None
    wide: Annotated[bool, Option("--wide", help="One entity to a row, even with three columns.")] = False
    id_column: Annotated[str | None, Option(help="A wide table's column of ids.")] = None
    name_column: Annotated[str | None, Option(help="A wide table's column of names.")] = None
    type_column: Annotated[str | None, Option(help="A wide table's column of types.")] = None
    split: Annotated[str | None, Option(help="What parts several values in one cell of a wide table.")] = None
    sheet: Annotated[str | None, Option(help="The one sheet of a workbook to read.")] = None
    language: Annotated[str | None, Option(help="The language of RDF's labels to prefer; by default, en.")] = None
    encoding: Annotated[str | None, Option(help="A text file's encoding, such as cp1250; by default, detected.")] = None
    dates: Annotated[str | None, Option(help="day-first or month-first, where 03/04/2020 could be either.")] = None
    decimal: Annotated[str | None, Option(help="point or comma: the decimal mark, where 1,200 could be either.")] = None
    include: Annotated[list[str] | None, Option(help="Read only this TABLE or TABLE.COLUMN; may be repeated.")] = None
    exclude: Annotated[list[str] | None, Option(help="Leave out this TABLE, COLUMN or TABLE.COLUMN; repeatable.")] = (
        None
    )
    strict: Annotated[bool, Option("--strict", help="Make a row that would be skipped an error.")] = False


@dataclass(frozen=True)
class Mending:
    aliases: Annotated[Path | None, Option(help="A table of further names for entities, relations and types.")] = None
    examples: Annotated[Path | None, Option(help="A table of questions, each with its query or right answer.")] = None


@dataclass(frozen=True)
class Configuring:
    config: Annotated[Path | None, Option(help="A TOML file of settings; options override it.")] = None
    encoder: Annotated[str | None, Option(help="A Hugging Face name or a folder; say, a multilingual one.")] = None
    device: Annotated[str | None, Option(help="cpu (the default), cuda, or auto for a GPU if there is one.")] = None


@dataclass(frozen=True)
class Answering(Reading, Mending, Configuring):
    talker: Annotated[str | None, Option(help="Reply with plain or llm instead of the model's own talker.")] = None
    confidence: Annotated[float | None, Option(help="From 0 to 1: a question is declined below it.")] = None
    check: Annotated[bool | None, Option("--check/--no-check", help="Check each reply against its evidence.")] = None


def check_format(json: bool, csv: bool, raw: bool) -> None:
    if raw and not csv:
        raise WalktalkError("--raw goes with --csv")
    if json and csv:
        raise WalktalkError("give --json or --csv, not both")


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass parameter as an option, and hand the command the dataclass."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    shown = [p for name, p in own.items() if name not in groups] + [
        p for group in fields.values() for p in group.values()
    ]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        made = {name: group(**{field: values.pop(field) for field in fields[name]}) for name, group in groups.items()}
        command(**values, **made)

    vars(run)["__signature__"] = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in shown])
    run.__annotations__ = {p.name: p.annotation for p in shown}
    return run
