"""A recording as other programs would export it."""

import warnings

import c3d
import numpy as np
from scipy.spatial.transform import Rotation

from gestured.motion.body import BODY_POINTS, HAND, ROW, SIDES

MEDIAPIPE_POSE = [
    "nose",
    *(f"{side}_eye{part}" for side in SIDES for part in ("_inner", "", "_outer")),
    *("left_ear", "right_ear", "mouth_left", "mouth_right"),
    *(
        f"{side}_{joint}"
        for joint in "shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index".split()  # noqa: SIM905
        for side in SIDES
    ),
]
MEDIAPIPE_HAND = [
    *("wrist", "thumb_cmc", "thumb_mcp", "thumb_ip", "thumb_tip"),
    *(
        f"{finger}_{joint}"
        for finger in ("index_finger", "middle_finger", "ring_finger", "pinky")
        for joint in ("mcp", "pip", "dip", "tip")
    ),
]


def markers(recording):
    """Plug-in Gait's, in millimetres, for a person who faces +x in a room whose z is up."""
    at = {name: recording.points[:, ROW[name]] for name in BODY_POINTS}
    named = {"C7": at["head"] - (0, 0.15, 0)}
    for name, offset in {
        "LFHD": (-1, 0, -1),
        "RFHD": (1, 0, -1),
        "LBHD": (-1, 0, 1),
        "RBHD": (1, 0, 1),
    }.items():
        named[name] = at["head"] + 0.07 * np.array(offset)
    for side in SIDES:
        letter = side[0].upper()
        named |= {f"{letter}SHO": at[f"{side}_shoulder"], f"{letter}ELB": at[f"{side}_elbow"]}
        named |= {f"{letter}WRA": at[f"{side}_wrist"] + 0.02, f"{letter}WRB": at[f"{side}_wrist"] - 0.02}
        named |= {f"{letter}_IndexTip": at[f"{side}_index"], f"{letter}_ThumbTip": at[f"{side}_thumb"]}
    return {name: 1000 * path[:, [2, 0, 1]] * (-1, -1, 1) for name, path in named.items()}


def rate_hz(t):
    return round((len(t) - 1) / np.ptp(t), 2)


def cells(values):
    return ["" if np.isnan(value) else f"{value:.7f}" for value in np.ravel(values)]


def trc_text(t, named, unit="mm"):
    rows = [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [rate_hz(t), rate_hz(t), len(t), len(named), unit],
        ["Frame#", "Time", *(cell for name in named for cell in (name, "", ""))],
        ["", "", *(f"{axis}{n + 1}" for n in range(len(named)) for axis in "XYZ")],
        [],
        *([n + 1, *cells(t[n]), *cells([path[n] for path in named.values()])] for n in range(len(t))),
    ]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def write_c3d(path, t, named):
    writer = c3d.Writer(point_rate=rate_hz(t), point_units="mm  ")
    writer.set_point_labels(list(named))
    for positions in np.stack(list(named.values()), axis=1):
        points = np.zeros((len(named), 5), np.float32)
        points[:, :3], points[:, 3] = (
            np.nan_to_num(positions, nan=7),
            -np.isnan(positions[:, 0]).astype(float),
        )
        writer.add_frames([(points, np.zeros((0, 0)))])
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)


def bvh_text(recording, seed=0):
    """A Mixamo skeleton in centimetres that faces +z. Its joints turn at random, in every order of axes."""
    chance, frames = np.random.default_rng(seed), len(recording)
    at = {name: 100 * recording.points[:, ROW[name]] * (-1, 1, -1) for name in BODY_POINTS}
    lines, columns = ["HIERARCHY"], []

    def joint(name, place, children, parent_place=0, parent_turn=None):
        order = "".join(chance.permutation([*"XYZ"]))
        angles = chance.uniform(-180, 180, (frames, 3))
        turn = Rotation.from_euler(order, angles, degrees=True)
        offset = parent_turn.inv().apply(place - parent_place) if parent_turn else place
        channels = "Xposition Yposition Zposition " + " ".join(f"{axis}rotation" for axis in order)
        lines.extend([f"{'JOINT' if parent_turn else 'ROOT'} mixamorig:{name}", "{"])
        lines.extend(["\tOFFSET 1.0 2.0 3.0", f"\tCHANNELS 6 {channels}"])
        columns.extend([offset, angles])
        for child in children:
            joint(*child, place, parent_turn * turn if parent_turn else turn)
        lines.extend(["}"] if children else ["End Site", "{", "\tOFFSET 0 1 0", "}", "}"])

    def arm(side):
        name = side.title()
        tips = [(f"{name}Hand{finger.title()}4", at[f"{side}_{finger}"], []) for finger in ("index", "thumb")]
        forearm = (f"{name}ForeArm", at[f"{side}_elbow"], [(f"{name}Hand", at[f"{side}_wrist"], tips)])
        return f"{name}Shoulder", at["head"] - (0, 20, 0), [(f"{name}Arm", at[f"{side}_shoulder"], [forearm])]

    joint("Hips", at["head"] - (0, 70, 0), [("Head", at["head"], []), *map(arm, SIDES)])
    lines += ["MOTION", f"Frames: {frames}", f"Frame Time: {1 / rate_hz(recording.t):.6f}"]
    return "\n".join([*lines, *(" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)), ""])


def in_picture(points, width, height):
    """MediaPipe's shares of a picture that is 2.4 m high, from an unmirrored camera."""
    return (0.5, 0.9, 0) + points * (-height / width, -1, height / width) / 2.4


def pose_landmarks(recording, width=16, height=9):
    """(frames, 33, 4), with a visibility and MediaPipe's exaggerated depth."""
    rows = [ROW.get(name, ROW["head"]) for name in MEDIAPIPE_POSE]
    positions = in_picture(recording.points[:, rows], width, height) / (1, 1, 0.3)
    return np.concatenate([positions, np.full_like(positions[..., :1], 0.9)], axis=-1)


def hand_landmarks(recording, side):
    """(frames, 21, 3), with depths from the wrist."""
    positions = in_picture(recording.points[:, HAND[side]], 16, 9)
    return positions - positions[:, :1] * (0, 0, 1)


def csv_text(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in (header, *rows))
