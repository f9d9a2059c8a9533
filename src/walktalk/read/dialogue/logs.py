"""Chat logs with one message to a row or to a JSON object."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from walktalk.errors import WalktalkError
from walktalk.read.dialogue.fields import CONVERSATION, ORDER, SPEAKER, TEXT, field, is_message, key, said, speaker_of
from walktalk.read.dialogue.speakers import Transcript, role_of
from walktalk.read.table import PREAMBLE, Row, filled

log = logging.getLogger(__name__)

Entry = tuple[str, dict[str, Any]]  # where a message stands, and its fields

_OF_TRIPLES = ("relation", "relationship", "predicate")
_READINGS: tuple[Callable[[Any], Any], ...] = (float, datetime.fromisoformat)


def holds_log(records: Sequence[Any]) -> bool:
    """A table of quotes or of staff has such headings too, so it takes conversations, roles, or no other column."""
    if not records or not is_message(first := records[0]) or key(first, _OF_TRIPLES) or "@id" in first:
        return False
    messages = [record for record in records if is_message(record)]
    roles = [role_of(speaker_of(message)) for message in messages]
    return len(first) == 2 or _conversation(messages) is not None or 2 * roles.count(None) < len(roles)


def holds_log_table(rows: list[Row]) -> bool:
    if (at := _header(rows)) is None:
        return False
    return holds_log([_record(rows[at][1], cells) for _, cells in rows[at + 1 :] or rows[at:]])


def from_table(path: Path, rows: list[Row]) -> Iterator[Transcript]:
    if (at := _header(rows)) is None:
        raise WalktalkError(
            f'{path} is not a dialogues file: expected JSON Lines of {{"messages": [...]}}, or a table with the '
            "columns conversation_id, speaker and text"
        )
    header, entries = rows[at][1], []
    for line, cells in rows[at + 1 :]:
        if filled(cells) > filled(header):
            raise WalktalkError(
                f"{path}, line {line}: {filled(cells)} cells where {filled(header)} were expected. Put quotes around "
                "a text that holds the separator."
            )
        if cells != header:  # files joined end to end
            entries.append((f"line {line}", _record(header, cells)))
    return from_entries(path, entries)


def from_entries(path: Path, entries: list[Entry]) -> Iterator[Transcript]:
    """Conversations may interleave. An empty id means the one above, as under a spreadsheet's merged cell."""
    column = _conversation([record for _, record in entries])
    talks: dict[str, list[Entry]] = {}
    talk, skipped = "", []
    for where, record in entries:
        talk = str(record.get(column or "") or talk)
        if speaker_of(record) and (field(record, TEXT) not in ("", None) or "tool_calls" in record):
            talks.setdefault(talk, []).append((where, record))
        else:
            skipped.append(where)
    if skipped:
        listed = ", ".join(skipped[:5]) + ", ..." * (len(skipped) > 5)
        log.warning("%s: messages skipped for having no speaker or no text: %d (%s)", path, len(skipped), listed)
    for found in talks.values():
        yield Transcript([message for entry in _in_order(found) if (message := said(path, *entry))])


def _header(rows: list[Row]) -> int | None:
    return next((at for at, (_, row) in enumerate(rows[:PREAMBLE]) if key(row, SPEAKER) and key(row, TEXT)), None)


def _record(header: list[str], cells: list[str]) -> dict[str, str]:
    return {name: cells[at] if at < len(cells) else "" for at, name in reversed(list(enumerate(header))) if name}


def _conversation(records: Sequence[dict[str, Any]]) -> str | None:
    """A plain `id` is the conversation's if it repeats often, and otherwise the message's."""
    keys = dict.fromkeys(name for record in records for name in record)
    if (found := key(keys, CONVERSATION)) is None and (found := key(keys, ("id",))) is not None:
        return found if 3 * len({str(record.get(found)) for record in records}) <= 2 * len(records) else None
    return found


def _in_order(entries: list[Entry]) -> Iterable[Entry]:
    """By turn number or time, if every message has one that can be read in only one way."""
    for reading in _READINGS:
        with suppress(TypeError, ValueError):
            return sorted(entries, key=lambda entry: reading(field(entry[1], ORDER)))
    return entries
