from dataclasses import replace
from types import SimpleNamespace

import pytest

from gestured.errors import InputError
from gestured.evaluation import tables
from gestured.evaluation.report import report_page
from gestured.model.file import load_models
from gestured.motion.labels import Label
from gestured.training import by_subject
from gestured.training.by_subject import cross_validate
from tests.evaluation.made_up import detection, evaluation
from tests.performances import acted, named

WAVE = acted("wave", 2)


def wave_by(subject, name="take.csv", **changes):
    return replace(WAVE, subject=subject, name=f"{subject}/{name}", **changes)


@pytest.fixture
def trainings(monkeypatch):
    """The takes that each fold was trained on. Each gets the bundled models, which is quicker."""
    seen, bundled = [], load_models()

    def train(takes, gestures, report):
        seen.append(takes)
        return SimpleNamespace(models=dict.fromkeys(gestures, bundled["wave"]))

    monkeypatch.setattr(by_subject, "train", train)
    return seen


def test_the_spread_counts_each_person_once():
    labels = [Label("point", t, t + 1, {"reach": 0.0}) for t in (10, 20, 30, 40)]
    people = [
        evaluation(labels, [detection("point", 11, reach=2.0)], subject="<ann>"),
        evaluation(labels[:1], [detection("point", 11, reach=-4.0)], subject="bo"),
        evaluation([], [detection("wave", 5)] * 3, subject="idle"),
        evaluation(labels, []),
    ]
    pooled = replace(people[0], files=[person.files[0] for person in people])
    assert pooled.spread()["recall"] == pytest.approx((2, 0.625, 0.75 / 2**0.5, 0.25, 1.0))
    assert pooled.spread()["f1"].people == 2
    assert pooled.spread()["false_alarms_per_hour"] == pytest.approx((3, 10, 300**0.5, 0, 30))
    assert pooled.as_json()["gestures"]["point"]["theta_error_spread"]["reach"]["mean"] == 3
    assert pooled.as_json()["subjects"]["bo"]["hits"] == 1
    assert ["(all)", "recall", "2", "62.5%", "53.0%", "25.0%", "100.0%"] in tables.spread_table(pooled).rows
    page = report_page(pooled, [pooled])
    assert "<td>53.0%</td>" in page
    assert "&lt;ann&gt;" in page


@pytest.mark.parametrize(("folds", "made"), [(2, 2), (5, 3)])
def test_every_take_is_tested_once_by_models_that_never_saw_its_person(trainings, folds, made):
    takes = [wave_by(subject, name) for name in "12" for subject in "abc"]
    takes += [wave_by("idle", "1", labels=()), wave_by("idle", "2", labels=()), wave_by("", labels=())]
    result = cross_validate(takes, folds=folds)
    assert sorted(file.file for file in result.files) == sorted(take.name for take in takes)
    assert len(result.folds) == made
    for held_out, seen in zip(result.folds, trainings, strict=True):
        assert {take.subject for take in seen} - {""} == {*"abc", "idle"} - {*held_out}
    assert sum(takes[-1] in seen for seen in trainings) == made - 1


def test_a_gesture_that_one_person_alone_makes_counts_as_missed(trainings, caplog):
    result = cross_validate([wave_by("a"), wave_by("b"), named(wave_by("b", "2"), "bow")])
    assert result.score("bow").misses == 2
    assert "nobody but b makes bow" in caplog.text


@pytest.mark.parametrize(
    ("subjects", "options", "message"),
    [
        (["a", ""], {}, "no subject is given"),
        (["a", "a"], {}, "two subjects or more"),
        (["a", "b"], {"folds": 1}, "2 folds or more"),
        (["a", "b"], {"sensitivity": 2}, "sensitivity"),
        (["a", "b"], {"gestures": ["bow"]}, "bow"),
    ],
)
def test_what_cannot_be_cross_validated_is_refused_before_any_training(trainings, subjects, options, message):
    with pytest.raises(InputError, match=message):
        cross_validate([wave_by(subject) for subject in subjects], **options)
    assert not trainings
