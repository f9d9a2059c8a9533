"""The shipped weights, through `Bot.reply`, on conversations that they were never trained on."""

from pathlib import Path

# The least percent right and the most percent wrong: some way off what `benchmarks/worlds.py --every 2` measures.
FLOORS = {
    "filter": (60, 12),
    "follow-up": (39, 23),
    "group": (56, 17),
    "look-up": (27, 13),
    "other": (91, 9),
    "profile": (68, 13),
    "ranking": (42, 21),
    "total": (46, 18),
    "unanswerable": (80, 20),
    "yes or no": (59, 14),
}


def test_each_kind_of_turn_keeps_its_accuracy(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from worlds import scores

    counts = scores(every=2)
    assert counts.keys() == FLOORS.keys()
    for kind, (least, most) in FLOORS.items():
        right, wrong = (100 * counts[kind][verdict] / counts[kind].total() for verdict in ("right", "wrong"))
        assert right >= least, (kind, counts[kind])
        assert wrong <= most, (kind, counts[kind])
