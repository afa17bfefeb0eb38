"""The check of units, axes and clock on frames as they come. Frames that look right are never delayed."""

import math
from collections import deque
from collections.abc import Iterator
from statistics import median

import numpy as np

from gestured.motion.body import BODY_POINTS, Frame
from gestured.motion.checks.clock import MIN_RATE_HZ, MINUTES_ABOVE_HZ, infer_time_unit
from gestured.motion.checks.diagnosis import Diagnosis, SourceTraits, diagnose
from gestured.motion.conventions import OUR_AXES, Conventions
from gestured.support.arrays import Floats

#: The body is judged by 30 s of samples: each time at first, and less often as they add up.
_SAMPLE_EVERY_S, _SAMPLES, _JUDGEMENTS_A_WINDOW = 0.05, 600, 20
_FEWEST_SAMPLES = 5
#: Frames in doubt wait, up to this many, so that the movement that clears the doubt is not lost.
_MOST_WAITING = 180
_STEPS, _FEWEST_STEPS = 15, 3
# Unix time in milliseconds is past this, and in seconds is not.
_LATEST_S = 1e11
_SETTINGS_PLACE = "[sources.zmq]"


class LiveCheck:
    def __init__(self, stated: Conventions) -> None:
        self._clock, self._body = _Clock(stated), _Body(stated)
        self._waiting: deque[tuple[Frame, float]] = deque(maxlen=_MOST_WAITING)

    @property
    def problem(self) -> str:
        """What is being corrected or refused. Empty if the frames are as they were said to be."""
        return "; ".join(filter(None, (self._clock.problem, self._body.problem)))

    def push(self, frame: Frame, arrived_s: float) -> Iterator[Frame]:
        """The frames that can now be given out, in our conventions. Take all of them.

        Judging the body takes milliseconds, so a frame waits for that only while there is doubt.
        """
        self._clock.push(frame.t, arrived_s)
        self._body.push(frame.points, self._clock.seconds(frame.t, arrived_s))
        self._waiting.append((frame, arrived_s))
        if not self._body.is_trusted:
            self._body.judge_if_due()
        while self._waiting and not (self._clock.is_unsure or self._body.is_unsure):
            (t, points, person), arrived = self._waiting.popleft()
            yield Frame(self._clock.seconds(t, arrived), self._body.convert(points), person)
        self._body.judge_if_due()


class _Clock:
    """Judged by its steps as a file's is, and also against the times of arrival."""

    def __init__(self, stated: Conventions) -> None:
        self._is_stated = stated.time_unit is not None
        #: None where the time of arrival stands in.
        self._unit_s: float | None = stated.seconds
        self._steps: deque[tuple[float, float]] = deque(maxlen=_STEPS)
        self._last = math.nan, math.nan
        self._frames = 0
        self.problem, self.is_unsure = "", False

    def push(self, t: float, arrived_s: float) -> None:
        if self._is_stated:
            return
        if t > self._last[0]:
            self._steps.append((t - self._last[0], arrived_s - self._last[1]))
        self._last, self._frames = (t, arrived_s), self._frames + 1
        unit_s, problem = self._judge(t)
        self.is_unsure = bool(problem) and len(self._steps) < _FEWEST_STEPS and self._frames < _STEPS
        if len(self._steps) >= _FEWEST_STEPS or abs(t) > _LATEST_S:
            self._unit_s, self.problem = unit_s, "" if self.is_unsure else problem

    def seconds(self, t: float, arrived_s: float) -> float:
        return arrived_s if self._unit_s is None else t * self._unit_s

    def _judge(self, t: float) -> tuple[float | None, str]:
        step, waited_s = map(median, zip(*self._steps, strict=True)) if self._steps else (0.0, 0.0)
        # A publisher may play a file faster than life, or send little while the room is empty.
        is_too_long = step > max(1 / MIN_RATE_HZ, 2 * waited_s)
        is_too_short = 0 < step < min(1 / MINUTES_ABOVE_HZ, waited_s / 10)
        if not (is_too_long or is_too_short or abs(t) > _LATEST_S):
            return 1.0, ""
        finding = infer_time_unit(step)
        if finding and finding.kind == "plain":
            diagnosis = Diagnosis(Conventions(), [], is_complete=True).including(finding)
            return diagnosis.conventions.seconds, diagnosis.explain(_SETTINGS_PLACE)
        return None, "t is not in seconds, so the time of arrival is used; give seconds, or leave t out"


class _Body:
    def __init__(self, stated: Conventions) -> None:
        self._stated = stated
        self._verdict = Diagnosis(stated, [], is_complete=False)
        self._samples: deque[Floats] = deque(maxlen=_SAMPLES)
        self._sampled_t, self._skipped, self._until_judgement = math.inf, 0, 1
        self._is_settled = False
        self.problem, self.is_unsure = "", False

    @property
    def is_trusted(self) -> bool:
        return len(self._samples) > _FEWEST_SAMPLES and not self.is_unsure

    def push(self, points: Floats, t: float) -> None:
        self._skipped += 1
        is_due = abs(t - self._sampled_t) >= _SAMPLE_EVERY_S or self._skipped > _STEPS
        if self._is_settled or not is_due or np.isnan(points[: len(BODY_POINTS)]).all():
            return
        self._samples.append(points[: len(BODY_POINTS)])
        self._sampled_t, self._skipped = t, 0
        self._until_judgement -= 1

    def judge_if_due(self) -> None:
        if not self._until_judgement:
            self._until_judgement = max(len(self._samples) // _JUDGEMENTS_A_WINDOW, 1)
            self._judge()

    def convert(self, points: Floats) -> Floats:
        return self._verdict.conventions.convert_points(points)

    def _judge(self) -> None:
        """The first few samples decide nothing, but make frames wait if they look wrong."""
        is_early = len(self._samples) < _FEWEST_SAMPLES
        samples = np.array([*self._samples] * (_FEWEST_SAMPLES if is_early else 1))
        diagnosis = diagnose(samples, self._stated, SourceTraits(live=True))
        if is_early:
            self.is_unsure = bool(diagnosis.findings)
            return
        # Arms that hang for a while do not undo what arms that reached have shown.
        was_shown = self._verdict.is_complete and not diagnosis.is_complete
        if not (was_shown and _up_and_unit(diagnosis) == _up_and_unit(self._verdict)):
            self._verdict = diagnosis
        findings = self._verdict.findings
        self.is_unsure = self._verdict.is_refusal
        self.problem = self._verdict.explain(_SETTINGS_PLACE) if findings else ""
        self.problem = f"frames are dropped: {self.problem}" if self.is_unsure else self.problem
        self._is_settled = diagnosis.is_complete and not findings and len(self._samples) == _SAMPLES


def _up_and_unit(diagnosis: Diagnosis) -> tuple[str, object]:
    found = {key: value for finding in diagnosis.findings for key, value in finding.settings.items()}
    return str(found.get("axes", OUR_AXES)).split(",")[1], found.get("unit")
