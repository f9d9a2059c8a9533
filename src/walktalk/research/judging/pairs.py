"""Two systems' paths for a sample of turns, blinded."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase

from walktalk.answer import with_arrows
from walktalk.converse.model import Model
from walktalk.converse.turn import find_routes
from walktalk.errors import WalktalkError
from walktalk.graph import Graph, Route
from walktalk.progress import track
from walktalk.read.dialogue import Dialogue, Message, Turn, cut_turns
from walktalk.research.judging.key import Result, Settled, Shown
from walktalk.talk.english import Wording

log = logging.getLogger(__name__)

MESSAGES, CHARACTERS = 8, 1200  # of the history that a judge reads, at most; a row can be only so tall
LONGEST = 200  # characters of a name


@dataclass(frozen=True)
class Pair:
    """The first and second system's paths, as a judge reads them. An empty one is no path."""

    turn: Turn
    first: str
    second: str

    @property
    def place(self) -> dict[str, int]:
        return {"dialogue": self.turn.dialogue + 1, "message": len(self.turn.history) + 1}


def draw(
    dialogues: Sequence[Dialogue], first: Model, second: Model | None, count: int, seed: int, linked: bool
) -> tuple[list[Pair], list[Settled]]:
    """`count` pairs that differ, and the turns met on the way that need no judge. No `second` is the labelled path."""
    other = (second or first).graph
    (own, report), (others, _) = cut_turns(dialogues, first.graph), cut_turns(dialogues, other)
    turns = [(a, b) for a, b in zip(own, others, strict=True) if a.labels and (b.labels if second else _labelled(b))]
    if not turns:
        wanted = "a label that fits both graphs" if second else 'a usable "paths" label'
        raise WalktalkError(f"no turn of the dialogues has {wanted}: {report}")
    Random(seed).shuffle(turns)
    pairs: list[Pair] = []
    settled: list[Settled] = []
    for turn, same in track(turns, "walking"):
        path = _best(first, turn, linked)
        rivals = [_best(second, same, linked)] if second else [_worded(other, route) for route in _labelled(same)]
        pair = Pair(turn, path, path if path in rivals else rivals[0])
        if pair.first == pair.second or not (pair.first and pair.second):
            result: Result = "tie" if pair.first == pair.second else "win" if pair.first else "loss"
            settled.append(Settled(**pair.place, result=result))
        else:
            pairs.append(pair)
            if len(pairs) == count:
                break
    if not pairs:
        raise WalktalkError(f"there is nothing to judge: none of the {len(turns):,} turns has two paths that differ")
    if len(pairs) < count:
        log.warning("only %d of the %d labelled turns have two paths that differ", len(pairs), len(turns))
    return pairs, settled


def blind(pairs: Sequence[Pair], salt: str) -> tuple[str, list[list[str]], dict[str, Shown]]:
    """The export's letters, the sheet's rows, and who is where. Each system is on side A in half of the rows."""
    histories = [_conversation(pair.turn.history) for pair in pairs]
    content = json.dumps([salt, histories, [[pair.first, pair.second] for pair in pairs]])
    chance = Random(hashlib.sha256(content.encode()).digest())  # so that two exports of one seed share no pattern
    export = "".join(chance.choices([letter for letter in ascii_lowercase if letter not in "aeiouy"], k=6))
    swaps = chance.sample([False, True] * ((len(pairs) + 1) // 2), len(pairs))
    rows, shown = [], {}
    for number, (pair, history, swap) in enumerate(zip(pairs, histories, swaps, strict=True), start=1):
        id_ = f"{export}-{number:0{len(str(len(pairs)))}}"  # with letters, no spreadsheet makes a number or date of it
        rows.append([id_, history, *((pair.second, pair.first) if swap else (pair.first, pair.second))])
        shown[id_] = Shown(**pair.place, first="B" if swap else "A")
    return export, rows, shown


def _labelled(turn: Turn) -> list[Route]:
    return [route for label in turn.labels for route in label.routes]


def _best(model: Model, turn: Turn, linked: bool) -> str:
    starts = None if linked else sorted({start for label in turn.labels for start in label.starts}) or None
    routes = find_routes(model, turn.history, starts, 1).routes
    return _worded(model.graph, routes[0][0]) if routes else ""


def _worded(graph: Graph, route: Route) -> str:
    """A sentence, and the walk. A model's own [wording] would give it away, so it is not used."""
    triples = [(_short(head), _short(name), _short(tail)) for head, name, tail in map(graph.triple, route)]
    return f"{Wording().say([triples])}\n({with_arrows(triples)})"


def _short(name: str) -> str:
    return name if len(name) <= LONGEST else name[:LONGEST] + "…"


def _conversation(history: Sequence[Message]) -> str:
    """The last messages, and who speaks next. The labelled reply would give its path away."""
    lines: list[str] = []
    for message in reversed(history):
        text = " ".join(message.content.split())
        line = f"{message.role.title()}: {'…' * (len(text) > CHARACTERS)}{text[-CHARACTERS:]}"
        if lines and (len(lines) == MESSAGES or sum(map(len, [*lines, line])) > CHARACTERS):
            lines.append("…")
            break
        lines.append(line)
    return "\n".join([*reversed(lines), f"(The {'user' if history[-1].role == 'assistant' else 'assistant'} is next.)"])
