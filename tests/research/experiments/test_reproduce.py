"""The whole command, on a tiny release. Most runs are done in this process, since each new one costs seconds."""

import json
import re
import shutil
import time
from contextlib import chdir
from pathlib import Path

import pytest

from walktalk import Bot, WalktalkError
from walktalk.cli.app import app
from walktalk.cli.reproduce import reproduce
from walktalk.read.dialogue import cut_turns, opendialkg, read_dialogues
from walktalk.research.experiments import analyses, schedule
from walktalk.research.experiments.results import Result, estimate
from walktalk.research.experiments.work import work
from walktalk.training import loop
from walktalk.training.evaluation.model import score_model


def row(title, table, top="", more=""):
    return f"{top}\n[row]\ntitle = '{title}'\ntable = '{table}'\n{more}\n"


SMALL = "encoder = 'tiny'\n[walk]\nmembers = 1\nbatch_size = 99\nepochs = 1\n"
BASE = row("Base", "paths", SMALL, "seeds = [0, 1]\nsamples = true\ncases = true\n[published]\n'path@1' = 23.72")


@pytest.fixture(scope="module", autouse=True)
def beside_a_tiny_encoder(tiny_albert, tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("cwd")):
        Path("tiny").symlink_to(tiny_albert)
        yield


@pytest.fixture(autouse=True)
def unplotted(monkeypatch):
    """Plots are slow, so only `finished` draws them."""
    for name in ("plot_degrees", "plot_sweep"):
        monkeypatch.setattr(analyses, name, lambda *_: None)


@pytest.fixture
def here(monkeypatch):
    """Do each run in this process, and list them."""
    done = []

    def run_all(runs, jobs):
        for run in runs:
            work(run)
            done.append(run.name)
        return []

    monkeypatch.setattr(schedule, "run_all", run_all)
    return done


@pytest.fixture(scope="module")
def finished(release, written, tmp_path_factory):
    """The options of a command that has run every row but one."""
    folder = tmp_path_factory.mktemp("reproduce")
    paper = "walker = 'attnio-paper'\nencoder = 'tiny'\n[walk]\nencoder = 'tiny'\nepochs = 1\ndim = 10\n"
    experiments = written(
        folder / "experiments",
        base=BASE,
        hasty=row("Hasty", "ablations", SMALL.replace("99", "9") + "minutes = 1e-9", "varies = 'base'"),
        paper=row("Paper", "paths", paper, "shuffled = true"),
        sparse=row("Sparse", "sweep", paper + "n_max = 2", "varies = 'paper'"),
        talking=row("Talking", "replies", "talker = 'plain'", "walker_from = 'base'"),
        unrun=row("Unrun", "paths"),
        claims="[[claim]]\nsays = 'Base wins'\nrow = 'base'\nagainst = ['paper', 'unrun']",
    )
    options = {"data": release, "experiments": experiments, "out": folder / "out", "cache": folder / "cache"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schedule, "run_all", lambda runs, jobs: [run.name for run in runs if work(run)])
        patch.setattr(loop, "FEWEST_STEPS", 1)
        reproduce(**options, only=["base", "hasty"], more=["paper", "sparse", "talk*"])
    return options


@pytest.fixture
def again(finished, tmp_path):
    """The same, in a copy with no models."""
    shutil.copytree(finished["out"], tmp_path / "out", ignore=shutil.ignore_patterns("models", "*.md"))
    shutil.copytree(finished["experiments"], tmp_path / "experiments")
    return finished | {"out": tmp_path / "out", "experiments": tmp_path / "experiments"}


def test_the_report_has_every_part(finished):
    out = finished["out"]
    page = (out / "report.md").read_text("utf-8")
    assert re.findall(r"^## (.*)", page, re.MULTILINE) == [
        "Not run", "Paths, with given starts", "Paths, with linked starts", "Seen and unseen paths",
        "Relation accuracy", "Shuffled contexts", "Replies", "The papers' claims", "Ablations",
        "Sampling the subgraph", "Case studies", "The data", "Training", "Sample paths",
    ]  # fmt: skip
    for text in (
        "The data has 11, 3 and 3 dialogues",
        "\n`unrun`\n",
        "| Base (2 seeds) |",
        "| *23.72 / –",
        "| Hasty (capped at 1e-09 min) |",
        "| Base wins | Base (2 seeds) − Paper |",
        "| 100: nothing is sampled |",
        "has no picture: this graph has no Dan Scanlon",
    ):
        assert text in page
    assert "Unrun" not in page
    pictures = re.findall(r"\((figures/.*)\)", page)
    assert [(out / name).read_bytes()[:4] for name in pictures] == [b"\x89PNG"] * 3
    samples = (out / "samples.md").read_text("utf-8")
    assert r"\<b\>\|\</b\>" in samples
    assert "| **annotated** |" in samples
    assert "Miyazaki" not in page + "".join(file.read_text() for file in (out / "results").iterdir())


def test_the_results_are_what_evaluate_gives(finished):
    out = finished["out"]
    model = Bot.load(out / "models" / "talking.0" / "model").model
    turns, _ = cut_turns(read_dialogues(next(out.glob("splits/*/test.csv"))), model.graph)
    scores = score_model(model, turns)
    walker, talker = (
        Result.model_validate_json((out / f"results/{n}.0.json").read_bytes()) for n in ("base", "talking")
    )
    for starts in ("given", "linked"):
        for metric in ("path@1", "path@3", "tgt@5", "relation@1"):
            assert round(estimate([walker], metric, starts).value, 1) == scores[starts][metric]
    for metric in ("bleu3", "precision", "new_f1"):
        assert round(estimate([talker], metric).value, 1) == scores["replies"]["all"][metric]


def test_the_release_is_split_as_the_data_command_splits_it(again, release, here, tmp_path, monkeypatch):
    monkeypatch.setattr(opendialkg, "_chunks", lambda url: [(release / url.rpartition("/")[2]).read_bytes()])
    opendialkg.fetch_opendialkg(tmp_path / "split", 0, opendialkg.URL, False)
    reproduce(**again | {"data": tmp_path / "split"}, only=["base", "talking"])
    assert here == []  # the same data, so the same digest
    with (tmp_path / "split" / opendialkg.GRAPH).open("a") as graph:
        graph.write("Emma\twritten by\tJane Austen\n")
    reproduce(**again | {"data": tmp_path / "split"}, report_only=True)
    assert "`base`, `hasty`, `paper`, `sparse`, `talking`, `unrun`" in (again["out"] / "report.md").read_text("utf-8")


def test_a_report_needs_no_models(finished, again, here):
    reproduce(**again, report_only=True)
    assert here == []
    for name in ("report.md", "samples.md"):
        assert (again["out"] / name).read_bytes() == (finished["out"] / name).read_bytes()


def test_an_edited_setting_runs_again_with_what_rests_on_it_and_a_new_title_does_not(again, written, here):
    written(again["experiments"], base=BASE.replace("Base", "Renamed"))
    reproduce(**again, only=["base", "talking"])
    assert here == []
    written(again["experiments"], base=BASE.replace("epochs = 1", "epochs = 0").replace("cases = true", ""))
    reproduce(**again, only=["talking"])
    assert here == ["base.0", "talking.0"]
    assert "`base.1`, `unrun`" in (again["out"] / "report.md").read_text("utf-8")


def test_it_goes_on_past_a_killed_run_and_resumes_it(finished, written, tmp_path, monkeypatch, request, capsys):
    files = {
        "long": row("Long", "paths", SMALL.replace("epochs = 1", "epochs = 6\npatience = 6")),
        "needy": row("Needy", "replies", "", "walker_from = 'long'"),
        "other": row("Other", "paths", SMALL.replace("epochs = 1", "epochs = 0")),
    }
    out, start = tmp_path / "out", schedule._start
    command = ["reproduce", finished["data"], "--experiments", written(tmp_path / "experiments", **files)]
    command = [*map(str, [*command, "--out", out, "--cache", finished["cache"]]), "--only", "needy", "other"]

    def orphaned(run, jobs):
        """After its first epoch, `long` sees what it would if the command were killed."""
        job = start(run, jobs)
        while run.row == "other" and "walker: epoch 1" not in (out / "logs" / "long.0.log").read_text():
            assert started[0].process.poll() is None
            time.sleep(0.01)
        if started:
            started[0].process.stdin.close()
        started.append(job)
        return job

    started = []
    monkeypatch.setattr(schedule, "_start", orphaned)
    with pytest.raises(WalktalkError, match=r"tries them again: long\.0, needy\.0$"):
        app(command, standalone_mode=False)
    assert capsys.readouterr().out == f"{out / 'report.md'}\n"
    assert "| Other |" in (out / "report.md").read_text("utf-8")
    assert [file.name for file in (out / "results").iterdir()] == ["other.0.json"]

    here, written_after = request.getfixturevalue("here"), []
    monkeypatch.setattr(loop, "write_checkpoint", lambda file, progress, groups: written_after.append(progress.epoch))
    app(command, standalone_mode=False)
    assert here == ["long.0", "needy.0"]
    assert 1 not in written_after
    assert json.loads((out / "results" / "long.0.json").read_bytes())["training"]["epoch"] == 6


def test_bad_input_stops_it_before_anything_is_written(release, written, tmp_path):
    good = {"data": release, "experiments": written(tmp_path / "good", base=BASE), "out": tmp_path / "out"}
    bad = written(tmp_path / "bad", base=BASE, one="walker = 'x'", two=row("Two", "paths", "walker = 'nope'"))
    for options, message in (
        ({"experiments": bad, "only": ["base"]}, r"one\.toml: .*two\.toml: unknown walker"),
        ({"experiments": tmp_path / "none"}, "holds no experiment files"),
        ({"data": tmp_path}, "must hold opendialkg_triples.txt"),
        ({"out": tmp_path}, "holds files that are not from walktalk reproduce"),
        ({"only": ["nope"]}, "no row is named 'nope'"),
        ({"more": ["base"]}, "go after --only"),
        ({"device": "tpu"}, "device: Input should be"),
        ({"cap_factor": float("nan")}, "--cap-factor must be"),
    ):
        with pytest.raises(WalktalkError, match=message):
            reproduce(**good | options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad", "good"]
