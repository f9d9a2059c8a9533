"""Messages, labels and the files that hold them."""

from walktalk.read.dialogue.messages import Dialogue, Message, Messages, alternating, spoken
from walktalk.read.dialogue.read import holds_dialogues, read_dialogues
from walktalk.read.dialogue.turns import Label, LabelReport, Turn, cut_turns

__all__ = [
    "Dialogue",
    "Label",
    "LabelReport",
    "Message",
    "Messages",
    "Turn",
    "alternating",
    "cut_turns",
    "holds_dialogues",
    "read_dialogues",
    "spoken",
]
