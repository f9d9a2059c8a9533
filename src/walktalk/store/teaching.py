"""What a user and their dialogues taught a model, read from a folder of any format.

The `reader/` of formats 1 and 2 is not read: it was adapted to the graph alone, and the parser takes its place. Nor is
their `profile/`, which only sampled the graph's edges for it.
"""

import json
from pathlib import Path

from walktalk.converse.hints import Hints
from walktalk.talk.english.roots import root
from walktalk.text.encoder import Encoder
from walktalk.understand.examples import NAME, ExampleQuestion, along
from walktalk.understand.usage import Usage

_ASKS_FOR_KIND = {"person": "who", "time": "when", "place": "where", "number": "how"}


def migrated_hints(file: Path, format_version: int) -> Hints:
    """Formats 1 and 2 kept an example as its words, with "x" for the name, and the relations to follow from there."""
    stored = json.loads(file.read_bytes())
    if format_version <= 2:
        stored["examples"] = [
            ExampleQuestion(
                f" {words} ".replace(" x ", f" {NAME} ", 1).strip(), along({"slot": 0}, path) if path else None
            )
            for words, path in stored["examples"]
        ]
    return Hints.model_validate(stored)


def migrated_usage(file: Path, format_version: int, encoder: Encoder) -> Usage:
    """Formats 1 and 2 kept only the roots of words, and paired one with a kind of answer, not with a question word."""
    if format_version > 2:
        return Usage.model_validate_json(file.read_bytes())
    stored, shares = json.loads(file.read_bytes()), {}
    for cue, own in stored["taught"].items():
        word, _, kind = cue.partition(" ")
        shares[f"{word} {_ASKS_FOR_KIND[kind]}" if kind else word] = own
    known = (word for word in reversed(encoder.known_words() if shares else ()) if word.isalpha())
    spellings = {root(word): word for word in known if root(word) in shares}
    return Usage(shares=shares, spellings=spellings, common=stored["common"])
