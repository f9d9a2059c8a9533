"""A conversation in the terminal."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from walktalk.answer import Answer
from walktalk.cli.answers import print_answer
from walktalk.cli.terminal import safe
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.bot import Bot

COMMANDS = ("/all", "/new", "/quit")


def converse(bot: "Bot", rows: int, history: Path | None) -> None:
    read = _reader(bot, history)
    print("/all shows the last answer's rows; /new starts again; /quit or Ctrl-D leaves.", file=sys.stderr)
    messages: list[dict[str, str]] = []
    answer: Answer | None = None
    while True:
        try:
            text = read("you> ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            return
        if not sys.stdin.isatty():
            print(safe(text))
        if text in ("/quit", "/exit"):
            return
        if text == "/new":
            messages, answer = [], None
        elif text == "/all" and answer and answer.table:
            print_answer(answer, "bot> ", len(answer.table.rows))
        elif text == "/all":
            print("There is no table to show.", file=sys.stderr)
        elif text:
            asked = {"role": "user", "content": text}
            try:
                answer = bot.reply([*messages, asked])
            except WalktalkError as error:
                print(f"error: {safe(error)}", file=sys.stderr)
                continue
            print_answer(answer, "bot> ", rows)
            messages += [asked, {"role": "assistant", "content": answer.text}]


def _reader(bot: "Bot", history: Path | None) -> Callable[[str], str]:
    """A line editor on a terminal. With a pipe at either end, plain lines and no escape sequences."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return input
    from walktalk.cli.editing import line_editor

    print("Tab completes a name, and Up recalls a question.", file=sys.stderr)
    return line_editor(bot, COMMANDS, history)
