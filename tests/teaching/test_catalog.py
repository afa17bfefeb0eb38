import shutil

import pytest

from gestured.bundled_files import BUNDLED_MODELS
from gestured.errors import InputError
from gestured.service.config import load_config
from gestured.service.resources import load_resources, reload_resources
from gestured.teaching import catalog
from gestured.teaching.folders import Folders
from gestured.teaching.in_use import models_in_use, readable_models
from tests.teaching.seeding import contents

WAVE = (BUNDLED_MODELS / "wave.json").read_bytes()


def kinds(folders):
    return {entry.name: entry.kind for entry in catalog.entries(folders)}


def accept():
    pass


@pytest.mark.parametrize("configured", [False, True])
def test_a_bundled_gesture_is_replaced_removed_and_restored_and_no_model_is_lost(models, configured):
    folders = Folders.of_this_user(models if configured else None)
    catalog.install(folders, "point", WAVE, accept)
    assert kinds(folders)["point"] == "replaces the bundled one"
    catalog.remove(folders, "point", ["yes"], accept)
    assert (kinds(folders)["point"], "point" in readable_models(folders)[0]) == ("removed", False)
    catalog.restore(folders, "point", ["yes"], accept)
    assert set(kinds(folders).values()) == {"bundled"}
    assert readable_models(folders)[0]["point"].parameters
    assert WAVE in contents(folders.models / "earlier").values()


def test_a_name_that_differs_only_in_letter_case_is_refused():
    with pytest.raises(InputError, match="Wave differs from wave only in letter case"):
        catalog.ask_to_replace(Folders.of_this_user(), "Wave", ["replace"])


def test_a_file_with_an_unusable_name_can_be_removed(models):
    folders = Folders.of_this_user(models)
    (models / "wave{copy}.json").write_bytes(WAVE)
    catalog.remove(folders, "wave{copy}", ["yes"], accept)
    assert contents(models / "earlier") == {"wave{copy}.1.json": WAVE}


def test_the_last_gesture_is_not_removed(scratch):
    folders = Folders.of_this_user(scratch / "own")
    catalog.install(folders, "hello", WAVE, accept)
    with pytest.raises(InputError, match="nothing was changed"):
        catalog.remove(folders, "hello", ["yes"], lambda: readable_models(folders))
    assert contents(folders.models) == {"hello.json": WAVE}


def test_the_bundled_model_stands_in_for_a_corrupt_one_that_replaced_it(caplog):
    folders = Folders.of_this_user()
    catalog.install(folders, "point", WAVE[:100], accept)
    assert models_in_use()["point"].parameters
    assert "point.json is not a usable model" in caplog.text
    catalog.remove(folders, "point", ["yes"], accept)
    assert kinds(folders)["point"] == "bundled"


def test_a_model_that_was_skipped_at_the_start_does_not_hold_up_a_reload(models):
    (models / "broken.json").write_text("")
    config = load_config(None, {"models": models})
    running = load_resources(config)
    assert reload_resources(config, running.models, running.skipped).skipped == running.skipped != ()
    shutil.copy(models / "broken.json", models / "point.json")
    with pytest.raises(InputError, match=r"point\.json"):
        reload_resources(config, running.models, running.skipped)
