"""What a tracker makes of a body: its own idea of the joints, its noise, its clock and its lapses."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal, get_args

import numpy as np

from gestured.motion.body import BODY_POINTS, HAND, HAND_JOINTS, ROW, SIDES, Side
from gestured.simulation.drift import Drift
from gestured.simulation.geometry import length, rotation
from gestured.support.arrays import Floats

Family = Literal["stereo", "depth", "markers", "webcam", "wrists"]
_FAMILIES: tuple[Family, ...] = (*get_args(Family), "stereo", "depth", "depth", "markers", *("webcam",) * 5)

_SHOULDERS, _WRISTS, _FINGERTIPS = (
    [ROW[f"{side}_{joint}"] for side in SIDES] for joint in ("shoulder", "wrist", "index")
)
#: The head and shoulders are large and slow, so trackers place them better than the hands.
_NOISINESS = np.array([0.5 if name.endswith(("head", "shoulder")) else 1.0 for name in BODY_POINTS])[:, None]
#: A hand's errors grow from the wrist, which keeps the body's, to the fingertips.
_FINGER_NOISINESS = np.array([0.0, *(0.5, 0.6, 0.8, 1.0) * 5])[:, None]
#: Depth within a hand is judged from its known bones, so it is never as bad as that of a whole arm.
_WORST_FINGER_DEPTH = 2.0
#: How the values of a `Drift` are spread.
_SIGHT = NormalDist(sigma=0.87)
#: How much of each wrong guess at depth the shoulder, elbow, wrist, index and thumb take.
_DEPTH_SHARES, _TWIST_SHARES = (0, 0.4, 1, 1, 1), (0.45, 0.7, 1.45, 1.45, 1.45)
_GLITCH_M = 0.07
_NEAR_HEAD_M = 0.24
_AVERAGE_TORSO = np.array([(0.0, 0.22, 0.0), (-0.18, 0.0, 0.0), (0.18, 0.0, 0.0)])


@dataclass(frozen=True)
class Tracker:
    """The defaults see every point where it is, on a regular clock, with a little noise."""

    rate_hz: float = 30.0
    #: The standard deviation of each coordinate, new in every frame.
    noise_m: float = 0.003
    #: That of a second error, which changes a few times a second and is smaller on the head and shoulders.
    wander_m: float = 0.0
    #: How many times larger both are in depth.
    depth_noise: float = 1.0
    #: How far a frame may be early or late, in frame intervals; below 0.5.
    jitter: float = 0.0
    #: The share of the time for which each hand is lost, in gaps of about a tenth of a second.
    dropout: float = 0.0
    #: The share of the time for which each hand has jumped to a wrong place, typically 10 cm off.
    glitch: float = 0.0
    points: tuple[str, ...] = BODY_POINTS
    #: How far a hand near the head flickers, as a depth sensor takes the one for the other.
    flicker_m: float = 0.0
    #: How far toward the fingertip the reported wrist lies.
    wrist_shift: float = 0.0
    #: How far toward the fingertip the reported index lies. Pose networks give the knuckle.
    index_shift: float = 1.0
    #: The reported distance between the shoulders, over the true one.
    shoulder_span: float = 1.0
    head_up_m: float = 0.0
    head_forward_m: float = 0.0
    #: A sensor's uncorrected pitch, which makes the person seem to bow.
    tilt_deg: float = 0.0
    #: The distance of a single camera, in whose picture a nearer hand seems farther out.
    camera_m: float = math.inf
    #: The reported depth from the shoulders, over the true one.
    depth_gain: float = 1.0
    #: A pose network guesses that a raised hand is well in front of the body. This is how far it errs that
    #: way, from 0 to 1. Its guess also wavers.
    depth_guess: float = 0.0
    #: It also guesses that the body twists behind a raised arm, which puts the idle wrist back by this many
    #: arm lengths from its shoulder.
    twist_guess: float = 0.0
    #: The share of a finger's noise that is its wrist's. A pose network places the hand as a whole.
    hand_rigidity: float = 0.0
    #: How far below the shoulders the picture ends, as with a laptop's camera.
    view_below_m: float = math.inf
    #: Whether an average head and shoulders are assumed, fixed near where the person first stood.
    assumed_torso: bool = False
    #: Whether it reads all 21 points of a hand. While it does, `index` and `thumb` are the true tips.
    fingers: bool = False
    #: It reads no hand whose wrist is farther below its shoulder than this, in arm lengths.
    fingers_below: float = 0.65
    #: The standard deviation of a fingertip's error within its hand. Half of the variance changes slowly.
    finger_noise_m: float = 0.0015
    #: The share of the time for which the fingers of a raised hand cannot be read.
    finger_dropout: float = 0.0
    #: A wrist that moves faster than this blurs its fingers.
    blur_m_s: float = math.inf

    @classmethod
    def random(cls, seed: int, family: Family | None = None) -> "Tracker":
        """A tracker of one family, or of any. `fingers` is off: see `with_fingers`."""
        rng = np.random.default_rng([seed, 2])
        between = rng.uniform
        common = cls(
            rate_hz=float(rng.choice([15, 15, 20, 20, 24, 24, 25, 30, 30, 30, 30, 30, 45, 60, 120])),
            noise_m=between(0.001, 0.005),
            wander_m=between(0.002, 0.008),
            jitter=between(0.0, 0.3),
            dropout=float(rng.choice([0.0, 0.0, 0.003, 0.01])),
            glitch=float(rng.choice([0.0, 0.003])),
            head_forward_m=between(-0.02, 0.06),
        )
        match family or _FAMILIES[rng.integers(len(_FAMILIES))]:
            case "stereo":
                return replace(
                    common,
                    noise_m=between(0.003, 0.014),
                    wander_m=between(0.003, 0.018),
                    depth_noise=between(1.0, 1.8),
                    index_shift=float(rng.choice([0.4, 1.0])),
                    hand_rigidity=between(0.0, 0.9),
                )
            case "depth":
                return replace(
                    common,
                    glitch=between(0.0, 0.4) ** 2,
                    flicker_m=between(0.0, 0.1),
                    wrist_shift=between(0.0, 0.45),
                    shoulder_span=between(0.82, 1.05),
                    head_up_m=between(-0.03, 0.07),
                    head_forward_m=between(-0.04, 0.02),
                    tilt_deg=rng.normal(2.0, 4.0),
                )
            case "markers":
                return replace(
                    common,
                    noise_m=between(0.0003, 0.002),
                    wander_m=0.0,
                    wrist_shift=between(0.0, 0.15),
                    shoulder_span=between(0.6, 0.8),
                    head_up_m=between(0.0, 0.04),
                    head_forward_m=between(0.03, 0.09),
                )
            case "wrists":
                seen = tuple(name for name in BODY_POINTS if name.endswith(("head", "shoulder", "wrist")))
                return replace(
                    common, noise_m=0.001, wander_m=0.0, glitch=0.0, points=seen, assumed_torso=True
                )
            case "webcam":
                return replace(
                    common,
                    depth_noise=between(1.5, 4.0),
                    depth_guess=between(0.1, 1.0),
                    hand_rigidity=between(0.6, 0.9),
                    view_below_m=between(0.18, 0.45) if rng.random() < 0.35 else math.inf,
                    head_up_m=between(-0.03, 0.01),
                    head_forward_m=between(0.0, 0.07),
                    index_shift=0.4,
                    camera_m=between(1.5, 4.0) if rng.random() < 0.4 else math.inf,
                    depth_gain=between(0.8, 1.15),
                    twist_guess=rng.triangular(0.0, 0.1, 0.5),
                )

    def with_fingers(self, seed: int) -> "Tracker":
        """The same tracker, with a hand network as good or as bad as some camera makes it."""
        between = np.random.default_rng([seed, 3]).uniform
        return replace(
            self,
            fingers=True,
            fingers_below=between(0.5, 0.75),
            finger_noise_m=between(0.001, 0.005),
            finger_dropout=between(0.0, 0.45) ** 2,
            blur_m_s=between(1.0, 4.0),
        )


class Sensor:
    """A tracker at work."""

    def __init__(self, tracker: Tracker, rng: np.random.Generator) -> None:
        self._tracker = tracker
        self._rng = rng
        self._wander = Drift(rng, 3 * len(BODY_POINTS), period_s=0.23)
        self._sight = Drift(rng, len(SIDES), period_s=0.13)
        self._chest: Floats | None = None
        self._jumps = Drift(rng, 3, period_s=0.7)
        self._lateness = rng.uniform(-tracker.jitter, tracker.jitter, 1009)
        self._lateness[0] = 0.0
        self._waver = Drift(rng, len(SIDES), period_s=0.3)
        self._flicker = Drift(rng, 3, period_s=0.15)
        # A stream of their own leaves the body's points the same with fingers as without.
        self._finger_rng = rng.spawn(1)[0]
        self._finger_wander = Drift(self._finger_rng, 3 * len(HAND_JOINTS), period_s=0.23)
        self._legibility = Drift(self._finger_rng, 1, period_s=0.2)

    def times(self, start: float, end: float) -> Floats:
        """Of the frames from `start` up to, but without, `end`."""
        rate_hz = self._tracker.rate_hz
        frames = np.arange(math.floor(start * rate_hz), math.ceil(end * rate_hz) + 1)
        t: Floats = (frames + self._lateness[frames % len(self._lateness)]) / rate_hz
        return t[(t >= start) & (t < end)]

    def observe(self, t: Floats, true_points: Floats) -> Floats:
        """Both have shape (len(t), len(BODY_POINTS), 3)."""
        tracker = self._tracker
        points = self._distorted(true_points)
        error = tracker.noise_m * self._rng.standard_normal(points.shape)
        if tracker.wander_m:
            error += tracker.wander_m * _NOISINESS * self._wander.at(t).reshape(points.shape)
        for wrist in _WRISTS:
            fingers = error[:, wrist + 1 : wrist + 3]
            fingers += tracker.hand_rigidity * (error[:, wrist, None] - fingers)
        if tracker.depth_guess:
            self._guess_depth(t, points)
        points += error * (1.0, 1.0, tracker.depth_noise)
        if tracker.assumed_torso and len(t):
            if self._chest is None:
                self._chest = true_points[0, _SHOULDERS].mean(axis=0) + self._rng.normal(0.0, 0.02, 3)
            points[:, [ROW["head"], *_SHOULDERS]] = self._chest + _AVERAGE_TORSO
        points[:, [name not in tracker.points for name in BODY_POINTS]] = np.nan
        if math.isfinite(tracker.view_below_m):
            self._crop(t, points, true_points[:, _SHOULDERS[0], 1] - tracker.view_below_m)
        if tracker.flicker_m:
            self._confuse_with_head(t, points, true_points)
        if tracker.dropout or tracker.glitch:
            self._lapse(t, points)
        return points

    def add_fingers(self, side: Side, t: Floats, points: Floats, true_body: Floats, hand: Floats) -> None:
        """Put into observed `points` a `hand`, given from its wrist, in the frames where it can be read."""
        tracker, first = self._tracker, ROW[f"{side}_shoulder"]
        shoulder, elbow, wrist = true_body[:, first : first + 3].transpose(1, 0, 2)
        arm_m = np.linalg.norm(elbow - shoulder, axis=1) + np.linalg.norm(wrist - elbow, axis=1)
        read = shoulder[:, 1] - wrist[:, 1] < tracker.fingers_below * arm_m
        own_t = t + 30 * SIDES.index(side)  # Each hand has its own stretch of the slow errors.
        if tracker.finger_dropout:
            read &= self._legibility.at(own_t)[:, 0] > _SIGHT.inv_cdf(tracker.finger_dropout)
        if len(t) > 1:
            read &= np.linalg.norm(np.gradient(wrist, t, axis=0), axis=1) < tracker.blur_m_s
        error = self._finger_rng.standard_normal(hand.shape) + self._finger_wander.at(own_t).reshape(
            hand.shape
        )
        error *= tracker.finger_noise_m / math.sqrt(2) * _FINGER_NOISINESS
        error[:, :, 2] *= min(tracker.depth_noise, _WORST_FINGER_DEPTH)
        seen = points[:, HAND[side][:1]] + hand @ rotation(0.0, math.radians(tracker.tilt_deg)) + error
        read &= np.isfinite(seen[:, 0, 0])
        points[np.ix_(read, HAND[side])] = seen[read]

    def _guess_depth(self, t: Floats, points: Floats) -> None:
        arms = np.array([points[:, row + 1 : row + 3] - points[:, row, None] for row in _SHOULDERS])
        elbows, wrists = arms[:, :, 0], arms[:, :, 1]
        lengths = length(elbows) + length(wrists - elbows)
        x, y, z = np.moveaxis(wrists / lengths, -1, 0)
        raised = self._tracker.depth_guess * np.clip((y + 0.85) / 0.35, 0, 1)
        guess = -0.72 * np.sqrt(np.maximum(1 - (x / 0.9) ** 2 - (np.maximum(y, 0) / 1.1) ** 2, 0))
        errors = raised * (np.minimum(guess - z, 0) + 0.1 * self._waver.at(t).T)
        twists = self._tracker.twist_guess * np.clip(y[::-1] - y, 0, 1)
        for row, arm_m, error, twist in zip(_SHOULDERS, lengths, errors, twists, strict=True):
            points[:, row : row + 5, 2] += arm_m * (
                np.outer(error, _DEPTH_SHARES) + np.outer(twist, _TWIST_SHARES)
            )

    def _confuse_with_head(self, t: Floats, points: Floats, true_points: Floats) -> None:
        for wrist in _WRISTS:
            near = np.linalg.norm(true_points[:, wrist] - true_points[:, ROW["head"]], axis=1) < _NEAR_HEAD_M
            jumps = np.round(self._flicker.at(t[near]) * 0.7) * self._tracker.flicker_m
            points[near, wrist : wrist + 3] += jumps[:, None]

    def _crop(self, t: Floats, points: Floats, edge_y: Floats) -> None:
        """Now and then a pose network puts a hand that is out of view near the other one."""
        seen = points.copy()
        for ghost, wrist, other in zip(self._waver.at(t + 50).T, _WRISTS, _WRISTS[::-1], strict=True):
            share = np.clip(ghost, 0, 0.9) * (seen[:, wrist, 1] < edge_y) * (ghost > 0.6)
            toward = share[:, None] * np.nan_to_num(seen[:, other] - seen[:, wrist])
            points[:, wrist : wrist + 3] += toward[:, None]
        points[points[:, :, 1] < edge_y[:, None]] = np.nan

    def _lapse(self, t: Floats, points: Floats) -> None:
        """A hand is lost at one extreme of its signal, and misplaced at the other."""
        lost, misplaced = (
            _SIGHT.inv_cdf(share) if share else -math.inf
            for share in (self._tracker.dropout, self._tracker.glitch)
        )
        for sight, wrist in zip(self._sight.at(t).T, _WRISTS, strict=True):
            hand = points[:, wrist : wrist + 3]
            hand[-sight < misplaced] += _GLITCH_M * self._jumps.at(t[-sight < misplaced])[:, None]
            hand[sight < lost] = np.nan

    def _distorted(self, true_points: Floats) -> Floats:
        tracker = self._tracker
        chest = true_points[:, _SHOULDERS].mean(axis=1, keepdims=True)
        points: Floats = true_points - chest
        points[:, _SHOULDERS] *= tracker.shoulder_span
        hands = points[:, _FINGERTIPS] - points[:, _WRISTS]
        points[:, _FINGERTIPS] -= (1 - tracker.index_shift) * hands
        points[:, _WRISTS] += tracker.wrist_shift * hands
        points[:, ROW["head"]] += (0.0, tracker.head_up_m, -tracker.head_forward_m)
        points = points @ rotation(0.0, math.radians(tracker.tilt_deg))
        points[:, :, :2] /= 1 + points[:, :, 2:] / tracker.camera_m
        points[:, :, 2] *= tracker.depth_gain
        points += chest
        return points
