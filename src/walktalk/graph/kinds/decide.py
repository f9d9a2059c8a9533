"""Deciding a column's kind from all of its cells."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from walktalk.graph.details import DECLARED_KINDS, Conventions
from walktalk.graph.kinds.dates import MONTH, YEAR_FIRST, parse_dates, proven_order
from walktalk.graph.kinds.durations import parse_durations
from walktalk.graph.kinds.numbers import parse_numbers, proven_decimal
from walktalk.graph.kinds.parsed import Format, Mask, Parsed, Texts, floats, matching
from walktalk.graph.labels import heading_words
from walktalk.graph.lazy import pl

ENOUGH = 0.8  # the share of the filled cells that must be of a kind for the column to be
ENOUGH_BESIDE_WORDS = 0.6  # the same where no other cell has a digit, such as "pending" among prices
FEW_VALUES = 0.25  # the share of a sample below which a large column is text
SAMPLE = 500  # distinct cells on which a parser is tried before it reads a larger column

_PAIRS = "true/false yes/no y/n t/f ja/nein oui/non sí/no si/no wahr/falsch vrai/faux ✓/✗ ✔/✘ 1/0 1.0/0.0"
TRUTHS = {word: float(at == 0) for pair in _PAIRS.split() for at, word in enumerate(pair.split("/"))}
_MISSING = r"(?i)^(?:[-–—?.*\s]*|#?n/?a|n\.a\.?|null|\\N|none|nil|nan|nat|unknown|missing|tb[adc]|#[a-z/0]+[!?])$"
_MISSING += r"|^(?:present|current|now|ongoing|today|incumbent)$"  # the end of what has not ended
_CODE = r"^(?:0[0-9]+|\+[0-9][0-9 ]{8,})$"  # 00420, or a telephone number
_FOOTNOTE = r"([^\s*†‡])(?: ?(?:\[[0-9a-z ]{1,8}\]|[*†‡=]))+$"  # and the "=" of a shared rank
# No parser reads a text that lacks this: a digit after at most three letters, as in "USD 5", or a month's name.
_MAY_BE_VALUE = rf"^[^A-Za-z]*[A-Za-z]{{0,3}}[^A-Za-z]*[0-9]|(?i){MONTH}.*[0-9]|[0-9].*{MONTH}"
_PARSERS: dict[str, Callable[[Texts], Parsed]] = {
    "number": parse_numbers,
    "date": parse_dates,
    "duration": parse_durations,
}
_YEAR_WORDS = {
    *("year", "years", "yr", "date", "season", "born", "birth", "died", "death", "founded", "established", "built"),
    *("opened", "closed", "released", "published", "from", "to", "since", "until", "start", "end"),
    *("started", "joined", "began", "ended", "till", "thru", "through", "left", "expiry", "expires", "expiration"),
}
_PLURALS = {"number": "numbers", "year": "years", "date": "dates", "duration": "durations", "truth": "truth values"}


def parse_column(texts: Texts) -> Parsed:
    """The kind that nearly all of a column's cells have, and their values; or else text."""
    as_text = Parsed(Format("text"), np.full(len(texts.counts), np.nan))
    filled = ~matching(texts.shown, _MISSING)
    total = int(texts.counts[filled].sum())
    votes = np.bincount(texts.declared[filled], texts.counts[filled], minlength=len(DECLARED_KINDS))
    declared = DECLARED_KINDS[int(votes.argmax())]
    if not total or declared == "text":
        return as_text
    if declared in ("", "truth", "number") and (truths := _truths(texts, filled, declared == "truth")):
        return truths
    if texts.counts[_may_be_values(texts)].sum() < ENOUGH_BESIDE_WORDS * total:
        return as_text

    has_digit = matching(texts.shown, "[0-9]") | (texts.exact != "").to_numpy()
    texts, parsers = _without_footnotes(texts), dict(_PARSERS)
    if matching(texts.shown, _CODE).any():
        del parsers["number"]
    elif not votes[DECLARED_KINDS.index("number")] and matching(texts.shown, YEAR_FIRST)[filled].all():
        del parsers["number"]  # it would read none, and take as long as the dates do
    best, most = as_text, 0
    for kind in sorted(parsers, key=lambda kind: kind != declared):
        if most < total and _worth_trying(parsers[kind], texts, has_digit):
            parsed = parsers[kind](texts)
            if (read := int(texts.counts[~np.isnan(parsed.numbers)].sum())) > most:
                best, most = parsed, read
    strays = filled & np.isnan(best.numbers)
    if most < (ENOUGH if (strays & has_digit).any() else ENOUGH_BESIDE_WORDS) * total:
        return as_text
    if _are_years(best, texts):
        best = replace(best, format=replace(best.format, kind="year", unit=""))
    elif best.format.kind == "date" and matching(texts.shown.filter(~np.isnan(best.numbers)), "^[0-9]{4}$").all():
        if "number" not in parsers:  # postcodes, some of which start with a zero
            return as_text
        years = np.where(np.isnan(best.numbers), np.nan, floats(texts.shown))
        best = Parsed(Format("year"), years)
    return _noting_strays(best, texts, strays)


def shows_text(sample: Texts) -> bool:
    """Whether a sample of a large column's cells has too few values of any one kind for the column to be of it."""
    if _may_be_values(sample).mean() < FEW_VALUES:
        return True
    sample = _without_footnotes(sample)
    return all(np.isnan(parse(sample).numbers).mean() > 1 - FEW_VALUES for parse in _PARSERS.values())


def _may_be_values(texts: Texts) -> Mask:
    found: Mask = matching(texts.shown, _MAY_BE_VALUE) | (texts.exact != "").to_numpy()
    return found


def _without_footnotes(texts: Texts) -> Texts:
    return replace(texts, shown=texts.shown.str.replace(_FOOTNOTE, "$1"))


def proven_conventions(shown: pl.Series) -> Conventions:
    """What these texts, from any number of columns, prove about how dates and numbers are written."""
    return Conventions(proven_order(shown), proven_decimal(shown))


def _truths(texts: Texts, filled: Mask, declared: bool) -> Parsed | None:
    """A letter or a digit is a truth value only where its opposite occurs too: a column of "F" may be anything."""
    if len(texts.counts) > 4 * len(TRUTHS):
        return None
    words = [(exact or shown).lower() for shown, exact in zip(texts.shown, texts.exact, strict=True)]
    numbers = np.array([TRUTHS.get(word, np.nan) for word in words])
    if declared and not np.isnan(numbers).all():
        return _noting_strays(Parsed(Format("truth"), numbers), texts, filled & np.isnan(numbers))
    if np.isnan(numbers[filled]).any() or any(shown.lower() not in TRUTHS for shown in texts.shown.filter(filled)):
        return None
    sure = len(set(numbers[filled].tolist())) == 2 or {"true", "false", "yes", "no"} & set(words)
    return Parsed(Format("truth"), numbers) if sure else None


def _worth_trying(parse: Callable[[Texts], Parsed], texts: Texts, has_digit: Mask) -> bool:
    """Whether a parser reads a fair part of a large column's sample."""
    candidates = np.flatnonzero(has_digit)
    if len(candidates) <= 4 * SAMPLE:
        return True
    at = candidates[:: len(candidates) // SAMPLE]
    sample = Texts(texts.heading, texts.shown.gather(at), texts.counts[at], texts.declared[at], texts.exact.gather(at))
    return bool(np.isnan(parse(sample).numbers).mean() < 0.7)


def _are_years(parsed: Parsed, texts: Texts) -> bool:
    """Plain numbers of four digits, under a heading that speaks of time, or several that are all recent."""
    read = ~np.isnan(parsed.numbers)
    years = parsed.numbers[read]
    if parsed.format.kind != "number" or parsed.format.unit not in ("", "years") or years.min() < 1000:
        return False
    years = years[years != 9999]  # how many databases write that there is no end
    if not len(years) or years.max() > 2200 or not matching(texts.shown.filter(read), r"^[0-9]{4}(?:\.0)?$").all():
        return False
    recent = len(years) > 2 and years.min() >= 1850 and years.max() <= 2050
    return bool(recent or _YEAR_WORDS.intersection(heading_words(texts.heading)))


def _noting_strays(parsed: Parsed, texts: Texts, strays: Mask) -> Parsed:
    if not strays.any():
        return parsed
    count, example = int(texts.counts[strays].sum()), texts.shown.filter(strays)[0][:40]
    cells = f"1 cell, {example!r}, is" if count == 1 else f"{count:,} cells, such as {example!r}, are"
    note = f"{cells} left out of the {_PLURALS[parsed.format.kind]}"
    return replace(parsed, format=replace(parsed.format, note="; ".join(filter(None, (parsed.format.note, note)))))
