"""Writers that meet, die or are refused a deletion. Most tests save a stand-in of three files, which needs no `Bot`."""

import json
import multiprocessing
import os
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from walktalk import Bot, WalktalkError, update
from walktalk.store.folder import Manifest, check_destination, publish, read_consistently, read_manifest, staging
from walktalk.store.leftovers import ABANDONED_AFTER

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-2"
FILES = ("graph/edges", "hints.json", "novel/weights")
FORK = multiprocessing.get_context("fork")


def write(folder, names, text="mine"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def save(out, text="new"):
    with staging(out) as staged:
        write(staged / "parts", FILES, text)
        publish(staged, Manifest(settings={}, encoder={"name": "e", "revision": "r"}, graph={}), out)


def saved(folder):
    """The text that a whole model was saved with."""

    def read():
        parts = folder / read_manifest(folder).parts
        return {(parts / name).read_text() for name in FILES}

    (text,) = read_consistently(folder, read)
    return text


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def assert_tidy(folder):
    assert listing(folder) == [".lock", "manifest.json", read_manifest(folder).parts]


def exit_code(job):
    process = FORK.Process(target=job)
    process.start()
    process.join()
    return process.exitcode


@pytest.fixture
def out(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def real(out):
    return shutil.copytree(FIXTURE / "model", out)


@pytest.mark.parametrize("worker", [threading.Thread, FORK.Process], ids=["threads", "processes"])
def test_writers_take_turns_by_any_spelling_and_readers_always_find_a_model(out, tmp_path, monkeypatch, worker):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(out)  # which does not exist yet
    spellings = [out, Path("model"), Path("link"), Path("model/../model")]
    writers = [worker(target=lambda path=path: [save(path, str(path)) for _ in range(5)]) for path in spellings]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        if (out / "manifest.json").exists():
            assert read_manifest(out).files.keys() == set(FILES)
            assert Path(saved(out)) in spellings
    assert listing(out) == [".lock", "manifest.json", "parts-20"]
    assert listing(tmp_path) == ["link", "model"]


def test_a_read_that_a_save_overtakes_is_repeated_even_if_it_did_not_fail(out):
    save(out, "old")
    overtake = [lambda: save(out)]

    def read_an_optional_part():
        parts = out / read_manifest(out).parts
        if overtake:
            overtake.pop()()
        return (parts / "novel").exists()

    assert read_consistently(out, read_an_optional_part)


@pytest.mark.parametrize("first", [True, False], ids=["first save", "later save"])
def test_a_writer_killed_at_any_step_leaves_a_model_and_the_next_one_tidies(tmp_path, first):
    def save_until(step):
        steps = count()

        def fatal(call):
            def wrapped(*arguments, **options):
                if next(steps) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return call(*arguments, **options)

            return wrapped

        for name in ("mkdir", "rename", "replace", "unlink", "rmdir"):
            setattr(os, name, fatal(getattr(os, name)))
        save(out)

    found = set()
    for step in count():
        out = tmp_path / str(step) / "model"
        if not first:
            save(out, "old")
        code = exit_code(lambda step=step: save_until(step))
        found.add(saved(out) if (out / "manifest.json").exists() else None)
        save(out, "next")
        assert saved(out) == "next"
        assert_tidy(out)
        assert listing(out.parent) == ["model"]
        if code != -signal.SIGKILL:
            break
    assert (code, found) == (0, {None if first else "old", "new"})


def test_leftovers_go_before_the_next_model_is_written_and_a_users_files_stay(out, tmp_path):
    save(out)
    litter = [".saving-k2j4_x9a/staged/parts/graph/edges", "parts-2/walker/weights", "manifest.json.new"]
    own = [".saving-accounts/2024.csv", ".saving-note", "parts-3/bolts.csv", "parts-4", "parts-1.bak/hints.json"]
    write(out, litter + own)
    write(tmp_path / "elsewhere", FILES)
    (out / "parts-5").symlink_to(tmp_path / "elsewhere")
    with staging(out):
        assert not any((out / Path(name).parts[0]).exists() for name in litter)
    for _ in range(2):
        save(out)
    assert {(out / name).read_text() for name in [*own, "parts-5/hints.json"]} == {"mine"}
    assert read_manifest(out).parts == "parts-6"


def test_other_parts_are_kept_while_the_manifest_points_to_none(out):
    save(out)
    (out / "parts-1").rename(out / "parts-7")
    with staging(out):
        assert (out / "parts-7/hints.json").exists()


@pytest.mark.parametrize("parent_is_a_model", [False, True])
def test_beside_a_model_only_abandoned_staging_folders_go(out, tmp_path, parent_is_a_model):
    if parent_is_a_model:
        save(tmp_path)
    write(tmp_path, [".saving-dead0000/staged/parts/a", ".saving-live0000/staged/parts/a", ".saving-accounts/a"])
    long_ago = time.time() - 2 * ABANDONED_AFTER
    for path in tmp_path.rglob("*"):
        os.utime(path, (long_ago, long_ago))
    (tmp_path / ".saving-live0000/staged/parts/a").touch()
    with staging(tmp_path / "other") as staged:
        write(staged, ["a"])
        save(out)
        assert (staged / "a").exists()
    left = {path.name.removeprefix(".saving-") for path in tmp_path.glob(".saving-*")}
    assert left == {"live0000", "accounts", *(["dead0000"] if parent_is_a_model else [])}


@pytest.mark.parametrize("name", ["parts-1/graph/edges", ".lock", ".saving-accounts/a"])
def test_a_folder_with_names_like_ours_is_still_foreign(out, name):
    write(out, [name])
    with pytest.raises(WalktalkError, match="is not a walktalk model"):
        save(out)
    assert listing(out) == [Path(name).parts[0]]


def test_only_the_folder_itself_need_be_writable():
    from walktalk.training.run import running

    def train_and_save():
        if os.getuid() == 0:  # permissions do not bind root
            os.setuid(65534)
        for _ in range(2):
            with running(out, "run", resume=False) as checkpoints:
                write(checkpoints, ["walker.safetensors"])
                check_destination(out)
                save(out)

    with TemporaryDirectory() as parent:  # pytest's own folders are closed to other users
        out = Path(parent) / "model"
        save(out.with_name("warm"))  # imports everything that a save needs
        (out / "lost+found").mkdir(parents=True)
        out.chmod(0o777)
        out.parent.chmod(0o555)
        code = exit_code(train_and_save)
        out.parent.chmod(0o700)
        assert (code, listing(out)) == (0, [".lock", "lost+found", "manifest.json", "parts-2"])


def test_each_step_is_on_the_disk_before_the_next(out, monkeypatch):
    save(out, "old")
    events = []

    def record(name, describe):
        call = getattr(os, name)
        monkeypatch.setattr(os, name, lambda *a, **k: (events.append(describe(*a)), call(*a, **k))[1])

    record("fsync", lambda descriptor: os.fstat(descriptor).st_ino)
    record("rename", lambda *_: "move parts in")
    record("replace", lambda *_: "switch")
    record("unlink", lambda path: "delete" if Path(path).name == "edges" else None)
    save(out)
    moved, switched, deleted = map(events.index, ["move parts in", "switch", "delete"])
    written = [out / "manifest.json", out / "parts-2", *(out / "parts-2").rglob("*")]
    assert {path.stat().st_ino for path in written} <= set(events[:moved])
    assert out.stat().st_ino in events[moved:switched]
    assert out.stat().st_ino in events[switched:deleted]


def test_a_refused_deletion_is_no_failure_and_a_later_writer_makes_it_good(out, monkeypatch):
    def in_use(path, unlink=os.unlink, **options):
        if Path(path).name == "weights":
            raise PermissionError("the file is being used by another process")
        unlink(path, **options)

    save(out, "old")
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", in_use)
        save(out)
    assert (saved(out), listing(out / "parts-1")) == ("new", ["novel"])
    save(out)
    assert_tidy(out)


def test_a_bot_saved_from_two_threads_keeps_its_metrics(real):
    metrics, bot = json.loads((real / "manifest.json").read_text())["metrics"], Bot.load(real)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(bot.save, [real] * 4))
    assert read_manifest(real).metrics == metrics != {}
    assert Bot.load(real).graph_version == bot.graph_version
    assert_tidy(real)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads Linux's list of mapped files")
def test_update_keeps_the_metrics_and_closes_its_maps_before_it_deletes(real, tmp_path, monkeypatch):
    mapped = {}

    def note(folder, rmtree=shutil.rmtree, **options):
        mapped[folder] = f"{folder}/" in Path("/proc/self/maps").read_text()
        rmtree(folder, **options)

    metrics = read_manifest(real).metrics
    (tmp_path / "graph.csv").write_bytes((FIXTURE / "graph.csv").read_bytes() + b"Porco Rosso,genre,aviation,\n")
    monkeypatch.setattr("walktalk.graph.arrays.MAPPED", 0)  # as if every array were large
    monkeypatch.setattr(shutil, "rmtree", note)
    update(real, tmp_path / "graph.csv", entities=FIXTURE / "entities.csv")
    assert mapped[real / "parts-1"] is False
    assert read_manifest(real).metrics == metrics
