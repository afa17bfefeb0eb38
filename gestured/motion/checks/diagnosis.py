"""The check of units and axes that files and live sources share, and the wording of its findings."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gestured.motion.body import OPPOSITE, SHOULDERS
from gestured.motion.checks.axes import InferredAxes, infer_axes
from gestured.motion.checks.unit import infer_unit
from gestured.motion.conventions import Conventions, Finding, placeholders
from gestured.support.arrays import Floats


class SourceTraits(NamedTuple):
    """What is known about frames from the kind of source alone."""

    #: The metres in a unit, or None where any scale is usual.
    unit_m: float | None = 1.0
    in_studio: bool = False  # Motion capture, where there is no screen to face.
    live: bool = False  # Somebody who faces the screen may yet come.


class Diagnosis(NamedTuple):
    """`conventions` are those that the user stated, with the findings that are plain applied to them."""

    conventions: Conventions
    findings: list[Finding]
    #: Whether further frames could add nothing.
    is_complete: bool

    @property
    def is_refusal(self) -> bool:
        return any(finding.kind == "ambiguous" for finding in self.findings)

    def including(self, finding: Finding | None) -> "Diagnosis":
        if finding is None:
            return self
        settings = finding.settings if finding.kind == "plain" else {}
        conventions = self.conventions.model_copy(update=settings)
        return Diagnosis(conventions, [*self.findings, finding], self.is_complete)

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


def diagnose(points: Floats, stated: Conventions, traits: SourceTraits) -> Diagnosis:
    """Check a sample of unconverted frames (frames, rows, 3). What the user has stated is not checked."""
    points = points[:, OPPOSITE[: points.shape[1]]] if stated.swap_sides else points
    points = np.where(placeholders(points)[..., None], np.nan, points)
    has_depth = np.isfinite(points[..., 2]).any(axis=1)
    points = points[has_depth] if has_depth.any() else points[np.isfinite(points[..., 0]).any(axis=1)]
    conventions = stated.model_copy(update={"unit": stated.unit or traits.unit_m})
    if not len(points):
        return Diagnosis(conventions, [], is_complete=False)
    unit = infer_unit(points, traits.unit_m) if has_depth.any() and stated.unit is None else None
    axes = InferredAxes(is_complete=True)
    if stated.axes is None:
        axes = infer_axes(points, in_studio=traits.in_studio, live=traits.live)
    lacks_body = len(points) > 16 and bool(np.isnan(points[:, SHOULDERS]).all())
    return Diagnosis(conventions, [], axes.is_complete or lacks_body).including(unit).including(axes.finding)


def _settings(findings: list[Finding]) -> str:
    settings: Mapping[str, object] = {key: value for each in findings for key, value in each.settings.items()}
    return " and ".join(f"{key} = {json.dumps(value)}" for key, value in settings.items())
