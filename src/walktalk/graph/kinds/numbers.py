"""Numbers as people write them: 1,200.5 and 1.200,5, $3 million, 12%, 1.5 kg, (4.00), 3rd."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from walktalk.graph.details import DECLARED_KINDS
from walktalk.graph.kinds.parsed import Floats, Format, Mask, Parsed, Texts, floats, matching, settled, without_noise
from walktalk.graph.kinds.units import (
    CURRENCY_CODES,
    MAGNITUDES,
    SECONDS,
    canonical,
    converted,
    heading_unit,
    is_currency,
    is_measure,
)
from walktalk.graph.lazy import pl

PLAIN = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?$"
LARGEST_EXACT = 2.0**53  # a float holds every integer below this
MOST_UNITS = 12  # a column with more is one of names or addresses

_CURRENCY = rf"[A-Z]{{0,2}}\p{{Sc}}|{'|'.join(CURRENCY_CODES)}|Rs\.?|kr\.?"
_AMOUNT = (
    rf"^(?P<bracket>\()?(?P<sign>[-+−–])? ?(?P<currency>{_CURRENCY})? ?(?P<inner_sign>[-−(])?"
    r"(?P<digits>[0-9](?:[0-9.,'’]|[ \x{2009}][0-9]{3})*(?:[eE][-+]?[0-9]+)?|\.[0-9]+)"
    rf"(?:st|nd|rd|th|(?P<letter>[kKMB])\b| ?(?P<word>(?i:{'|'.join(MAGNITUDES)}))s?\b)?"
    r"(?: ?(?P<unit>[A-Z]{0,2}\p{Sc}|%|(?:sq )?°?\p{L}+[²³23]?(?:/\p{L}+)?\.?|/\p{L}+[²2]?|°))?"
    r"(?: \([^()]*\)|\))?$"
)
_WITH_POINT = (
    r"^(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[, '’\x{2009}][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?"
    r"|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"
)
_WITH_COMMA = r"^(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '’\x{2009}][0-9]{3})+)(?:,[0-9]+)?(?:[eE][-+]?[0-9]+)?$"
_TWO_WAYS = r"^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_LETTERS = {"k": 3, "K": 3, "M": 6, "B": 9}
_MONEY_LETTERS = {"k": 3, "m": 6, "b": 9}
_FEET = r"""^([0-9]) ?(?:ft|'|′) ?([0-9]{1,2}(?:\.[0-9]+)?) ?(?:in|"|″|'')?(?: \([^()]*\))?$"""
_FLAG = "--decimal point or --decimal comma"


def parse_numbers(texts: Texts) -> Parsed:
    """Every cell as a number in the column's one unit."""
    unit, magnitude = heading_unit(texts.heading)
    declared = texts.declared == DECLARED_KINDS.index("number")
    exact = floats(texts.exact.zip_with(pl.Series(declared), pl.Series([""]).new_from_index(0, len(declared))))
    has_exact = ~np.isnan(exact)
    form = Format("number", unit, magnitude)
    if matching(texts.shown, PLAIN).all() and not _could_be_thousands(texts.shown, declared):
        digits, numbers = texts.shown, np.where(has_exact, exact, floats(texts.shown))
    else:
        parts = amount_parts(texts.shown)
        digits, form = _with_decimal_point(parts["digits"], texts, declared, has_exact, form)
        numbers, units = scaled(parts, digits, magnitude)
        numbers[has_exact] = exact[has_exact]
        shares = has_exact & (units == "%").to_numpy()
        numbers[shares] = without_noise(100 * numbers[shares])
        form = _in_one_unit(numbers, units, texts, form)
    residuals = _residuals(numbers, texts.exact.zip_with(pl.Series(has_exact), digits))
    return Parsed(replace(form, kind="duration") if form.unit in SECONDS else form, numbers, residuals)


def amount_parts(shown: pl.Series) -> pl.DataFrame:
    """The sign, currency, digits, magnitude and unit of each text; all null for one that is no amount."""
    if (in_feet := np.flatnonzero(matching(shown, _FEET))).size:
        feet, inches = (floats(shown.gather(in_feet).str.extract(_FEET, group)) for group in (1, 2))
        shown = shown.clone().scatter(in_feet, [f"{total:g} in" for total in 12 * feet + inches])
    return shown.str.extract_groups(_AMOUNT).struct.unnest()


def both_readings(digits: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Plain digits as read with a decimal point, and with a decimal comma; null where a text cannot be read so."""
    cell = pl.col("digits")
    point = pl.when(cell.str.contains(_WITH_POINT)).then(cell.str.replace_all(r"[, '’\x{2009}]", ""))
    comma = cell.str.replace_all(r"[. '’\x{2009}]", "").str.replace(",", ".", literal=True)
    both = digits.to_frame("digits").select(point=point, comma=pl.when(cell.str.contains(_WITH_COMMA)).then(comma))
    return both["point"], both["comma"]


def proven_decimal(shown: pl.Series) -> str | None:
    """The decimal mark that some of these texts must have, unless others must have the other."""
    point, comma = (reading.is_not_null() for reading in both_readings(amount_parts(shown)["digits"]))
    return settled({"point": (point & ~comma).any(), "comma": (comma & ~point).any()}, None, lambda: None)


def scaled(parts: pl.DataFrame, digits: pl.Series, magnitude: int = 0) -> tuple[Floats, pl.Series]:
    """Signed numbers, with "3 million" multiplied out in a column that counts in 10 ** `magnitude`, and their units."""
    numbers = floats(digits)
    unit, currency, letter = pl.col("unit"), pl.col("currency"), pl.col("letter")
    of_money = pl.when(currency.is_not_null()).then(
        unit.str.to_lowercase().replace_strict(_MONEY_LETTERS, default=None)
    )
    bracketed = pl.col("bracket").is_not_null() | pl.col("inner_sign").eq_missing("(")
    found = parts.select(
        power=pl.coalesce(
            letter.replace_strict(_LETTERS, default=None),
            pl.col("word").str.to_lowercase().replace_strict(MAGNITUDES, default=None),
            of_money,
        ),
        negative=bracketed | pl.col("inner_sign").is_not_null() | pl.col("sign").fill_null("+").ne("+"),
        # Brackets mean a loss only round something like money, and 12B alone is more often a seat than 12 billion.
        unsure=(bracketed & currency.is_null() & ~pl.col("digits").str.contains("[.,]"))
        | (unit.eq_missing("s") & pl.col("digits").str.contains("^[12][0-9]{2}0$"))  # the 1930s
        | (letter.eq_missing("B") & currency.is_null() & ~letter.is_in(["k", "K", "M"]).any()),
        unit=pl.when(currency.is_not_null() & unit.is_in(CURRENCY_CODES))
        .then(unit)
        .when(currency.is_not_null() & unit.is_not_null() & of_money.is_null())
        .then(currency + " " + unit)
        .otherwise(pl.coalesce(currency, unit, pl.lit(""))),
    )
    powers = floats(found["power"])
    multiplied = ~np.isnan(powers)
    numbers[multiplied & (numbers > 1e290)] = np.nan  # too large to multiply out
    numbers[multiplied] = without_noise(numbers[multiplied] * 10.0 ** (powers[multiplied] - magnitude))
    numbers[found["negative"].to_numpy()] *= -1
    numbers[found["unsure"].fill_null(False).to_numpy()] = np.nan
    return numbers, found["unit"].replace({unit: canonical(unit) for unit in found["unit"].unique()})


def _could_be_thousands(shown: pl.Series, declared: Mask) -> bool:
    """Whether plain numbers have a point, and every one that has could be a thousands mark."""
    two_ways = matching(shown, _TWO_WAYS)
    return bool((two_ways & ~declared).any() and (two_ways == matching(shown, r"\.")).all())


def _with_decimal_point(
    digits: pl.Series, texts: Texts, declared: Mask, has_exact: Mask, form: Format
) -> tuple[pl.Series, Format]:
    """The digits as Python would write them. The column decides what a cell such as 1,234 means."""
    point, comma = both_readings(digits)
    with_point, with_comma = point.is_not_null().to_numpy(), comma.is_not_null().to_numpy()
    open_ = matching(digits, _TWO_WAYS) & ~has_exact & ~(declared & matching(digits, r"\."))
    votes = {"point": bool((with_point & ~with_comma).any()), "comma": bool((with_comma & ~with_point).any())}
    mark = settled(votes, texts.conventions.decimal, lambda: texts.neighbours().decimal if open_.any() else None)
    if mark is None and open_.any():
        unsure = digits.filter(open_)
        example, marks = unsure[0], set(unsure.str.extract("([.,])"))
        beside_integers = bool(matching(digits, "^[1-9][0-9]*$").any())
        if all(votes.values()) or len(marks) > 1 or (marks == {"."} and beside_integers):
            ways = f"{example.replace(',', '.')} or {re.sub('[.,]', '', example)}"
            form = replace(form, doubt=f"{example} could mean {ways}; say which with {_FLAG}")
        elif not beside_integers and not (marks == {","} and _is_money(texts, form)):
            # Whichever is meant, the cells keep their order.
            meant = "a decimal point" if "." in marks else "a thousands mark"
            form = replace(form, note=f"{example} is read as having {meant}; --decimal comma reads it the other way")
    use_comma = (open_ & (mark == "comma")) | ~with_point
    return comma.zip_with(pl.Series(use_comma), point), replace(form, decimal=mark or "point")


def _is_money(texts: Texts, form: Format) -> bool:
    """Whether a column is in dollars or pounds, which are written with a decimal point."""
    return form.unit in ("$", "£") or bool(matching(texts.shown, "^[$£]").any())


def _in_one_unit(numbers: Floats, units: pl.Series, texts: Texts, form: Format) -> Format:
    """Convert `numbers`, in place, to the heading's unit or else the commonest. What has no such unit becomes NaN."""
    read = ~np.isnan(numbers)
    totals = pl.DataFrame({"unit": units, "count": texts.counts}).filter(read).group_by("unit", maintain_order=True)
    counts = Counter(dict(totals.sum().iter_rows()))
    bare_count = counts.pop("", 0)
    if not counts:
        return form
    bare = (units == "").to_numpy() & read
    main, most = counts.most_common(1)[0]
    if len(counts) > MOST_UNITS or (main[0].isupper() and len(main) > 3 and not is_currency(main)):
        numbers[~bare] = np.nan  # "12 Monkeys"
        return form
    if form.unit and converted(np.ones(1), main, form.unit) is not None:
        main = form.unit
    elif form.unit and bare_count:
        if not is_measure(main):
            numbers[~bare] = np.nan
            return form
        return replace(form, doubt=f"it mixes {form.unit} and {main}, which cannot be compared")
    elif most < bare_count and not is_measure(main):
        numbers[~bare] = np.nan  # "3 approx" among plain numbers
        return form
    elif len(counts) > 1 or (main == "%" and (np.abs(numbers[bare]) <= 1).all()):
        numbers[bare & (numbers != 0)] = np.nan  # in which unit?
    for unit in counts:
        own = (units == unit).to_numpy() & read
        if (amounts := converted(numbers[own], unit, main)) is not None:
            numbers[own] = amounts
        elif is_measure(unit) and is_measure(main):
            form = replace(form, doubt=f"it mixes {main} and {unit}, which cannot be compared")
        else:
            numbers[own] = np.nan
    return replace(form, unit=main)


def _residuals(numbers: Floats, digits: pl.Series) -> Floats | None:
    """What each integer that is too large for a float has beyond its nearest float."""
    large = np.flatnonzero(np.abs(numbers) >= LARGEST_EXACT)
    if not len(large):
        return None
    residuals = np.zeros(len(numbers))
    for at, number, text in zip(large.tolist(), numbers[large].tolist(), digits.gather(large), strict=True):
        if text and (whole := text.lstrip("-")).isdigit() and float(whole) == abs(number):
            residuals[at] = (int(whole) if number > 0 else -int(whole)) - int(number)
    return residuals
