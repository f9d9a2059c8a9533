"""`walktalk explain`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from walktalk.cli.answers import print_answer
from walktalk.cli.options import Answering, Json, OnlyRelation, OnlyType, Start, Texts
from walktalk.cli.source import Source, load
from walktalk.cli.terminal import print_json


def explain(
    source: Source,
    text: Texts,
    out: Annotated[Path, Option(help="The picture to write: .svg, .png or .html.", metavar="FILE")],
    options: Answering,
    start: Start = None,
    only_relation: OnlyRelation = None,
    only_type: OnlyType = None,
    json: Json = False,
) -> None:
    """Answer once, and draw the query's route or how the attention flowed."""
    from walktalk.explain import explain
    from walktalk.explain.output import check_out
    from walktalk.read.dialogue import alternating

    check_out(out)
    explanation = explain(load(source, options), alternating(text), start, relations=only_relation, types=only_type)
    explanation.save(out)
    if json:
        print_json(explanation.as_json())
    else:
        print_answer(explanation.answer)
