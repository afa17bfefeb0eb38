"""What trackers, marker sets and skeletons call our points, without the word for the side.

Each point has its choices in order of preference. A choice with `+` is the middle of several markers.
"""

from gestured.motion.body import FINGERS

HEAD = (
    "leftear+rightear lear+rear earleft+earright head lfhd+rfhd+lbhd+rbhd headl+headr lhead+rhead "
    "lfhd+rfhd ltemple+rtemple nose headtop tophead"
)

#: Trackers of joints and the usual marker sets: Plug-in Gait, OpenSim, Qualisys and OptiTrack.
ANATOMY = {
    "shoulder": "sjc shoulder sho shouldertop acromion acromium acr sae shoulderstudy",
    "elbow": (
        "ejc elbow lel+mel hle+hme elb+melb elbowlat+elbowmed elbowout+elbowin lelbowstudy+melbowstudy "
        "elb lel hle elbowlat elbowout"
    ),
    "wrist": (
        "wjc wrist handwrist wra+wrb wristmed+wristlat wristin+wristout iwr+owr rsp+usp faradius+faulna "
        "lwriststudy+mwriststudy wri wr hand"
    ),
}
#: An animator's skeleton names each joint after the bone that starts there. Its "shoulder" is the collarbone.
BONES = {
    "shoulder": "upperarm uparm arm shldr shldrbend humerus shoulder",
    "elbow": "forearm lowerarm lowarm forearmbend radius",
    "wrist": "wrist hand",
}

_JOINTS = ("mcp proximal", "pip intermediate", "dip distal")
_THUMB_JOINTS = ("cmc proximal", "mcp intermediate", "ip distal")


def _finger(finger: str) -> dict[str, str]:
    words = [finger, "pinky"] if finger == "little" else [finger]
    stems = [form.format(word) for word in words for form in ("{}", "{}finger", "hand{}", "f{}")]
    joints = _THUMB_JOINTS if finger == "thumb" else _JOINTS
    endings = {f"{finger}{n}": [str(n), *names.split()] for n, names in enumerate(joints, 1)}
    endings[finger] = ["tip", "4", "3end", "distalend", "", "end"]
    return {joint: " ".join(stem + end for end in ends for stem in stems) for joint, ends in endings.items()}


HAND = {joint: choices for finger in FINGERS for joint, choices in _finger(finger).items()}
HAND["index"] += " handtip"

#: MediaPipe's numbering of a pose's first landmarks, and of a hand's.
MEDIAPIPE_POSE = {
    0: "nose",
    7: "left_ear",
    8: "right_ear",
    11: "left_shoulder",
    12: "right_shoulder",
    13: "left_elbow",
    14: "right_elbow",
    15: "left_wrist",
    16: "right_wrist",
    19: "left_index",
    20: "right_index",
    21: "left_thumb",
    22: "right_thumb",
}
MEDIAPIPE_HAND = ("hand_wrist", *(f"{finger}_{joint}" for finger in FINGERS for joint in (1, 2, 3, "tip")))
