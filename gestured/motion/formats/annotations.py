"""What the labels exported by an annotation program have in common."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from gestured.errors import InputError
from gestured.motion.formats.mapping import FileMapping, mapping_path
from gestured.motion.names import composed, folded

#: The suffixes of recordings that may stand in for a video, in order of preference.
_STAND_INS = (".csv", ".trc", ".c3d", ".bvh", ".mp4", ".mov", ".mkv", ".avi", ".webm")
_SOUNDS = (".wav", ".mp3", ".flac", ".ogg", ".m4a")


class Annotation(NamedTuple):
    origin: str
    #: The video as the program names it, or empty.
    media: str
    subject: str
    #: Empty if the media has been looked at and holds no gesture.
    gesture: str
    span: tuple[float, float] | None
    theta: dict[str, float]


def as_name(text: str) -> str:
    return "_".join(composed(text).split())


def is_sound(media: str) -> bool:
    return media.lower().endswith(_SOUNDS)


def find_recording(export: Path, media: str, mapping: FileMapping) -> Path:
    """The recording that an export describes.

    Exports give the video's path on the annotator's machine, or none. So it is also sought beside the export,
    and then any recording there that shares its name or the export's.
    """
    folder = export.parent
    if mapping.recording:
        return folder / mapping.recording
    if media.startswith(("file:", "./", "../")):
        media = unquote(re.sub(r"^file:(//)?(/(?=\w:))?", "", media))
    named = Path(media.replace("\\", "/"))
    try:
        beside = {folded(entry.name): entry for entry in folder.iterdir() if entry != export}
        stems = [named.stem, export.stem, Path(export.stem).stem]
        names = [named.name, export.stem, *(stem + suffix for stem in stems if stem for suffix in _STAND_INS)]
        candidates = [folder / named, *(beside[name] for name in map(folded, names) if name in beside)]
        for candidate in candidates:
            if candidate.is_file():
                return candidate
    except (OSError, ValueError):
        pass
    fault = f"cannot find {named.name[:80]!r}" if named.name else "it names no video"
    raise InputError(
        f"{export}: {fault}; put the recording beside it as {export.stem}.mp4 or the like, "
        f'or give recording = "FILE" in {mapping_path(export).name}'
    )
