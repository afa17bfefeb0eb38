"""Opening the model files of earlier releases."""

from typing import Any

_REARM_ROWS = 8
#: Format 1 has no logit for a stroke under way, so one counts as such this far below its threshold.
_NEARLY_FIRING = 4.0


def from_format_1(document: Any) -> dict[str, Any]:
    """The same model in the current format. What is left as it was, the model's own checks go over."""
    try:
        variants = {"variants": list(map(_variant, document["variants"]))} if "variants" in document else {}
    except KeyError as error:
        raise ValueError(f"a variant lacks {error}") from error
    except (TypeError, AttributeError, OverflowError) as error:
        raise ValueError("a variant is not laid out as format 1 has it") from error
    return {**document, "format": 2, **variants}


def _variant(old: dict[str, Any]) -> dict[str, Any]:
    new, verifier = dict(old), dict(old["verifier"])
    del new["onset"]
    view = {"features": new.pop("context"), "lags": sorted(new.pop("lags"))}
    bias, held = verifier.pop("output_bias"), old.get("held")
    return new | {
        "gate": verifier.pop("gate"),
        "gate_state": len(old["chain"]["start"]) - 1,
        "views": [view],
        "rearm_rows": verifier.pop("rearm_rows", _REARM_ROWS),
        "verifier": verifier
        | {
            "output_weights": [verifier["output_weights"]] * 2,
            "output_biases": [bias, bias + _NEARLY_FIRING],
        },
        "readouts": _readouts(old),
        "held": held and held | {"readouts": _readouts(held)},
    }


def _readouts(owner: dict[str, Any]) -> list[dict[str, Any]]:
    return [readout | {"roughness_gains": [[]] * len(readout["sd"])} for readout in owner.get("readouts", ())]
