"""Real-time gesture recognition with parametric hidden Markov models.

Each name is imported on first use, so that a subscriber never loads numba or OpenCV.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "capture.calibration.board": ("Charuco", "Chessboard"),
    "capture.calibration.measurements": ("Measurements",),
    "capture.calibration.procedure": ("calibrate",),
    "capture.recorder": ("record",),
    "capture.source": ("open_source",),
    "config": ("load_config",),
    "doctor.examination": ("examine",),
    "errors": ("InputError",),
    "evaluation.run": ("detect", "evaluate"),
    "events": ("Detection", "Hold", "Presence", "Progress"),
    "hmm.estimators": ("CategoricalHMM", "HMMClassifier", "LinearHMM", "NeuralHMM"),
    "model.file": ("load_models", "save_models"),
    "model.model": ("Model",),
    "motion.body": ("POINTS", "Frame"),
    "motion.labels": ("Label", "Take"),
    "motion.labels_file": ("read_takes", "write_labels"),
    "motion.recording": ("Recording",),
    "motion.recording_file": ("read_recording", "write_recording"),
    "protocol.client": ("AsyncClient", "Client"),
    "protocol.control": ("Control",),
    "service.daemon": ("run_daemon",),
    "spotting.classify": ("Classifier",),
    "spotting.recognizer": ("Recognizer",),
    "training.train": ("train",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
