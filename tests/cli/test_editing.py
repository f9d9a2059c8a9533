"""The chat's prompt, on a real pseudo-terminal whose screen an emulator draws."""

import os
import select
import stat
import subprocess
import sys

import pyte
import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from walktalk.cli.chat import COMMANDS
from walktalk.cli.editing import NameCompleter

termios = pytest.importorskip("termios")

UP, LEFT, CTRL_A, CTRL_C, CTRL_D, CTRL_E = "\x1b[A", "\x1b[D", "\x01", "\x03", "\x04", "\x05"
PATIENCE = 90  # seconds of silence before a test gives up


@pytest.mark.parametrize(
    ("line", "completed"),
    [
        ("Who directed pon", ["Who directed Ponyo", "Who directed Studio Ponoc"]),
        ("Who directed my neighbor ", ["Who directed My Neighbor Totoro"]),
        ('Who wrote "porco r', ['Who wrote "Porco Rosso']),
        ("films by miyaz", ["films by Hayao Miyazaki", "films by Goro Miyazaki"]),
        ("films by Hayao Miy", ["films by Hayao Miyazaki"]),
        ("Who directed qqq", []),
        ("", []),
        ("/n", ["/new"]),
    ],
)
def test_a_name_is_completed_from_its_beginning_or_any_word(untrained, line, completed):
    found = NameCompleter(untrained, COMMANDS).get_completions(Document(line), CompleteEvent())
    assert [line[: one.start_position] + one.text for one in found] == completed


class Terminal:
    def __init__(self):
        self.keyboard, self.device = os.openpty()
        termios.tcsetwinsize(self.device, (100, 100))
        self.screen = pyte.Screen(100, 100)
        self.screen.write_process_input = self.type  # its answers to the program's queries
        self._stream = pyte.ByteStream(self.screen)

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def shows(self, line):
        """Wait until the cursor is on a line that reads so."""
        while self.screen.display[self.screen.cursor.y].rstrip() != line:
            assert select.select([self.keyboard], [], [], PATIENCE)[0], "\n".join(self.screen.display).rstrip()
            self._stream.feed(os.read(self.keyboard, 65536))

    def enter(self):
        """Send the line, and give what is printed before the next prompt."""
        top = self.screen.cursor.y + 1
        self.type("\r")
        self.shows("you>")
        return [line.strip() for line in self.screen.display[top : self.screen.cursor.y]]


def test_a_chat_has_editing_history_and_completion(tmp_path):
    terminal, history = Terminal(), tmp_path / "history"
    command = [sys.executable, "-m", "walktalk", "chat", "--history", history, "--rows", "2"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.device)
    with subprocess.Popen(command, env=os.environ | {"TERM": "xterm", "PYTHONUTF8": "1"}, **streams) as chat:
        try:
            terminal.shows("you>")
            terminal.type(f"directed ?{CTRL_A}Who {CTRL_E}{LEFT}pony\t")
            terminal.shows("you> Who directed Ponyo?")
            assert terminal.enter()[0] == "bot> Ponyo was directed by Hayao Miyazaki."
            terminal.type(UP)
            terminal.shows("you> Who directed Ponyo?")
            terminal.type(CTRL_C)
            terminal.shows("you>")
            terminal.type(question := "Which films did Hayao Miyazaki direct?")
            terminal.shows(f"you> {question}")
            assert any(line.endswith("more rows") for line in terminal.enter())
            terminal.type("/all")
            terminal.shows("you> /all")
            assert {"Ponyo", "Porco Rosso", "Spirited Away"} < set(terminal.enter())
            terminal.type(CTRL_D)
            assert chat.wait(PATIENCE) == 0
        finally:
            chat.kill()
            os.close(terminal.device)
            os.close(terminal.keyboard)
    assert "+Who directed Ponyo?\n" in history.read_text("utf-8")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
