"""What a query may cost. docs/queries.md states each of these."""

MAX_DEPTH = 40  # JSON objects and lists, one inside another
MAX_SIZE = 12_000  # JSON values in all, which leaves room to name every entity of an earlier answer
MAX_PARTS = 200  # steps, values and conditions in all
MAX_TEXT = 10_000  # characters in one name or constant
MAX_ROWS = 10_000  # rows returned; `Result.total` counts them all
MAX_EVIDENCE = 100  # facts cited
STEPS_OF_WORK = 3  # a whole query may handle as many facts and rows as this many of the largest steps


def most_facts(graph_facts: int) -> int:
    """The facts, or combinations of them, that one step may reach. A small graph has no need of a large one's limit.

    >>> most_facts(10_000), most_facts(1_000_000), most_facts(50_000_000)
    (2000000, 4000000, 10000000)
    """
    return min(max(4 * graph_facts, 2_000_000), 10_000_000)
