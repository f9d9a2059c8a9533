"""`walktalk explain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from walktalk.cli.options import Answering, Json
from walktalk.cli.source import Source, load
from walktalk.cli.terminal import print_answer, print_json


def explain(
    source: Source,
    text: Annotated[list[str], Argument(help="Alternating turns that end with the user's.", metavar="TEXT...")],
    out: Annotated[Path, Option(help="The picture to write: .svg, .png or .html.", metavar="FILE")],
    options: Answering,
    start: Annotated[list[str] | None, Option(help="Walk from this id or name, and skip linking.")] = None,
    only_relation: Annotated[list[str] | None, Option(help="Walk this relation alone; may be repeated.")] = None,
    only_type: Annotated[list[str] | None, Option(help="End in this type alone; may be repeated.")] = None,
    json: Json = False,
) -> None:
    """Answer once, and draw how the attention flowed."""
    from walktalk.dialogue import alternating
    from walktalk.explain import explain
    from walktalk.explain.output import check_out

    check_out(out)
    explanation = explain(load(source, options), alternating(text), start, relations=only_relation, types=only_type)
    explanation.save(out)
    if json:
        print_json(explanation.as_json())
    else:
        print_answer(explanation.answer)
