"""Amounts, dates and names as people type them."""

import math
from datetime import datetime, timedelta

from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.phrases import Phrase
from walktalk.training.parser.generate.subjects import Field, Subject

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds"}


def small_number(dice: Dice, number: int) -> str:
    return NUMBERS[number] if 0 <= number <= 10 and dice.chance(0.45) else str(number)


def value_of(field: Field, row: int) -> float:
    if not math.isfinite(value := float(field.column.numbers[row])):
        raise Unfit
    return value


def amount(dice: Dice, field: Field, row: int, exact: bool = False) -> str:
    """The cell's amount, or a round one near it."""
    value, form = value_of(field, row), field.column.format
    if exact or form.clock or form.magnitude or form.decimal != "point" or (form.kind == "duration" and not form.unit):
        return field.cell(row)
    if abs(value) > 1e14 or 0 < abs(value) < 0.01:
        raise Unfit
    value = float(f"{value:.{dice.pick((1, 2, 2))}g}")
    digits = f"{value:{dice.pick(('', '', ','))}.3f}".rstrip("0").rstrip(".")
    if value >= 1e6 and dice.chance(0.6):
        digits = f"{value / 1e9:g} billion" if value >= 1e9 else f"{value / 1e6:g} million"
    elif 1e3 <= value < 1e6 and not form.unit and dice.chance(0.15):
        digits = f"{value / 1e3:g}k"
    elif value.is_integer() and not form.unit and dice.chance(0.5):
        digits = small_number(dice, int(value)) if value <= 10 else digits
    if not form.unit or value < 0 or dice.chance(0.3):
        return digits
    if form.unit in _CURRENCIES:
        return dice.pick((form.unit + digits, form.unit + digits, f"{digits} {_CURRENCIES[form.unit]}"))
    return f"{digits}%" if form.unit == "%" else f"{digits} {form.unit}"


def moment(field: Field, row: int) -> datetime:
    value = value_of(field, row)
    try:
        if field.kind == "year":
            found = datetime(int(value), 1, 1)
        else:
            found = datetime(1970, 1, 1) + timedelta(seconds=float(field.column.local_times[row]))
    except (OverflowError, ValueError):
        raise Unfit from None
    if not 1000 <= found.year <= 2100:
        raise Unfit
    return found


def period(dice: Dice, field: Field, row: int) -> tuple[str, str]:
    """A period that holds the cell, or one counted from today; and the preposition that it takes."""
    when, roll = moment(field, row), dice.random()
    month = dice.pick((_MONTHS[when.month - 1], _MONTHS[when.month - 1], _MONTHS[when.month - 1][:3]))
    if roll < 0.1:
        short = 1940 <= when.year < 2000 and dice.chance(0.6)
        return f"the {when.year // 10 * 10 - 1900 * short}s", "in"
    if roll < 0.25 and when.year > 2005:
        near = "; [last|this|next] [month|week]; today; yesterday" if field.kind == "date" else ""
        return dice.say("[last|this] year" + near), ""
    if roll < 0.65 or field.kind == "year":
        return str(when.year), "in"
    if roll < 0.85:
        return f"{month} {when.year}", "in"
    days = (f"{when.day} {month} {when.year}", f"{month} {when.day}, {when.year}", when.date().isoformat())
    return dice.pick(days), "on"


def typed(dice: Dice, text: str) -> str:
    return text.lower() if dice.chance(0.2) else text


def mention(dice: Dice, subject: Subject, name: str) -> Phrase:
    """A thing's name, now and then with its type before it."""
    said = typed(dice, name)
    if subject.vague or subject.one in name.lower() or (dice.chance(0.88) and not name.isdigit()):
        return Phrase.short(said)
    return Phrase.short(dice.say("[the|] {type} {x}; the {type} [called|named] {x}", type=subject.one, x=said))
