"""Figures as the table shows them."""

from collections.abc import Sequence

from gestured.evaluation.scores import Score
from gestured.evaluation.theta_error import Estimate, direction_error_deg, parameter_errors


def figure(value: float | None, style: str, unit: str = "") -> str:
    return "none" if value is None else f"{value:{style}}{unit}"


def percent(share: float | None) -> str:
    return figure(share, ".1%")


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.0%} ({sum(outcomes)} of {len(outcomes)})"


def f1(score: Score) -> str:
    return figure(score.f1, ".3f")


def counts(score: Score) -> str:
    return f"{score.hits} of {score.labels} found, {score.false_alarms} false"


def delay(score: Score) -> str:
    return figure(score.median_delay_s and 1000 * score.median_delay_s, "z.0f", " ms")


def hourly(score: Score) -> str:
    return figure(score.false_alarms_per_hour, ".1f", " an hour")


def direction_error(estimates: Sequence[Estimate]) -> str:
    return figure(direction_error_deg(estimates), ".2f", "°")


def coverage(estimates: Sequence[Estimate]) -> str:
    errors = parameter_errors(estimates)
    return ", ".join(f"{name} {percent(error.within_two_sd)}" for name, error in errors.items()) or "none"
