"""AttnIO's two case studies (figures 3 and 6): an open question and a closed one."""

from pathlib import Path
from typing import NamedTuple

from walktalk.bot import Bot
from walktalk.errors import WalktalkError
from walktalk.read.dialogue import alternating


class Case(NamedTuple):
    title: str
    entity: str
    question: str


CASES = (
    Case("An open question (figure 3)", "Dan Scanlon", "Can you recommend some films by Dan Scanlon?"),
    Case(
        "A closed question (figure 6)",
        "Northanger Abbey",
        "Someone suggested the Northanger Abbey book to me. Do you know who the author is?",
    ),
)


def draw_case(bot: Bot, case: Case, file: Path) -> str:
    """Write the picture, or say why there is none."""
    from walktalk.explain import explain

    file.unlink(missing_ok=True)
    if not bot.model.graph.find(case.entity):
        return f"this graph has no {case.entity}"
    try:
        explain(bot, alternating([case.question])).save(file)
    except WalktalkError as error:
        return str(error)
    return ""
