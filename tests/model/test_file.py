import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gestured.errors import InputError
from gestured.model import file
from gestured.model.file import load_model, load_models, save_models
from gestured.motion.labels_file import read_takes
from tests.performances import events, paired

SAMPLE = Path(__file__).parents[1] / "samples" / "model-v1"


@pytest.fixture
def document():
    return json.loads((SAMPLE / "height.json").read_text())


def written(folder, document):
    path = folder / "height.json"
    path.write_text(json.dumps(document))
    return path


def test_a_model_of_format_1_reads_the_theta_that_it_did_in_its_release():
    (take,) = read_takes(SAMPLE / "labels.csv")
    found = [(d.t, d.theta["height_m"], d.theta_sd["height_m"]) for d in events(load_models(SAMPLE), take)]
    np.testing.assert_allclose(found, [(2.0, 0.3151, 0.0054), (6.2667, 0.6399, 0.0054)], atol=0.002)


@pytest.mark.parametrize("folder", ["model-v1", "model-v2"])
def test_a_stored_model_opens_and_still_recognises(folder):
    (take,) = read_takes(SAMPLE / "labels.csv")
    hits, misses, false_alarms = paired(load_models(SAMPLE.with_name(folder)), take)
    assert (len(hits), misses, false_alarms) == (len(take.labels), [], [])
    for label, detection in hits:
        assert detection.theta == pytest.approx(label.theta, abs=0.05)


def test_a_model_of_format_1_is_saved_in_the_current_format_with_the_public_keys(tmp_path, document):
    save_models(load_models(SAMPLE), tmp_path)
    saved = json.loads((tmp_path / "height.json").read_text())
    assert load_model(tmp_path / "height.json").model_dump(mode="json") == saved
    assert saved | {"variants": None} == document | {"format": 2, "variants": None}
    chain = saved["variants"][0]["chain"]
    assert chain == document["variants"][0]["chain"]
    assert (saved["states"], len(saved["features"])) == (len(chain["start"]), 6)


def test_a_copy_under_another_name_is_another_gesture(tmp_path):
    shutil.copy(SAMPLE / "height.json", tmp_path / "level.json")
    (take,) = read_takes(SAMPLE / "labels.csv")
    assert {detection.gesture for detection in events(load_models(tmp_path), take)} == {"level"}


def test_saving_replaces_nothing_unasked(tmp_path):
    model = load_model(SAMPLE / "height.json")
    (tmp_path / "b.json").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        save_models({"a": model, "b": model}, tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"b.json": "mine"}


def test_a_newer_format_asks_for_an_upgrade(tmp_path, document):
    with pytest.raises(InputError, match=r"height\.json.*format, 3, is newer.*upgrade"):
        load_model(written(tmp_path, document | {"format": 3}))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "EOF"), ("[]", "no format"), ("[" * 10_000, "recursion"), ('{"format": 1}', "states")],
)
def test_a_file_that_is_no_model_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.json is not a usable model.*{cause}"):
        load_models(tmp_path)


def test_limits_and_empty_folders_are_explained(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="holds no models"):
        load_models(tmp_path)
    with pytest.raises(InputError, match="No such file"):
        load_models(tmp_path / "absent")
    monkeypatch.setattr(file, "MAX_MODEL_BYTES", 10)
    with pytest.raises(InputError, match="the limit for a model"):
        load_models(SAMPLE)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_damaged_model_is_refused_or_runs(tmp_path, data):
    texts = [(SAMPLE / "height.json").read_text(), load_model(SAMPLE / "height.json").model_dump_json()]
    document = node = json.loads(texts[data.draw(st.integers(0, 1))])
    key = "variants"
    for _ in range(data.draw(st.integers(2, 7))):
        if not (isinstance(node[key], dict | list) and node[key]):
            break
        node = node[key]
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    node[key] = data.draw(st.sampled_from([None, [], {}, "x", -1, 0, 1e29, 1e308, 10**400, [[1.0]], True]))
    try:
        model = load_model(written(tmp_path, document))
    except InputError:
        return
    (take,) = read_takes(SAMPLE / "labels.csv")
    for detection in events({"height": model}, take):
        json.dumps(
            [detection.theta, detection.theta_sd, detection.confidence, detection.start], allow_nan=False
        )
