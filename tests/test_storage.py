import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
import safetensors.torch

import duple_lite as dl
from duple_lite import storage
from duple_lite.models import MODELS
from tests.planted import RATERS, liking, same_weights

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def saved(fitted, tmp_path):
    fitted("duple").save(tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def weights(folder):
    (path,) = folder.glob("*.safetensors")
    return path


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_is_the_saved_one(fitted, name, tmp_path):
    model, folder = fitted(name), tmp_path / "new" / "model"
    model.save(str(folder))
    loaded = dl.load_model(str(folder), device="cpu")
    assert (loaded.name, loaded.network.settings) == (name, model.network.settings)
    assert loaded.likes.fingerprint() == model.likes.fingerprint()
    tables = [each.recommend(model.likes.users, 1000) for each in (loaded, model)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    loaded.save(tmp_path / "again")
    assert contents(tmp_path / "again") == contents(folder)


@pytest.mark.parametrize("name", RATERS)
def test_a_loaded_model_predicts_the_same_ratings_without_gensim(
    fitted, name, tmp_path, monkeypatch
):
    model = fitted(name)
    model.save(tmp_path)
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    loaded, items = dl.load_model(tmp_path, device="cpu"), [*model.likes.items.index, "new"]
    for user in ("u001", "new"):
        assert list(loaded.predict(user, items)) == list(model.predict(user, items))


def test_a_model_is_json_and_safetensors_alone(saved):
    assert set(contents(saved)) == {"model.json", weights(saved).name}
    assert json.loads((saved / "model.json").read_text())["version"] == 4
    assert "network.to_attributes" in safetensors.torch.load_file(weights(saved))


def test_ids_and_titles_stay_text(tmp_path):
    items = pd.DataFrame({"item": ["01", "NA"], "title": ["Misérables, Les", "红楼梦"]})
    dl.fit("popularity", liking({"007": ["01"], "7": ["NA"]}, items)).save(tmp_path)
    table = dl.load_model(tmp_path).recommend(["007", 7])
    assert table[["user", "item", "title"]].to_numpy().tolist() == [
        ["007", "NA", "红楼梦"],
        ["7", "01", "Misérables, Les"],
    ]


def test_saving_again_replaces_the_model_and_keeps_other_files(fitted, saved):
    (saved / "notes.txt").write_text("mine")
    fitted("bpr").save(saved)
    assert dl.load_model(saved).name == "bpr"
    assert set(contents(saved)) == {"model.json", weights(saved).name, "notes.txt"}


@pytest.mark.parametrize("failing_write", [0, 1], ids=["weights", "manifest"])
@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(28, "No space left"), dl.InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
    ids=["full disk", "interrupt"],
)
def test_a_failed_save_leaves_the_old_model_whole(
    fitted, saved, monkeypatch, failing_write, fault, raised
):
    outcomes = iter([None] * failing_write + [fault])

    def fsync(_):
        if outcome := next(outcomes, None):
            raise outcome

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(raised):
        fitted("bpr").save(saved)
    assert same_weights(dl.load_model(saved).network, fitted("duple").network)
    fitted("popularity").save(saved)
    assert set(contents(saved)) == {"model.json", weights(saved).name}


def test_a_save_that_starts_during_another_leaves_one_whole_model(fitted, saved, monkeypatch):
    models, write, second = [fitted("bpr"), fitted("ease")], storage.write_atomically, []

    def write_and_let_another_in(path, content):
        write(path, content)
        if not second:
            second.append(pool.submit(models[1].save, saved))
            wait(second, timeout=0.3)

    monkeypatch.setattr(storage, "write_atomically", write_and_let_another_in)
    with ThreadPoolExecutor(1) as pool:
        models[0].save(saved)
    second[0].result()
    assert same_weights(dl.load_model(saved).network, models[1].network)
    assert set(contents(saved)) == {"model.json", weights(saved).name}


def test_a_load_that_a_save_overtakes_gives_the_new_model(fitted, saved, monkeypatch):
    read, others = storage._model, [fitted("bpr")]

    def overtaken(*arguments):
        if others:
            others.pop().save(saved)
        return read(*arguments)

    monkeypatch.setattr(storage, "_model", overtaken)
    assert dl.load_model(saved).name == "bpr"


def test_a_first_save_that_was_killed_can_be_repeated(fitted, tmp_path, monkeypatch):
    rename = Path.replace

    def killed(path, target):
        if target.name == "model.json":
            raise SystemExit
        rename(path, target)

    with monkeypatch.context() as patch, suppress(SystemExit):
        patch.setattr(Path, "replace", killed)
        patch.setattr(Path, "unlink", lambda *_, **__: None)  # a killed process tidies nothing
        fitted("bpr").save(tmp_path)
    assert {Path(name).suffix for name in contents(tmp_path)} == {".safetensors", ".partial"}
    with pytest.raises(dl.InputError, match="not a saved model"):
        dl.load_model(tmp_path)
    fitted("duple").save(tmp_path)
    assert set(contents(tmp_path)) == {"model.json", weights(tmp_path).name}


@pytest.mark.parametrize(
    ("file", "text", "target", "message"),
    [
        ("thesis.tex", "mine", ".", "holds other files"),
        ("thesis.tex", "mine", "thesis.tex", "is a file"),
        ("thesis.tex", "mine", "thesis.tex/model", "Cannot write"),
        ("model.json", '{"format": "layers-model"}', ".", "does not describe"),
        ("model.json", '{"format": "duple-lite model", "version": 99}', ".", "version 99"),
    ],
)
def test_what_is_not_ours_is_left_untouched(fitted, tmp_path, file, text, target, message):
    (tmp_path / file).write_text(text)
    with pytest.raises(dl.InputError, match=message):
        fitted("bpr").save(tmp_path / target)
    assert contents(tmp_path) == {file: text.encode()}


def flip_a_bit(folder):
    content = bytearray(weights(folder).read_bytes())
    content[len(content) // 2] ^= 1
    weights(folder).write_bytes(content)


DAMAGE = {
    "a flipped bit": (flip_a_bit, "damaged.*checksum"),
    "no weights": (lambda folder: weights(folder).unlink(), "damaged"),
    "no manifest": (lambda folder: (folder / "model.json").unlink(), "not a saved model"),
    "half a manifest": (lambda folder: os.truncate(folder / "model.json", 100), "damaged"),
    "a list": (lambda folder: (folder / "model.json").write_text("[]"), "does not describe"),
    "a newer format": (lambda folder: edit_manifest(folder, version=99), "version 99.*Upgrade"),
    "too few users": (lambda folder: edit_manifest(folder, users=["a"]), "damaged"),
    "other settings": (lambda folder: edit_manifest(folder, settings={"dim": 3}), "damaged"),
    "another model": (lambda folder: edit_manifest(folder, model="duple-diag"), "been edited"),
    "no version": (lambda folder: edit_manifest(folder, version="2"), "no format version"),
    "an unknown model": (lambda folder: edit_manifest(folder, model="x"), "no model named 'x'"),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_model_is_refused(saved, damage, message):
    damage(saved)
    with pytest.raises(dl.InputError, match=message):
        dl.load_model(saved)


def test_a_manifest_may_be_laid_out_anew(saved):
    path = saved / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True))
    assert dl.load_model(saved).name == "duple"


@pytest.mark.parametrize("key", ["users", "items", "titles", "attributes"])
@pytest.mark.parametrize(
    "edit", [lambda old: old[:1], lambda old: [None, *old[1:]], lambda old: "text"]
)
def test_an_edited_manifest_of_an_older_format_is_refused(tmp_path, key, edit):
    folder = shutil.copytree(FIXTURES / "format-1", tmp_path / "model")
    edit_manifest(folder, **{key: edit(json.loads((folder / "model.json").read_text())[key])})
    with pytest.raises(dl.InputError, match="damaged"):
        dl.load_model(folder)


@pytest.mark.parametrize("name", ["format-1-plus", "format-2-plus"])
def test_a_saved_duple_plus_still_serves_a_new_user_the_same_without_gensim(monkeypatch, name):
    """The fixtures stand for the models that users have saved: never write them again."""
    monkeypatch.setitem(sys.modules, "gensim.models.phrases", None)
    model = dl.load_model(FIXTURES / name)
    expected = pd.read_csv(FIXTURES / f"{name}.csv", dtype={"item": str})
    tables = [
        model.recommend(k=4, liked="Runner", new_items=new) for new in (None, "New Balance cap")
    ]
    table = pd.concat(tables, ignore_index=True)
    pd.testing.assert_frame_equal(table, expected.fillna(""), check_dtype=False, atol=1e-4)
    assert table["because"].iloc[-1] == "liked Runner; shares new balance with Runner"


def test_a_duple_plus_of_format_1_keeps_its_scores_when_it_is_saved_again(tmp_path):
    old = dl.load_model(FIXTURES / "format-1-plus")
    old.save(tmp_path)
    asked = {"liked": "Runner", "new_items": "New Balance cap"}
    pd.testing.assert_frame_equal(
        dl.load_model(tmp_path).recommend(**asked), old.recommend(**asked)
    )


def test_a_model_saved_in_format_1_still_recommends_the_same():
    """The fixture stands for the models that users have saved: never write it again."""
    model = dl.load_model(FIXTURES / "format-1")
    expected = pd.read_csv(FIXTURES / "format-1.csv", dtype={"user": str, "item": str})
    table = model.recommend(model.likes.users, 3, profile_size=2)
    pd.testing.assert_frame_equal(table, expected.fillna(""), check_dtype=False, atol=1e-4)
