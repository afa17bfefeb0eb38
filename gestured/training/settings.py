"""Everything about training that can be tuned. docs/accuracy.md shows what each stage gains."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """Times are in rows, of which there are 30 a second."""

    # Examples.
    #: A gesture that its takes show being held must be held this long. 0 lets it fire as it arrives.
    hold_rows: int = 11
    #: For those rows, and a few more while it settles, the hand must keep within this share of the stroke's
    #: size, plus this many standard deviations of noise. 0 leaves it to the verifier.
    stillness: float = 0.13
    stillness_noise: float = 5.0
    settling_rows: int = 3
    #: After a stroke and any hold, the first and last row on which it should fire.
    firing: tuple[int, int] = (1, 5)
    #: Firing on these rows is not taught as wrong. Early rows also grow with the stroke, by `vagueness`.
    tolerated: tuple[int, int] = (-1, 14)
    vagueness: float = 0.18
    #: The same around a label that marks only the moment.
    instant_firing: tuple[int, int] = (-1, 5)
    instant_tolerated: tuple[int, int] = (-3, 7)
    #: A stroke is under way from this share of its length on.
    under_way: float = 0.6

    #: A shape, or a movement of the fingers that repeats, must go on at least this long.
    earliest_rows: int = 10
    #: For those rows, each fingertip of a shape must keep within this many palm sizes.
    shape_stillness: float = 0.45

    # Augmentation.
    #: Takes are augmented until each variant has about this many performances, or there are this many rows.
    performances: int = 1000
    rows: int = 2_000_000
    copies: tuple[int, int] = (1, 24)
    #: Scales every variation. It falls as takes come from more than `people`, who bring their own variety.
    variation: float = 0.9
    people: int = 10
    #: Standard deviations: of the log of the pace and of the arms' reach, and of their turn and shift.
    pace: float = 0.22
    stretch: float = 0.17
    turn_deg: tuple[float, float, float] = (9.0, 16.0, 9.0)
    shift: float = 0.125
    #: The most noise that is added. Like `shift`, it is a share of a stroke's size.
    noise: float = 0.05
    #: Near misses are copies whose paths are bent by this share of a stroke's size, anew every `bend_s`. In
    #: some, one arm is frozen or copies the other. One that strays by less than `near_miss` is not used.
    distortion: float = 0.24
    bend_s: float = 0.6
    arm_swaps: float = 0.5
    near_miss: float = 0.24
    #: Nor is one that strays by less than this many times what the examples differ by among themselves.
    beyond_spread: float = 0.85
    #: How much a near miss counts. It fades in and out over these counts of examples.
    near_miss_weight: float = 7.5
    near_miss_examples: tuple[int, int, int, int] = (0, 6, 8, 24)
    #: For hands: how far each finger bends toward straight or curled, how far the hand turns on its wrist,
    #: and the most noise in each joint, as a share of the hand's length.
    finger_bend: float = 0.15
    hand_turn_deg: float = 12.0
    finger_noise: float = 0.03
    #: A near miss of the fingers has one of them straightened or curled. It is used if the tip has moved by
    #: this share of the hand's length, and counts for this much.
    wrong_finger: float = 0.35
    wrong_finger_weight: float = 1.0
    #: Simulated everyday movement, which every gesture is taught to leave alone.
    everyday_minutes: int = 20
    #: It is enough to balance this many examples. Beside more it counts for more, and up to `most_everyday`
    #: times as much is simulated.
    everyday_examples: int = 80
    most_everyday: int = 6
    #: Simulated movement that the chain scores above this percentile of the examples may be the gesture.
    lookalike: float = 50.0

    # Chains.
    #: A typical stroke fills this many of the window's 30 frames, which leaves room for a slow one.
    stroke_frames: int = 24
    #: The least variance of a feature, as a share of that of like features, and more with few examples.
    floor: float = 0.02
    floor_examples: float = 4.0
    #: The share of each covariance that is pooled over the states.
    shrink: float = 0.3
    #: The gate lies this many standard deviations of the examples' scores below the lowest twentieth of them.
    gate_margin: float = 1.0
    #: The same where new takes differ more than augmentation shows: for fingers, and with a single example.
    wide_gate_margin: float = 2.0

    # Readouts. Cross-validation chooses among the combinations of these.
    #: How much an input counts that is not from the held pose, and the power of its correlation with θ.
    emphases: tuple[tuple[float, int], ...] = ((0.0, 8), (0.1, 0), (0.5, 2), (0.5, 32), (0.0, 32))
    #: How much products of inputs count, and the ridge penalty.
    curves: tuple[float, ...] = (0.0, 0.15)
    penalties: tuple[float, ...] = (1e-4, 2e-3, 2e-2, 0.2)
    #: The share of held-out errors that two standard deviations cover.
    coverage: float = 0.96

    # Verifiers.
    #: How far back the verifier sees the chain's features, and the rest of the body, in typical strokes.
    path: tuple[float, ...] = (*(tenths / 10 for tenths in range(11)), 1.15, 1.35, 1.65, 2.15, 2.8)
    shape_path: tuple[float, ...] = (0, 0.25, 0.5, 1, 1.5, 2.2)
    context: tuple[float, ...] = (0, 0.4, 0.8, 1.4)
    #: Whether it sees the chain's score, and how long each state lasted and how well it fitted.
    chain: bool = True
    hidden: int = 16
    #: The rows that it learns from, and the least and most steps that it takes.
    samples: int = 150_000
    steps: tuple[int, int] = (1000, 5000)
    learning_rate: float = 6e-3
    decay: float = 0.8
    #: Noise on its standardised inputs, at full variation, and how often an optional point is hidden from it.
    input_noise: float = 0.7
    blinding: float = 0.15
    #: How much more a row that should fire counts than one that should not.
    miss_cost: float = 4.0
    #: How much the logit for a stroke under way counts beside the one for firing.
    under_way_weight: float = 0.15

    # Cross-validation.
    folds: int = 4
    #: It moves the threshold by at most this many logits. Moving it by one must save `threshold_cost` errors.
    threshold_range: float = 3.0
    threshold_cost: float = 1.0
    #: It also chooses how long a gesture waits to be armed again. One that repeats itself needs longer.
    rearm_rows: tuple[int, ...] = (10, 20, 35)
    #: A detection this far from its label still counts for that.
    tolerance_s: float = 1.0
