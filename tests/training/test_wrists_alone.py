"""Gestures of wrists alone, whose source's origin may be anywhere."""

import numpy as np

import gestured
from gestured.motion.body import POINTS, ROW
from gestured.motion.labels import Label, Take
from gestured.motion.recording import Recording


def take(name, label, **paths):
    """The paths between two seconds of rest, with 3 mm of noise."""
    frames = len(next(iter(paths.values()))) + 60
    points = np.full((frames, len(POINTS), 3), np.nan)
    for point, path in paths.items():
        points[:, ROW[point]] = np.pad(path, ((30, 30), (0, 0)), mode="edge")
    points += np.random.default_rng(frames).normal(0, 0.003, points.shape)
    t = np.arange(frames) / 30
    return Take(name, Recording(t, points), (Label(name, t[30], t[-31], label),))


def circle(radius_m, frames, place=(0.2, 1.0, -0.3)):
    angles = np.linspace(0, 2 * np.pi, frames)
    path = radius_m * np.column_stack([np.sin(angles), 1 - np.cos(angles), 0 * angles])
    return take("circle", {"radius_m": radius_m}, right_wrist=place + path)


def size(size_m, frames):
    raised = (1 - np.cos(np.linspace(0, np.pi, frames)))[:, None] / 2
    right = (0.2, 0.8, 0.0) + raised * (size_m / 2 - 0.2, 0.4, -0.3)
    return take("size", {"size_m": size_m}, right_wrist=right, left_wrist=right * (-1, 1, 1))


def worst_error(trained, tested):
    models, _ = gestured.train(trained)
    errors = []
    for each in tested:
        (detection,) = gestured.detect(each.recording, models)
        errors += [abs(detection.theta[name] - value) for name, value in each.labels[0].theta.items()]
    return max(errors)


def test_a_circle_taught_in_one_place_has_its_radius_in_another():
    trained = map(circle, np.linspace(0.1, 0.3, 8), (31, 38, 34, 41, 30, 36, 40, 33))
    elsewhere = [circle(radius_m, 35, place=(-1.0, 0.4, 2.0)) for radius_m in (0.12, 0.2, 0.28)]
    assert worst_error(list(trained), elsewhere) < 0.01


def test_two_examples_are_enough_to_read_theta_between_them():
    between = [size(0.35, 19), size(0.5, 15), size(0.65, 18)]
    assert worst_error([size(0.2, 19), size(0.9, 15)], between) < 0.05
