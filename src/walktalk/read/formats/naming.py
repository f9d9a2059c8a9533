"""Which columns of a wide table identify, name and type its rows, and what kind of thing a row is."""

import logging

from walktalk.graph.batches import Batches
from walktalk.graph.numbering import repeated
from walktalk.graph.values import looks_like_value
from walktalk.read.formats.grid import Grid, column
from walktalk.read.formats.headings import (
    ENTITY,
    ID,
    KEY_WORDS,
    NAME,
    NAME_WORDS,
    is_index,
    marks_key,
    noun_of_title,
    stem,
    subject,
    words,
)
from walktalk.read.formats.nodes import Plan, name_parts
from walktalk.read.layout import Layout
from walktalk.read.table import heading

log = logging.getLogger(__name__)

SAMPLE = 1_000  # rows


class Columns:
    """What the first rows show of each column."""

    def __init__(self, header: list[str], body: Batches):
        self.header, self.body = header, body
        self._unique: dict[int, bool] = {}
        self.headings = [heading(text) for text in header]
        sample = body.head(SAMPLE).select(column(at).alias(str(at)) for at in range(len(header)))
        cells = [[*filter(None, texts.to_list())] for texts in sample.get_columns()]
        self.rows = sample.height
        self.filled = [len(texts) for texts in cells]
        self.distinct = [len({*texts}) for texts in cells]
        self.numeric = [2 * sum(map(looks_like_value, texts[:50])) > len(texts[:50]) for texts in cells]
        self.prose = [sum(map(len, texts)) > 80 * len(texts) for texts in cells]

    def is_unique(self, at: int) -> bool:
        """Whether no filled cell repeats, in the whole table."""
        if self.distinct[at] < self.filled[at]:
            return False
        if at not in self._unique:
            texts = self.body.series(column(at))
            self._unique[at] = not repeated(texts.filter(texts != "")).any()
        return self._unique[at]

    def varies(self, at: int, share: float) -> bool:
        return self.distinct[at] >= share * self.filled[at] and 2 * self.filled[at] >= self.rows

    def name_among(self, free: list[int], type_: str, first_text: list[int]) -> list[int]:
        """The column whose heading says that it names the rows, or else the likely one that repeats least."""
        own = heading(type_)
        sure = [at for at in free if self.headings[at] in NAME - {"title"}]
        sure += [at for at in free if own and self.headings[at] in (own + "name", own + "title")]
        alike = [at for at in (free if own else free[:1]) if own == self.headings[at]]  # or a first one with no heading
        sure += [at for at in alike if not self.numeric[at] and not self.prose[at]]
        if sure or name_parts(self.headings):
            return sure[:1]
        likely = [at for at in free if self.headings[at].endswith(tuple(NAME_WORDS)) and self.varies(at, 0.6)]
        return [max(found, key=self.distinct.__getitem__)] if (found := first_text + likely) else []

    def first_text(self, free: list[int], key: int | None) -> list[int]:
        """The first column of text, if it could name the rows. Beside a key it must hardly repeat."""
        texts = [at for at in free if not self.numeric[at] and (key is None or not marks_key(self.header[at]))][:1]
        if key is not None and any(self.headings[at].endswith(tuple(NAME_WORDS)) for at in free):
            return [at for at in texts if self.varies(at, 0.81) and at == key + 1]
        if key is not None:
            texts = [at for at in texts if self.varies(at, 0.81) and (self.numeric[key] or at == key + 1)]
        return [at for at in texts if self.varies(at, 0.6) and not self.prose[at]]


def plan_wide(grid: Grid, header: list[str], body: Batches, wanted: list[bool], layout: Layout) -> Plan:
    """Flags overrule what the headings and cells suggest."""
    seen, titled = Columns(header, body), noun_of_title(grid.origin.title)
    used = [at for at, text in enumerate(header) if seen.distinct[at] and not (is_index(text) and seen.numeric[at])]
    used = [at for at in used if wanted[at]]
    plan = Plan("wide", header, _id_column(grid, seen, used, titled, layout))
    plan.type = next((at for at in used[1:] if seen.headings[at] in ENTITY[2] and not seen.numeric[at]), None)
    plan.obey(grid, layout)
    plan.merges = plan.id is not None and "id_column" in layout and grid.has(header, layout["id_column"])
    if not plan.names and not ("name_column" in layout and grid.has(header, layout["name_column"])):
        free = [at for at in used if at not in (plan.id, plan.type)]
        plan.names = seen.name_among(free, titled, seen.first_text(free, plan.id))
        numbers = free and all(seen.numeric[at] for at in free) and plan.id is None
        if numbers and not plan.names and not marks_key(header[free[0]]) and seen.is_unique(free[0]):
            plan.names = free[:1]  # a table of years, say
    plan.also_facts = {plan.type} - {plan.id}
    if plan.id is not None:
        plan.space = stem(header[plan.id]) if seen.headings[plan.id] not in ID else ""
        plan.space = plan.space or stem(grid.origin.title)
        if plan.names and not plan.merges and words(header[plan.id])[-1] in KEY_WORDS - {"id", "uuid"}:
            plan.also_facts.add(plan.id)  # people ask for an ISBN
    plan.row_type, plan.other_type = _types(grid, seen, plan, titled)
    return plan


def _id_column(grid: Grid, seen: Columns, used: list[int], titled: str, layout: Layout) -> int | None:
    """A column called `id`, or after the table, or a first one of codes. One whose cells repeat is no id."""
    plain = [at for at in used if seen.headings[at] in ID]
    own = [at for at in used if titled and seen.headings[at] == heading(titled) + "id"]
    coded = [at for at in used[:1] if (words(seen.header[at]) or [""])[-1] in KEY_WORDS]
    found = next((at for at in (*plain[:1], *own, *coded) if seen.is_unique(at)), None)
    if plain and found != plain[0] and "id_column" not in layout:
        log.warning(
            "%s: `%s` repeats, so each row is an entity of its own. To make one of the rows that share it, pass "
            "--id-column.",
            grid.origin.name,
            seen.header[plain[0]],
        )
    return found


def _types(grid: Grid, seen: Columns, plan: Plan, titled: str) -> tuple[str, str]:
    """What a row is: by the table's name, or by the heading of its ids or names. A lone table may have both."""
    own = [at for at in (plan.id, *plan.names) if at is not None and seen.headings[at] not in ID | NAME]
    said = [" ".join(found) for at in own if 0 < len(found := subject(seen.header[at])) <= 3 and seen.is_unique(at)]
    said = [text for text in said if not looks_like_value(text)]
    if said and not grid.among_others and titled != said[0]:
        return said[0], titled
    return titled or next(iter(said), "row"), ""
