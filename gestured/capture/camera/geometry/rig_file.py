"""Calibration files, in the TOML layout of Anipose, Pose2Sim and FreeMoCap. Caliscope's are read too."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import cv2
import numpy as np
import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from gestured.capture.camera.geometry.rig import Camera, Rig
from gestured.errors import InputError
from gestured.support.documents import read_text
from gestured.support.storage import write_atomically

FORMAT = 1
_LARGEST_BYTES = 1 << 20

_Number = Annotated[float, Field(gt=-1e9, lt=1e9)]
_Triple = tuple[_Number, _Number, _Number]
_Pixels = Annotated[float, Field(ge=1, le=1 << 14)]


class _CameraTable(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = ""
    size: tuple[_Pixels, _Pixels]
    matrix: tuple[_Triple, _Triple, _Triple]
    distortions: list[_Number]
    rotation: _Triple
    translation: _Triple
    fisheye: bool = False

    @field_validator("rotation", mode="before")
    @classmethod
    def _as_a_vector(cls, rotation: Any) -> Any:
        """Caliscope used to write a matrix."""
        try:
            matrix = np.array(rotation, np.float64).reshape(3, 3)
        except (TypeError, ValueError, OverflowError):
            return rotation
        if not (np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3) and np.linalg.det(matrix) > 0):
            raise ValueError("this matrix is not a rotation")
        return cv2.Rodrigues(matrix)[0].ravel().tolist()

    @model_validator(mode="after")
    def _is_a_lens(self) -> Self:
        (fx, _, _), (_, fy, _), last = self.matrix
        if min(fx, fy) <= 0 or last != (0, 0, 1):
            raise ValueError("matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] with positive fx and fy")
        counts = (4,) if self.fisheye else (4, 5, 8, 12, 14)
        if len(self.distortions) not in counts:
            raise ValueError(f"distortions needs {' or '.join(map(str, counts))} numbers")
        return self


class _Metadata(BaseModel):
    """What we add to the table that other tools write too."""

    gestured_format: int = FORMAT
    units: str = ""
    axes: Literal["kiosk", "unknown"] = "unknown"


def load_rig(path: Path, targets: Sequence[str] = ()) -> Rig:
    """The first two cameras of a calibration. Of more than two, those that the `targets` are named after."""
    tables = _read_tables(path)
    metadata = _validated(_Metadata, tables.pop("metadata", {}), f"{path} [metadata]")
    if metadata.gestured_format > FORMAT:
        raise InputError(
            f"{path} has format {metadata.gestured_format}, and this gestured reads up to {FORMAT}. "
            "Upgrade gestured, or run `gestured calibrate` again"
        )
    cameras = [
        _camera(_validated(_CameraTable, table, f"{path} [{key}]"), key)
        for key, table in (tables | _caliscope_tables(tables)).items()
        if table.keys() & {"matrix", "distortions", "rotation", "translation"}
    ]
    by_name, names = {camera.name: camera for camera in cameras}, [Path(target).stem for target in targets]
    if len(cameras) > 2 and len(by_name.keys() & names) == 2:
        cameras = [by_name[name] for name in names]
    if len(cameras) < 2:
        raise InputError(
            f"{path} describes {len(cameras)} of the 2 cameras needed. Each is a table with name, size, "
            "matrix, distortions, rotation and translation; `gestured calibrate` writes such a file"
        )
    rig = Rig(cameras[0], cameras[1], metric=metadata.units == "m", oriented=metadata.axes == "kiosk")
    if rig.baseline < 1e-6:
        raise InputError(
            f"{path} puts both cameras in one place; run `gestured calibrate` to find where they are"
        )
    return rig


def save_rig(path: Path, rig: Rig, *, notes: Mapping[str, Any] = {}, overwrite: bool = False) -> None:
    """`notes`, such as the error of the fit, join the `[metadata]` table."""
    metadata = _Metadata(units="m" if rig.metric else "unknown", axes="kiosk" if rig.oriented else "unknown")
    tables = {f"cam_{index}": _table(camera) for index, camera in enumerate(rig.cameras)}
    text = tomli_w.dumps({**tables, "metadata": {**notes, **metadata.model_dump()}})
    write_atomically(path, text, overwrite=overwrite)


def _read_tables(path: Path) -> dict[str, dict[str, Any]]:
    try:
        document = tomllib.loads(read_text(path, _LARGEST_BYTES, "calibration"))
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}. `gestured calibrate` makes a calibration"
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a calibration in TOML and UTF-8: {error}") from error
    return {key: table for key, table in document.items() if isinstance(table, dict)}


def _caliscope_tables(tables: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Those of `[cameras.N]` that are in use and have been placed, named as Caliscope names their videos."""
    return {
        f"cameras.{number}": {"name": f"cam_{number}", **table}
        for number, table in tables.get("cameras", {}).items()
        if isinstance(table, dict) and isinstance(table.get("rotation"), list) and not table.get("ignore")
    }


_Model = TypeVar("_Model", bound=BaseModel)


def _validated(model: type[_Model], table: dict[str, Any], where: str) -> _Model:
    try:
        return model.model_validate(table)
    except ValidationError as error:
        first = error.errors()[0]
        key = "".join(f" {part}" if isinstance(part, str) else f"[{part}]" for part in first["loc"])
        raise InputError(f"{where}{key}: {first['msg'].removeprefix('Value error, ')}") from error


def _camera(table: _CameraTable, key: str) -> Camera:
    rotation = np.asarray(cv2.Rodrigues(np.array(table.rotation))[0], np.float64)
    matrix, distortions, translation = map(np.array, (table.matrix, table.distortions, table.translation))
    size = round(table.size[0]), round(table.size[1])
    is_guessed = size != table.size and np.allclose(table.size, 2 * matrix[:2, 2], atol=0.01)
    name = table.name or key
    return Camera(name, size, matrix, distortions, rotation, translation, table.fisheye, is_guessed)


def _table(camera: Camera) -> dict[str, Any]:
    return {
        "name": camera.name,
        "size": [int(length) for length in camera.size],
        "matrix": camera.matrix.tolist(),
        "distortions": camera.distortions.ravel().tolist(),
        "rotation": cv2.Rodrigues(camera.rotation)[0].ravel().tolist(),
        "translation": camera.translation.ravel().tolist(),
        "fisheye": camera.fisheye,
    }
