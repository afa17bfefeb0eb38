"""A trained gesture. Each model stands alone, so adding or removing one leaves the others as they were."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gestured.model.fields import (
    Array,
    FeatureName,
    FeatureNames,
    Part,
    Single,
    StoredBackground,
    StoredChain,
    check_shapes,
)
from gestured.motion.body import Arm
from gestured.motion.names import check_name
from gestured.support.arrays import Floats

FORMAT = 2
MAX_STATES = 30
MAX_STRIDE = 20
MAX_PARAMETERS = 8
MAX_LAG = 1000
#: A readout sees its features in this many spans of time: see `spotting.readout`.
SPANS = 5
_LEAST_SCALE = 1e-15


class Parameter(Part):
    """One component of θ, with the range that it was trained over."""

    name: Annotated[str, AfterValidator(check_name)]
    low: float
    high: float


class View(Part):
    """Some of a verifier's inputs: these features, this many rows back. Any of them may be missing."""

    features: FeatureNames
    lags: tuple[Annotated[int, Field(ge=0, le=MAX_LAG)], ...] = Field(min_length=1, max_length=64)


class Stillness(Part):
    """A held gesture fires only once each of these features has kept within a range for so many rows.

    The range is `tolerance`, plus `noise_gain` times the feature `noise`.
    """

    features: FeatureNames
    rows: int = Field(ge=1, le=MAX_LAG)
    tolerance: Array
    noise: FeatureName
    noise_gain: Single

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_shapes(self, tolerance=(len(self.features),))
        return self


class Detector(Part):
    """The first stage of spotting: a chain that the engine scores, and what the verifier sees of a match."""

    arm: Arm
    features: FeatureNames
    stride: int = Field(ge=1, le=MAX_STRIDE)
    chain: StoredChain
    background: StoredBackground
    #: The verifier is asked only while a path to state `gate_state` or a later one scores above `gate`.
    gate: Single
    gate_state: int = Field(ge=0, le=MAX_STATES)
    views: tuple[View, ...] = Field(max_length=8)
    stillness: Stillness | None = None

    @property
    def states(self) -> int:
        return len(self.chain.start)

    @property
    def evidence_size(self) -> int:
        """The score, two figures for each state, and the views."""
        return 1 + 2 * self.states + sum(len(view.features) * len(view.lags) for view in self.views)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.states > MAX_STATES:
            raise ValueError(f"{self.states} states do not fit in a window of {MAX_STATES} frames")
        for emissions in (self.chain.emissions, self.background.emissions):
            if emissions.shape[1] != len(self.features):
                raise ValueError(
                    f"{len(self.features)} features are named, but {emissions.shape[1]} are modelled"
                )
        return self


class Verifier(Part):
    """A network with one hidden layer and two logits: it is time to fire, and a stroke is under way."""

    centre: Array
    scale: Array
    hidden_weights: Array
    hidden_biases: Array
    output_weights: Array
    output_biases: Array

    @model_validator(mode="after")
    def _check(self) -> Self:
        inputs, hidden = self.centre.size, self.hidden_biases.size
        check_shapes(self, centre=(inputs,), scale=(inputs,), hidden_weights=(hidden, inputs))
        check_shapes(self, hidden_biases=(hidden,), output_weights=(2, hidden), output_biases=(2,))
        if (self.scale < _LEAST_SCALE).any():
            raise ValueError("scale must be positive")
        return self


class Readout(Part):
    """θ as a regression on the engine's own θ and the features, quadratic in the inputs in `curved`."""

    features: FeatureNames
    centre: Array
    scale: Array
    curved: tuple[Annotated[int, Field(ge=0)], ...] = Field(min_length=1)
    intercept: Array
    linear: Array
    quadratic: Array
    #: The standard deviation of each parameter's error when tracking is perfect.
    sd: Array
    #: Features that measure how rough tracking is, and the error that a unit of each adds to each parameter.
    roughness: tuple[FeatureName, ...] = Field((), max_length=16)
    roughness_gains: Array

    @property
    def all_features(self) -> tuple[str, ...]:
        return self.features + self.roughness

    @model_validator(mode="after")
    def _check(self) -> Self:
        inputs, d, curved = self.centre.size, self.sd.size, len(self.curved)
        check_shapes(self, centre=(inputs,), scale=(inputs,), intercept=(d,), sd=(d,))
        check_shapes(self, linear=(d, inputs), quadratic=(d, curved, curved))
        check_shapes(self, roughness_gains=(d, len(self.roughness)))
        if (self.scale < _LEAST_SCALE).any() or max(self.curved) >= inputs:
            raise ValueError("scale must be positive, and curved must list inputs")
        return self


class HeldPose(Part):
    """The poses in which a gesture can be held: those within `radius` of one of `poses`."""

    features: FeatureNames
    poses: Array
    radius: Single = Field(gt=0)
    #: θ from one frame. The first whose features are all tracked is used.
    readouts: tuple[Readout, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_shapes(self, poses=(len(self.poses), len(self.features)))
        return self


class Outline(Part):
    """A chain over the whole body, with no θ, by which `classify` compares gestures.

    Detectors look only at the arms that take part, so their scores are not quite on one scale.
    """

    features: FeatureNames
    chain: StoredChain

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.chain.emissions.discrete or self.chain.emissions.shape[1:] != (len(self.features), 0):
            raise ValueError("the chain must be Gaussian and model the named features, with no parameter")
        return self


class Variant(Detector):
    """A gesture as one arm makes it, or both together."""

    verifier: Verifier
    #: After firing, or losing to a rival, it must stay below the threshold for this many rows.
    rearm_rows: int = Field(ge=1, le=MAX_LAG)
    #: θ from a whole stroke. The first whose features are all tracked is used.
    readouts: tuple[Readout, ...] = ()
    held: HeldPose | None = None
    outline: Outline | None = None
    #: Evidence beside the verifier's, such as a hand's shape: logits per unit of each feature that is seen.
    hints: dict[FeatureName, Single] = Field(default_factory=dict, max_length=32)

    @property
    def all_features(self) -> list[str]:
        readouts = self.readouts + (self.held.readouts if self.held else ())
        return [
            *self.features,
            *self.hints,
            *(name for view in self.views for name in view.features),
            *((*self.stillness.features, self.stillness.noise) if self.stillness else ()),
            *(self.held.features if self.held else ()),
            *(name for readout in readouts for name in readout.all_features),
        ]

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        d = len(self.chain.bounds)
        check_shapes(self.verifier, centre=(self.evidence_size,))
        if bool(d) != bool(self.readouts):
            raise ValueError("a gesture has readouts exactly when it has parameters")
        for readout in self.readouts:
            check_shapes(readout, sd=(d,), centre=(d + SPANS * len(readout.features),))
        for readout in self.held.readouts if self.held else ():
            check_shapes(readout, sd=(d,), centre=(len(readout.features),))
        return self


class Model(Part):
    """`states` and `features` repeat those of the first variant, for whoever reads the file."""

    format: Literal[2] = 2
    states: int
    features: FeatureNames
    parameters: tuple[Parameter, ...] = Field(max_length=MAX_PARAMETERS)
    cross_validation: dict[str, float] = Field(default_factory=dict)
    variants: tuple[Variant, ...] = Field(min_length=1, max_length=3)

    @property
    def kind(self) -> str:
        return self.variants[0].chain.emissions.kind

    @property
    def holds(self) -> bool:
        return any(variant.held for variant in self.variants)

    def named(self, theta: Floats) -> dict[str, float]:
        return {
            parameter.name: value for parameter, value in zip(self.parameters, theta.tolist(), strict=True)
        }

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.states, self.features) != (self.variants[0].states, self.variants[0].features):
            raise ValueError("states and features must be those of the first variant")
        names = {parameter.name for parameter in self.parameters}
        if any(
            not len(variant.chain.bounds) == len(names) == len(self.parameters) for variant in self.variants
        ):
            raise ValueError("each component of θ needs one parameter with a name of its own")
        return self
