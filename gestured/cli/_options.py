"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Models = Annotated[
    Path | None,
    Option("--models", metavar="DIR", help="A folder of models. Otherwise, the bundled and taught gestures."),
]
Sensitivity = Annotated[float, Option(metavar="X", help="From 0, which fires least, to 1.")]
Force = Annotated[bool, Option("--force", help="Replace the output if it exists.")]
Config = Annotated[Path | None, Option("--config", metavar="FILE", help="A TOML configuration.")]
Calibration = Annotated[Path | None, Option("--calibration", metavar="FILE", help="The stereo calibration.")]
Publish = Annotated[str | None, Option(metavar="ENDPOINT", help="Instead of tcp://127.0.0.1:5570.")]

# Training.
Gestures = Annotated[
    list[str] | None, Option("--gesture", metavar="NAME", help="Train only these; the others are background.")
]
Kind = Annotated[
    str | None,
    Option("--model", metavar="KIND", help="linear, neural or categorical. [default: by cross-validation]"),
]
States = Annotated[int | None, Option("--states", metavar="N", help="[default: by cross-validation]")]
Mirror = Annotated[bool, Option("--mirror", help="Teach the mirror image to the other arm.")]
