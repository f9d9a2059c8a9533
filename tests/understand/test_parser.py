"""The shipped weights, through `Bot.reply`, on conversations that they were never trained on."""

from pathlib import Path

# The least percent right and the most percent wrong: some way off what `benchmarks/worlds.py --every 3` measures.
FLOORS = {
    "filter": (58, 9),
    "follow-up": (40, 16),
    "group": (58, 17),
    "look-up": (49, 9),
    "other": (95, 5),
    "profile": (61, 24),
    "ranking": (56, 10),
    "total": (58, 13),
    "unanswerable": (84, 16),
    "yes or no": (73, 14),
}


def test_each_kind_of_turn_keeps_its_accuracy(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from worlds import scores

    counts = scores(every=3)
    assert counts.keys() == FLOORS.keys()
    for kind, (least, most) in FLOORS.items():
        right, wrong = (100 * counts[kind][verdict] / counts[kind].total() for verdict in ("right", "wrong"))
        assert right >= least, (kind, counts[kind])
        assert wrong <= most, (kind, counts[kind])
