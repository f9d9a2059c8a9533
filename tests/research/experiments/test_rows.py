from pathlib import Path

import pytest

from walktalk import WalktalkError
from walktalk.research.experiments.rows import A_DAY, chosen, read_experiments
from walktalk.talk import TALKERS
from walktalk.walk import WALKERS
from walktalk.walk.attnio.features import GROUPS

ROW = "[row]\ntitle = 't'\ntable = 'paths'\n"
TALKING = "[row]\ntitle = 't'\ntable = 'replies'\nwalker_from = 'good'\n"
CLAIM = "[[claim]]\nsays = 's'\nrow = 'good'\n"


def test_the_repositorys_files_are_valid_and_cover_every_model():
    rows, claims = read_experiments(Path(__file__).parents[3] / "experiments")
    assert {row.values.get("walker") for row in rows.values()} >= set(WALKERS)
    assert {row.values.get("talker") for row in rows.values()} >= set(TALKERS) - {"llm"}
    assert [name for name, row in rows.items() if row.recipe.get("minutes", A_DAY) == A_DAY] == ["plain"]
    assert len({row.about.title for row in rows.values()}) == len(rows)
    assert len({str(row.values) for row in rows.values()}) == len(rows)
    assert {group for row in rows.values() for group in row.recipe.get("without", ())} == set(GROUPS)
    assert claims


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("bad", "walker = = 1", r"bad\.toml is not valid TOML"),
        ("bad", "walker = 'attnio'", r"bad\.toml: .* row: Field required"),
        ("bad", "walker = 'nope'\n" + ROW, r"bad\.toml: unknown walker 'nope'"),
        ("bad", "walk = 3\n" + ROW, "walk: Input should be"),
        ("bad", "[walk]\nhop = 3\n" + ROW, r"bad\.toml: .*hop: unknown name"),
        ("bad", "[walk]\nminutes = 0\n" + ROW, "minutes: Input should be greater than 0"),
        ("bad", "seed = 1\n" + ROW, r"seeds go in \[row\]"),
        ("bad", ROW + "seeds = [1, 1]", "listed twice"),
        ("bad", ROW + "[published]\nbleu3 = 1", r"\[published\] may have path@1"),
        ("bad", ROW + "varies = 'gone'", "varies = 'gone' is not another row"),
        ("bad", ROW.replace("paths", "ablations"), "needs `varies`"),
        ("bad", ROW.replace("paths", "sweep") + "varies = 'good'", "has n_max"),
        ("bad", "talker = 'mocha'\n" + ROW, "needs walker_from"),
        ("bad", "supervision = 'text'\n" + TALKING, "with walker_from, leave out"),
        ("bad", TALKING.replace("good", "bad"), "walker_from = 'bad' is not another row"),
        ("a.1", ROW, "a row's name may have"),
        ("claims", CLAIM + "against = ['gone']", r"claims\.toml: no row is named 'gone'"),
        ("claims", CLAIM + "against = ['good']\nmetric = 'f1'", "good has no interval of 'f1'"),
        ("claims", CLAIM, r"claims\.toml: .*against: Field required"),
    ],
)
def test_a_bad_file_is_named(written, tmp_path, name, text, message):
    with pytest.raises(WalktalkError, match=message):
        read_experiments(written(tmp_path, good=ROW, **{name: text}))


def test_rows_are_chosen_by_name_or_pattern_and_caps_scale(written, tmp_path):
    files = {"a-1": ROW + "place = 2", "a-2": ROW + "place = 1", "b": "[walk]\nminutes = 4\n" + ROW}
    rows, _ = read_experiments(written(tmp_path, **files), cap_factor=2.5)
    assert (chosen(rows, []), chosen(rows, ["a-*"])) == (["b", "a-2", "a-1"], ["a-2", "a-1"])
    assert rows["b"].recipe["minutes"] == 10
    with pytest.raises(WalktalkError, match="no row is named 'a'; choose from b, a-2"):
        chosen(rows, ["a"])
