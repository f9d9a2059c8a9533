"""What a query may cost. docs/queries.md states each of these."""

MAX_DEPTH = 40  # JSON objects and lists, one inside another
MAX_SIZE = 12_000  # JSON values in all, which leaves room to name every entity of an earlier answer
MAX_PARTS = 200  # steps, values and conditions in all
MAX_TEXT = 10_000  # characters in one name or constant
MAX_FACTS = 10_000_000  # facts, or combinations of them, that one step may reach
MAX_WORK = 30_000_000  # facts and rows that a whole query may handle
MAX_ROWS = 10_000  # rows returned; `Result.total` counts them all
MAX_EVIDENCE = 100  # facts cited
