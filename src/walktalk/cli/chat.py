"""A conversation in the terminal."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from walktalk.cli.terminal import print_answer, safe
from walktalk.errors import WalktalkError

if TYPE_CHECKING:
    from walktalk.bot import Bot


def converse(bot: "Bot") -> None:
    with suppress(ImportError):
        import readline  # noqa: F401 (gives `input` line editing, where the platform has it)

    print("/new starts again; /quit or Ctrl-D leaves.", file=sys.stderr)
    messages: list[dict[str, str]] = []
    while True:
        try:
            text = input("you> ").strip()
        except (EOFError, KeyboardInterrupt):
            print()
            return
        if not sys.stdin.isatty():
            print(safe(text))
        if text in ("/quit", "/exit"):
            return
        if text == "/new":
            messages.clear()
        elif text:
            asked = {"role": "user", "content": text}
            try:
                answer = bot.reply([*messages, asked])
            except WalktalkError as error:
                print(f"error: {safe(error)}", file=sys.stderr)
                continue
            print_answer(answer, "bot> ")
            messages += [asked, {"role": "assistant", "content": answer.text}]
