"""The one check of units, axes and clock, for files and live sources alike."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gestured.motion.body import OPPOSITE, ROW
from gestured.motion.checks.body import AxesVerdict, judge_axes
from gestured.motion.checks.unit import judge_unit
from gestured.motion.conventions import Conventions, Finding, is_placeholder
from gestured.support.arrays import Floats

_SHOULDERS = [ROW["left_shoulder"], ROW["right_shoulder"]]


class Origin(NamedTuple):
    """What the kind of source says about its frames."""

    #: The metres in a unit, or None where any scale is usual.
    unit_m: float | None = 1.0
    in_studio: bool = False
    live: bool = False


class Verdict(NamedTuple):
    """`conventions` are those stated, completed by the findings that are plain."""

    conventions: Conventions
    findings: list[Finding]
    #: Whether the frames showed all that they ever could.
    is_complete: bool

    @property
    def is_refusal(self) -> bool:
        return any(finding.kind == "ambiguous" for finding in self.findings)

    def including(self, finding: Finding | None) -> "Verdict":
        if finding is None:
            return self
        settings = finding.settings if finding.kind == "plain" else {}
        conventions = self.conventions.model_copy(update=settings)
        return Verdict(conventions, [*self.findings, finding], self.is_complete)

    def explain(self, settings_place: str) -> str:
        """What was found and done or, if anything is open, the whole change that is needed."""
        evidence = "; ".join(finding.evidence for finding in self.findings)
        plain = [finding for finding in self.findings if finding.kind == "plain"]
        if plain and not self.is_refusal:
            evidence += f"; it is read with {_settings(plain)}"
        if len(plain) == len(self.findings):
            return evidence
        changes = ", and ".join(finding.change for finding in self.findings)
        others = "".join(f"; {finding.otherwise}" for finding in self.findings if finding.otherwise)
        return f"{evidence}. If so, {changes}, or put {_settings(self.findings)} in {settings_place}{others}"


def judge_body(points: Floats, stated: Conventions, origin: Origin) -> Verdict:
    """From a sample of frames as they were given: (frames, rows, 3). What is stated is not judged."""
    points = points[:, OPPOSITE[: points.shape[1]]] if stated.swap_sides else points
    points = np.where(is_placeholder(points)[..., None], np.nan, points)
    is_solid = np.isfinite(points[..., 2]).any(axis=1)
    points = points[is_solid] if is_solid.any() else points[np.isfinite(points[..., 0]).any(axis=1)]
    conventions = stated.model_copy(update={"unit": stated.unit or origin.unit_m})
    if not len(points):
        return Verdict(conventions, [], is_complete=False)
    unit = judge_unit(points, origin.unit_m) if is_solid.any() and stated.unit is None else None
    axes = AxesVerdict(is_complete=True)
    if stated.axes is None:
        axes = judge_axes(points, in_studio=origin.in_studio, live=origin.live)
    lacks_body = len(points) > 16 and bool(np.isnan(points[:, _SHOULDERS]).all())
    return Verdict(conventions, [], axes.is_complete or lacks_body).including(unit).including(axes.finding)


def _settings(findings: list[Finding]) -> str:
    settings: Mapping[str, object] = {key: value for each in findings for key, value in each.settings.items()}
    return " and ".join(f"{key} = {json.dumps(value)}" for key, value in settings.items())
