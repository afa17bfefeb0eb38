"""MediaPipe Pose's two networks, run directly: one finds people, the other places one person's landmarks."""

import cv2
import numpy as np

from gestured.capture.camera.inference import Network
from gestured.capture.camera.networks import DETECTOR, LANDMARKS, read_network
from gestured.capture.camera.people.pose import CROP_PX, Pose, Region
from gestured.capture.camera.pictures.picture import Picture
from gestured.hmm.probability import logistic
from gestured.support.arrays import Floats, Singles

_DETECTOR_PX = 224
_MOST_PEOPLE = 4
_SAME_FACE_OVERLAP = 0.3
_SURE_LOGIT = 1.0
# The detector's outputs belong to the cells of three grids, with two, two and six to a cell.
_ANCHORS_PX = np.array(
    [
        ((column + 0.5) * stride, (row + 0.5) * stride)
        for stride, per_cell in ((8, 2), (16, 2), (32, 6))
        for row, column, _ in np.ndindex(_DETECTOR_PX // stride, _DETECTOR_PX // stride, per_cell)
    ]
)

# The landmark network's rows: the two ears, whose middle is the head; the rest of a pose; its region.
_ROWS = np.array([7, 8, 11, 13, 15, 19, 21, 12, 14, 16, 20, 22, 23, 24, 27, 28, 0, 33, 34])
# Landmarks, presence, heat maps and shape. The segmentation mask, which is most of the work, is left out.
_OUTPUTS = (0, 1, 3, 4)
_HEAT_REACH = np.arange(-3, 4)
# Heights of a heat map's peak, and the share of the way that a point moves to such a peak. It never moves
# all the way, since the regression and the heat map have different errors.
_TRUST_IN_PEAK = (0.3, 0.6), (0.0, 0.85)
_LOWEST_PEAK = 0.3
_SMALLEST_RADIUS_PX = 8


class PoseEstimator:
    """Holds nothing between calls, so one serves any number of cameras on one thread."""

    def __init__(self) -> None:
        self._detector = Network(read_network(DETECTOR), black=-1)
        self._landmarks = Network(read_network(LANDMARKS), black=0, outputs=_OUTPUTS)

    def detect(self, picture: Picture) -> list[Region]:
        """Roughly where the people are, largest first."""
        small = picture.thumbnail(_DETECTOR_PX)
        height, width = small.shape[:2]
        top, left = (_DETECTOR_PX - height) // 2, (_DETECTOR_PX - width) // 2
        square = np.zeros((_DETECTOR_PX, _DETECTOR_PX, 3), np.uint8)
        square[top : top + height, left : left + width] = small
        scale = max(picture.size) / _DETECTOR_PX
        regions = [Region(*(ends - (left, top)) * scale) for ends in _bodies(*self._detector(square))]
        return sorted(regions, key=lambda region: -region.radius_px)[:_MOST_PEOPLE]

    def locate(self, picture: Picture, region: Region) -> Pose | None:
        """The pose of the person in the region, if there is one."""
        if region.radius_px < _SMALLEST_RADIUS_PX:
            return None
        crop = region.crop()
        raw, presence, heat, shape = self._landmarks(crop.cut(picture, CROP_PX))
        if not presence[0] > 0.5:
            return None
        rows = raw.reshape(-1, 5)[_ROWS].astype(np.float64)
        to_picture = crop.to_picture(CROP_PX)
        points, heights = _refined(rows[:, :2], heat)
        pixels = points @ to_picture[:, :2].T + to_picture[:, 2]
        inside = ((pixels >= 0) & (pixels < picture.size)).all(axis=1)
        shape_m = shape.reshape(-1, 3)[_ROWS].astype(np.float64)
        shape_m[:, :2] = shape_m[:, :2] @ to_picture[:, :2].T / region.scale
        # Unsure of left and right, the network draws an arm midway between the two, and still calls it
        # visible. Its heat map then has no peak there.
        visibility = logistic(rows[:, 3]) * (inside & (heights > _LOWEST_PEAK))
        return Pose(_pose_rows(pixels), _pose_rows(visibility), _pose_rows(shape_m), Region(*pixels[-2:]))

    def acquire(self, picture: Picture, rough: Region) -> Pose | None:
        """Like `locate`, for a region that is only roughly right: the first pose gives the second crop."""
        pose = self.locate(picture, rough)
        return pose and self.locate(picture, pose.region)


def _bodies(boxes: Singles, logits: Singles) -> list[Floats]:
    """Each person's (2, 2) hips and top, averaged over the anchors that saw the same face."""
    across, down = (boxes[:, 6:8] - boxes[:, 4:6]).T
    # A body that is not upright needs a higher score. Close-ups often give a weak, false one on its side.
    (found,) = np.nonzero(logits[:, 0] > np.where(-down > np.abs(across), 0, _SURE_LOGIT))
    scores = logistic(logits[found, 0].astype(np.float64))
    sizes = boxes[found, 2:4]
    low = _ANCHORS_PX[found] + boxes[found, :2] - sizes / 2
    ends = _ANCHORS_PX[found, None] + boxes[found, 4:8].reshape(-1, 2, 2)
    bodies = []
    for best in cv2.dnn.NMSBoxes(np.hstack([low, sizes]).tolist(), scores.tolist(), 0, _SAME_FACE_OVERLAP):
        common = np.minimum(low + sizes, low[best] + sizes[best]) - np.maximum(low, low[best])
        shared = common.clip(0).prod(axis=1)
        same = shared >= _SAME_FACE_OVERLAP * (sizes.prod(axis=1) + sizes[best].prod() - shared)
        bodies.append(np.average(ends[same], axis=0, weights=scores[same]))
    return bodies


def _refined(points: Floats, heat: Singles) -> tuple[Floats, Floats]:
    """The (rows, 2) points, each moved towards the nearby peak of its heat map, and those peaks' heights."""
    cells = len(heat)
    x, y = ((points * (cells / CROP_PX)).astype(int)[:, :, None] + _HEAT_REACH).transpose(1, 0, 2)
    on_x, on_y = x % cells, y % cells
    logits = heat[on_y[:, :, None], on_x[:, None, :], _ROWS[:, None, None]]
    # Squaring sharpens the peak, so that the answer depends less on where the window happens to cut it.
    weights = logistic(logits.astype(np.float64)) ** 2 * ((on_y == y)[:, :, None] & (on_x == x)[:, None, :])
    moments = np.stack([(weights.sum(axis=1) * x).sum(axis=1), (weights.sum(axis=2) * y).sum(axis=1)], axis=1)
    peaks = moments / (weights.sum(axis=(1, 2))[:, None] + 1e-12) * (CROP_PX / cells)
    heights = np.sqrt(weights.max(axis=(1, 2)))
    return points + np.interp(heights, *_TRUST_IN_PEAK)[:, None] * (peaks - points), heights


def _pose_rows(values: Floats) -> Floats:
    rows = values[1:-2].copy()
    rows[0] = (values[0] + values[1]) / 2
    return rows
