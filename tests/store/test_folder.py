import json
import pathlib
import shutil

import pytest

from walktalk import Bot, WalktalkError

QUESTION = [{"role": "user", "content": "Who directed Ponyo?"}]


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "copy")


def edit_manifest(folder, **changes):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | changes))


def test_a_folder_holds_no_pickle_and_no_path(model):
    assert {file.suffix for file in model.rglob("[!.]*.*")} == {".json", ".npy", ".safetensors", ".marisa", ".onnx"}
    assert str(model.parent.parent) not in (model / "manifest.json").read_text()


@pytest.mark.parametrize("name", ["graph/edge_tail.npy", "walker/weights.safetensors", "index/forms/keys.marisa"])
@pytest.mark.parametrize("harm", ["delete", "truncate", "flip"])
def test_damage_is_named(copy, name, harm):
    file = copy / "parts-1" / name
    data = file.read_bytes()
    file.unlink()
    if harm != "delete":
        file.write_bytes(data[:-9] if harm == "truncate" else data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(WalktalkError, match=f"damaged: parts-1/{name}"):
        Bot.load(copy)


def test_a_bad_manifest_is_named(copy):
    edit_manifest(copy, parts="../elsewhere")
    with pytest.raises(WalktalkError, match=r"damaged: manifest\.json: parts"):
        Bot.load(copy)
    edit_manifest(copy, format_version=99)
    with pytest.raises(WalktalkError, match="format 99, newer"):
        Bot.load(copy)
    (copy / "manifest.json").write_text("{")
    with pytest.raises(WalktalkError, match=r"damaged: manifest\.json"):
        Bot.load(copy)
    (copy / "manifest.json").unlink()
    with pytest.raises(WalktalkError, match="not a model folder"):
        Bot.load(copy)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_out_never_replaces_what_is_not_a_model(train, tmp_path, name):
    (tmp_path / name).write_text('{"name": "my web app"}')
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(WalktalkError, match="is not a walktalk model"):
            train(out, dialogues=None)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_saving_over_a_model_is_all_or_nothing(train, copy, bot, monkeypatch):
    (copy / "notes.txt").write_text("mine")

    def power_cut(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pathlib.Path, "replace", power_cut)
        with pytest.raises(KeyboardInterrupt):
            train(copy, dialogues=None, epochs=0)
    assert Bot.load(copy).reply(QUESTION) == bot.reply(QUESTION)
    assert train(copy, dialogues=None, epochs=0).reply(QUESTION).text == "Ponyo was directed by Hayao Miyazaki."
    assert sorted(path.name for path in copy.iterdir()) == [".lock", "manifest.json", "notes.txt", "parts-2"]
    assert [path.name for path in copy.parent.iterdir()] == ["copy"]
