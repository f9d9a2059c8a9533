"""The chat's prompt on a terminal: line editing, history, and completion of names."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from walktalk.cli.terminal import safe
from walktalk.link.index import word_weight
from walktalk.text.words import words

if TYPE_CHECKING:
    from walktalk.bot import Bot

NAME_WORDS = 6  # before the cursor, that may be the beginning of one name
SEARCHED = 20  # entities, for each of those beginnings
MENU_LINES = 5
_WORD_START = re.compile(r"""(?<![^\s("“‘])[^\s("“‘]""")


def line_editor(bot: "Bot", commands: Sequence[str], history: Path | None) -> Callable[[str], str]:
    """A replacement for `input`. Ctrl-C clears the line, and interrupts only on an empty one."""
    keys = KeyBindings()
    session: PromptSession[str] = PromptSession(
        history=_history(history),
        completer=NameCompleter(bot, commands),
        complete_while_typing=False,
        reserve_space_for_menu=MENU_LINES,
        enable_suspend=True,
        key_bindings=keys,
    )

    @keys.add("c-c", filter=Condition(lambda: bool(session.default_buffer.text)))
    def clear(_: KeyPressEvent) -> None:
        session.default_buffer.reset()

    return session.prompt


def _history(file: Path | None) -> History:
    """Questions can be as private as the data, so they reach the disk only on request, and only for their owner."""
    if file is None:
        return InMemoryHistory()
    os.close(os.open(file, os.O_CREAT | os.O_RDWR, 0o600))
    return FileHistory(file)


class NameCompleter(Completer):
    """Completes a command, or the name that the last few words begin, or a name that has the last word in it."""

    def __init__(self, bot: "Bot", commands: Sequence[str]) -> None:
        self._bot, self._commands = bot, commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        if line.startswith("/"):
            yield from (Completion(command, -len(line)) for command in self._commands if command.startswith(line))
            return
        offered: set[str] = set()
        for start in list(_WORD_START.finditer(line))[-NAME_WORDS:]:  # the longest beginning first
            typed = line[start.start() :]
            if not (begun := " ".join(words(typed))):
                continue
            begun += " " * typed[-1].isspace()
            anywhere = not offered and len(typed.split()) == 1
            for entity in self._bot.find_entities(typed, SEARCHED):
                name = " ".join(words(entity.name))
                if entity.name not in offered and (name.startswith(begun) or (anywhere and f" {begun}" in name)):
                    offered.add(entity.name)
                    text = safe(" ".join(entity.name.split()))
                    yield Completion(text, -len(typed), display_meta=safe(entity.type or ""))
            if offered and word_weight(begun.split()[0]) == 1:  # whereas "in Sp" may begin "In Space" or end in "Spain"
                return
