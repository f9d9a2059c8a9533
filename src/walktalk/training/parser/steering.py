"""Short turns that steer suggestions, from model-written frames. The same words after a list would be a question."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from walktalk.errors import WalktalkError
from walktalk.talk.english.inflect import plural
from walktalk.training.parser.draft import identifier, quoted
from walktalk.training.parser.generate.dice import Dice, Unfit
from walktalk.training.parser.generate.vocabulary import MEASURES
from walktalk.training.parser.notation import Turn, exchanges, take
from walktalk.training.parser.sources import Opener, Source
from walktalk.training.parser.world import NOW, WORLDS, World
from walktalk.understand.parse import is_about_offer
from walktalk.understand.parser.catalog import Catalog, Field
from walktalk.understand.parser.form import NoForm

WRITERS = ("tastes", "fans", "credits", "business", "offices")  # whose worlds have things to choose from
CONVERSATIONS, TURNS = 8, 12

OPENING = "OPENING "
_LABELS = {
    "price": r".*\b(price|cost|fee|fare|rent|rate)\b.*",
    "length": "duration|run ?time|running time|minutes|pages",
    "rating": r".*\b(rating|stars|score)",
}


@cache
def _frames() -> dict[str, list[tuple[str, str]]]:
    """For each form, its frames with their tags."""
    _, *sections = Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n## ")
    return {
        form: [re.findall(r"(?:(\w+): )?(.+)", line)[0] for line in lines]
        for form, *lines in (section.strip().splitlines() for section in sections)
    }


def steering() -> Iterator[tuple[str, Opener]]:
    for path in sorted(path for writer in WRITERS for path in WORLDS.glob(f"{writer}/*.txt")):
        yield f"steering-{path.parent.name}-{path.stem}", partial(_source, path)


def _source(path: Path) -> Source:
    catalog, dice, conversations = Catalog(World(path).graph()), Dice(path.stem), list[list[Turn]]()
    names, members = catalog.graph.names, catalog.schema.members
    named = [kind for kind in catalog.types if not names[members(kind)[0]][-1].isdigit()]  # nobody suggests "order 7"
    kind = max(named or catalog.types, key=lambda name: len(catalog.fields_of(name)))
    for _ in range(CONVERSATIONS if named else 0):
        conversations.append(turns := list[Turn]())
        for _ in range(TURNS):
            opens = not is_about_offer(exchanges(turns))
            forms = {form: 2 + len(own) ** 0.5 for form, own in _frames().items() if form.startswith(OPENING) == opens}
            form = dice.weighted(forms)
            with suppress(NoForm, Unfit, WalktalkError):
                tag, frame = dice.pick(_frames()[form])
                words, parts = _slots(catalog, kind, tag, dice)
                text = dice.say(frame, **words)
                text = re.sub(r"\bi\b|^.|(?<=\. ).", lambda low: low[0].upper(), text) if dice.chance(0.5) else text
                turns.append(take(text, form.removeprefix(OPENING).format_map(parts), turns, catalog, NOW))
    return Source(catalog, [turns for turns in conversations if turns])


def _tag(field: Field) -> str:
    """That of the frames which are worded for such a column, if any are."""
    examples = [str(one) for one in field.about.examples] if field.about else []
    if field.kind in ("text", "link"):
        return "maker" if all(one.istitle() and (field.is_link or " " in one) for one in examples) else "sort"
    found = (tag for tag, labels in _LABELS.items() if re.fullmatch(labels, field.label))
    return "year" if field.kind == "year" else next(found, "")


def _slots(catalog: Catalog, kind: str, tag: str, dice: Dice) -> tuple[dict[str, str], dict[str, str]]:
    fields = [own for own in catalog.fields_of(kind) if own.about and own.about.walked and not own.about.backwards]
    texts = [own for own in fields if own.kind in ("text", "link")]
    numbers = [own for own in fields if own.kind in ("number", "year", "duration")]
    field = dice.pick([own for own in texts if tag not in ("maker", "sort") or _tag(own) == tag])
    other = dice.pick([own for own in texts if own is not field])
    number = dice.pick([own for own in numbers if tag in ("", "maker", "sort", _tag(own))])
    x, y = (catalog.graph.names[dice.pick(catalog.schema.members(kind).tolist())] for _ in range(2))
    v, w = (str(dice.pick(own.about.examples if own.about else ())) for own in (field, other))
    label, count = catalog.schema.types[kind].label, dice.pick((2, 3, 3, 4, 5))
    words = {"x": x, "y": y, "k": label, "ks": plural(label), "f": field.label, "g": other.label}
    words |= {"v": v.split()[-1] if field.is_link and v.istitle() and dice.chance(0.3) else v, "w": w}
    words["c"] = dice.pick((str(count), ("two", "three", "four", "five")[count - 2]))
    words |= _amounts(catalog, number, high := dice.chance(0.4), dice)
    parts = {name.upper(): quoted(text) for name, text in (words | {"v": v}).items()}
    parts |= {"K": identifier(kind), "OP": "<>"[high], "C": str(count)}
    return words, parts | {"F": identifier(field.name), "G": identifier(other.name), "N": identifier(number.name)}


def _amounts(catalog: Catalog, number: Field, high: bool, dice: Dice) -> dict[str, str]:
    """The slots that come from a column of numbers."""
    column = catalog.column(number)
    rows = sorted((dice.randrange(len(column.numbers)) for _ in range(2)), key=column.numbers.__getitem__)
    unit = {"pages": " pages"}.get(number.label, " minutes") * (_tag(number) == "length")
    a, b = (text + unit * text.isdigit() for text in map(column.text, rows))
    scale = "year" if number.kind == "year" else number.label
    measure = next((own for own in MEASURES if re.fullmatch(own.labels, scale)), None)
    more = dice.maybe(measure.adjectives(high)) if measure else None
    return {
        "n": number.label,
        "a": a,
        "b": b if b != a else "",
        "d": f"{a[dice.pick((0, 2)) if a < '2000' else 0 : 3]}0s" if number.kind == "year" else "",
        "more": more[0] if more else f"with a {'higher' if high else 'lower'} {number.label}",
        "bound": _bound(number.label, number.kind, a, high, dice),
    }


def _bound(label: str, kind: str, amount: str, high: bool, dice: Dice) -> str:
    """A year, or an amount with its unit, needs no word for its column."""
    if kind == "year":
        return dice.say("[from|made|] {side} {a}", side="after" if high else "before", a=amount)
    side = dice.say("[over|above|more than]" if high else "[under|under|below|less than]")
    column = "[with a {n}|{n}]" if amount.replace(".", "").isdigit() else "[||||with a {n}]"
    return dice.say(column + " {side} {a}", n=label, side=side, a=amount)
