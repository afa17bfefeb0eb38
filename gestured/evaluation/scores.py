"""The figures that sum up many recordings' outcomes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean, median, stdev
from typing import Any, NamedTuple

from gestured.evaluation.outcomes import Outcomes
from gestured.evaluation.theta_error import Estimate, direction_error_deg, parameter_errors
from gestured.motion.labels import Label
from gestured.spotting.events import Detection

# The row and columns of the confusion matrix that are not gestures. No model can have such a name.
UNLABELLED = "(unlabelled)"
NOTHING = "(nothing)"
REPEAT = "(repeat)"
#: The direction's error is listed among the parameters, under a name that none of them can have.
DIRECTION_ERROR = "(direction, degrees)"
_RATES = ("recall", "precision", "f1", "exactly_once", "false_alarms_per_hour", "median_delay_s")


@dataclass(frozen=True)
class Score:
    """A figure that would divide by zero is None. Delay runs from the label's end to the frame that fired."""

    labels: int
    hits: int
    misses: int
    false_alarms: int
    recall: float | None
    precision: float | None
    f1: float | None
    exactly_once: float | None
    false_alarms_per_hour: float | None
    median_delay_s: float | None

    @classmethod
    def of(cls, delays_s: list[float], misses: int, false_alarms: int, hours: float) -> "Score":
        """`delays_s` has one entry for each hit."""
        hits = len(delays_s)
        return cls(
            labels=hits + misses,
            hits=hits,
            misses=misses,
            false_alarms=false_alarms,
            recall=_ratio(hits, hits + misses),
            precision=_ratio(hits, hits + false_alarms),
            f1=_ratio(2 * hits, 2 * hits + misses + false_alarms),
            exactly_once=_ratio(hits - false_alarms, hits + misses),
            false_alarms_per_hour=_ratio(false_alarms, hours),
            median_delay_s=median(delays_s) if delays_s else None,
        )


class Spread(NamedTuple):
    """Each person counts once. `sd` is the sample standard deviation, and None for one person."""

    people: int
    mean: float
    sd: float | None
    lowest: float
    highest: float


@dataclass(frozen=True)
class Evaluation:
    gestures: tuple[str, ...]
    tolerance_s: float
    sensitivity: float
    files: list[Outcomes]
    #: After cross-validation, the people whom each fold held out.
    folds: tuple[tuple[str, ...], ...] = ()

    @property
    def hours(self) -> float:
        return sum(file.observed_s for file in self.files) / 3600

    def score(self, *gestures: str) -> Score:
        """Pooled over the named gestures, or over all."""
        chosen = set(gestures or self.gestures)
        files = self.files
        delays_s = [d.t - label.end for file in files for label, d in file.hits if d.gesture in chosen]
        misses = sum(label.gesture in chosen for file in files for label in file.misses)
        false_alarms = sum(d.gesture in chosen for file in files for d, _ in file.false_alarms)
        return Score.of(delays_s, misses, false_alarms, self.hours)

    def estimates(self, gesture: str) -> list[Estimate]:
        hits = (hit for file in self.files for hit in file.hits if hit.label.gesture == gesture)
        return [Estimate(label.theta, detection.theta, detection.theta_sd) for label, detection in hits]

    def by_subject(self) -> "dict[str, Evaluation]":
        """The evaluation of each person's recordings. Those with no subject are left out."""
        files = defaultdict(list)
        for file in self.files:
            files[file.subject].append(file)
        return {subject: replace(self, files=files[subject]) for subject in sorted(files) if subject}

    def spread(self, *gestures: str) -> dict[str, Spread]:
        """How each rate of the score differs between people."""
        return _spreads(_rates(person.score(*gestures)) for person in self.by_subject().values())

    def theta_spread(self, gesture: str) -> dict[str, Spread]:
        """How each parameter's mean absolute error, and that of the direction, differ between people."""
        return _spreads(
            {name: error.mean for name, error in parameter_errors(estimates).items()}
            | {DIRECTION_ERROR: direction_error_deg(estimates)}
            for estimates in (person.estimates(gesture) for person in self.by_subject().values())
        )

    def unmodelled(self) -> Counter[str]:
        """How many labels each gesture with no model has."""
        return Counter(label.gesture for file in self.files for label in file.others)

    def confusions(self) -> dict[str, dict[str, int]]:
        """Counts by what was made, then by what was detected. A label with no detection counts as NOTHING."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for file in self.files:
            for label, _ in file.hits:
                counts[label.gesture][label.gesture] += 1
            for detection, during in file.false_alarms:
                made = during.gesture if during else UNLABELLED
                counts[made][REPEAT if made == detection.gesture else detection.gesture] += 1
            mistaken = {id(during) for _, during in file.false_alarms}
            for label in file.misses + file.others:
                if id(label) not in mistaken:
                    counts[label.gesture][NOTHING] += 1
        order = sorted(counts, key=lambda name: (name not in self.gestures, name == UNLABELLED, name))
        return {made: dict(counts[made]) for made in order}

    def as_json(self) -> dict[str, Any]:
        return {
            **vars(self.score()),
            "files": len(self.files),
            "hours": self.hours,
            "tolerance_s": self.tolerance_s,
            "sensitivity": self.sensitivity,
            "gestures": {
                gesture: self._gesture_json(gesture)
                | {
                    "spread": _spreads_json(self.spread(gesture)),
                    "theta_error_spread": _spreads_json(self.theta_spread(gesture)),
                }
                for gesture in self.gestures
            },
            "folds": [list(people) for people in self.folds],
            "subjects": {subject: person._person_json() for subject, person in self.by_subject().items()},
            "spread": _spreads_json(self.spread()),
            "unmodelled": dict(self.unmodelled()),
            "confusions": self.confusions(),
            "outcomes": [outcome for file in self.files for outcome in _outcomes_json(file)],
        }

    def _person_json(self) -> dict[str, Any]:
        gestures = {gesture: self._gesture_json(gesture) for gesture in self.gestures}
        return {**vars(self.score()), "hours": self.hours, "gestures": gestures}

    def _gesture_json(self, gesture: str) -> dict[str, Any]:
        estimates = self.estimates(gesture)
        return {
            **vars(self.score(gesture)),
            "theta_error": {name: error._asdict() for name, error in parameter_errors(estimates).items()},
            "direction_error_deg": direction_error_deg(estimates),
        }


def _rates(score: Score) -> dict[str, float | None]:
    """The rates of one person's score. Somebody with no labels has only a rate of false alarms."""
    return _fields(score, *(_RATES if score.labels else ["false_alarms_per_hour"]))


def _spreads(people: Iterable[dict[str, float | None]]) -> dict[str, Spread]:
    """The spread of each figure, over the people who have it."""
    values: dict[str, list[float]] = {}
    for figures in people:
        for name, value in figures.items():
            if value is not None:
                values.setdefault(name, []).append(value)
    return {
        name: Spread(len(each), fmean(each), stdev(each) if len(each) > 1 else None, min(each), max(each))
        for name, each in values.items()
    }


def _spreads_json(figures: dict[str, Spread]) -> dict[str, Any]:
    return {name: spread._asdict() for name, spread in figures.items()}


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _outcomes_json(file: Outcomes) -> list[dict[str, Any]]:
    def entry(outcome: str, label: Label | None, detection: Detection | None) -> dict[str, Any]:
        return {
            "file": file.file,
            "outcome": outcome,
            "label": label and _fields(label, "gesture", "start", "end") | {"theta": dict(label.theta)},
            "detection": detection
            and _fields(detection, "gesture", "t", "arm", "confidence", "theta", "theta_sd"),
        }

    return [
        *(entry("hit", label, detection) for label, detection in file.hits),
        *(entry("miss", label, None) for label in file.misses),
        *(entry("false_alarm", during, detection) for detection, during in file.false_alarms),
    ]


def _fields(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
