from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gestured.cli._options import Force, Models
from gestured.errors import InputError

if TYPE_CHECKING:
    from gestured.model.model import Model

_FORMATS = (".png", ".svg", ".pdf")


def command(
    gesture: Annotated[
        str | None, Argument(help="A gesture's name, or a model file. With none, the models are listed.")
    ] = None,
    models: Models = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .png, .svg or .pdf file. Otherwise, <gesture>.png.")
    ] = None,
    arm: Annotated[str | None, Option(metavar="left|right", help="Which arm's states to draw.")] = None,
    force: Force = False,
) -> None:
    """Draw a model's states as its parameters vary."""
    from gestured.model.file import load_model
    from gestured.teaching.in_use import models_in_use

    if gesture is None:
        if out or arm:
            raise InputError("name the gesture to draw, as in: gestured inspect point")
        _print_models(models_in_use(models))
        return
    name = Path(gesture).stem
    known = {name: load_model(Path(gesture))} if gesture.lower().endswith(".json") else models_in_use(models)
    if name not in known:
        raise InputError(f"there is no gesture {gesture!r}; the gestures are {', '.join(known)}")
    out = out or Path(f"{name}.png")
    _draw(name, known[name], arm, out, force)
    _print_models({name: known[name]})
    if figures := known[name].cross_validation:
        print("Cross-validation:", ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))
    print(f"Wrote {out}")


def _draw(name: str, model: "Model", arm: str | None, out: Path, force: bool) -> None:
    from gestured.evaluation.charts import render
    from gestured.evaluation.model_plot import plot_model
    from gestured.support.storage import check_writable, write_atomically

    variants = [variant for variant in model.variants if arm in (None, variant.arm)]
    variants.sort(key=lambda variant: variant.arm != "right")
    if not variants:
        raise InputError(f"--arm for {name} can be {' or '.join(v.arm for v in model.variants)}, not {arm!r}")
    if out.suffix.lower() not in _FORMATS:
        raise InputError(f"cannot draw to {out}; its name must end in one of {', '.join(_FORMATS)}")
    check_writable(out, overwrite=force)
    write_atomically(
        out, render(plot_model(name, model, variants[0]), out.suffix[1:].lower()), overwrite=force
    )


def _print_models(models: "dict[str, Model]") -> None:
    from gestured.cli._terminal import print_table

    rows = [
        [
            name,
            model.kind,
            ", ".join(variant.arm for variant in model.variants),
            ", ".join(f"{p.name} {p.low:.3g} to {p.high:.3g}" for p in model.parameters) or "none",
            "yes" if model.holds else "no",
            str(model.states),
            str(len(model.features)),
        ]
        for name, model in models.items()
    ]
    print_table(["gesture", "kind", "arms", "parameters", "holds", "states", "features"], rows, names=5)
