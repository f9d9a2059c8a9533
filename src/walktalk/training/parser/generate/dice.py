"""Random choices, among them the choice of a wording."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import TypeVar

T = TypeVar("T")
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
# Runs of words that many frames share.
_SHARED = {
    "<tell>": "[tell me|give me|show me|show|get me|find|look up|i need|i want|i'd like to know|do you know|"
    "can you tell me|could you give me|remind me of|check|pull up|get|let me have|i'm after|can i get]",
    "<list>": "[list|show|show me|give me|find|find me|name|get|display|pull up|i want|i need|i'm looking for|"
    "can you list|can i see|let me see|i'd like to see|tell me|search for|bring up|give me a list of|return]",
    "<wonder>": "[do you know|tell me|can you tell me|i wonder|any idea|remind me|i'd like to know|i forget|"
    "could you check|i want to know|do we know|find out]",
    "<and>": "[||||||and|and|and|[ok|ok and|so|now|also]|[right,|great, and|thanks, and|cool,|then|i see,]]",
    "<about>": "[what about|how about|and|and what about|what about|ok and|now]",
}


class Unfit(Exception):
    """The graph has nothing for the kind of question that was begun."""


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, options: Sequence[T]) -> T:
        if not options:
            raise Unfit
        return options[int(self.random() * len(options))]

    def maybe(self, options: Sequence[T]) -> T | None:
        return self.pick(options) if options else None

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def say(self, frames: str, **slots: object) -> str:
        """One of the frames whose slots are all filled. Frames are parted by semicolons, and [a|b|] is a choice.

        >>> Dice(0).say("how [old|old] is {x}; {x} {missing}", x="[Rex]", missing=None)
        'how old is [Rex]'
        """
        filled = {name for name, value in slots.items() if value}
        frame = self.pick([frame for frame, needs in _parsed(frames) if needs <= filled])
        while "[" in frame:
            frame = _CHOICE.sub(lambda found: self.pick(found[1].split("|")), frame)
        return " ".join(frame.split()).replace(" ,", ",").replace(" ?", "?").format_map(slots)


@cache
def _parsed(frames: str) -> list[tuple[str, frozenset[str]]]:
    frames = re.sub(r"<\w+>", lambda found: _SHARED[found[0]], frames)
    return [(frame, frozenset(re.findall(r"\{(\w+)", frame))) for frame in frames.split(";") if frame.strip()]
