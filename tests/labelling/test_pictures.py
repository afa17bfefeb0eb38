import shutil
import subprocess

import cv2
import numpy as np
import pytest

from gestured.capture.camera.pictures.feed import VideoFeed
from gestured.labelling.pictures import Pictures

FRAMES = 100
UNEVEN = ["-vf", "settb=1/1000,setpts='(N+2*max(N-30,0)-2.5*max(N-60,0))/10/TB'", "-fps_mode", "passthrough"]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("steady.mp4", ["-g", "25"]),
        ("uneven.mp4", ["-g", "25", *UNEVEN, "-enc_time_base", "1/1000"]),
        ("jpegs.avi", ["-c:v", "mjpeg"]),
        ("broadcast.ts", ["-c:v", "mpeg2video", "-q:v", "2"]),
        ("old.wmv", ["-q:v", "2"]),
        ("timeless.h264", []),
    ],
)
def test_the_picture_at_a_frames_time_is_the_one_that_was_tracked(tmp_path, name, options):
    """Each picture shows its number in binary."""
    bits = 255 * (np.arange(FRAMES)[:, None] >> np.arange(8) & 1)
    raw = np.repeat(bits, 16, axis=1)[:, None].repeat(32, axis=1).astype(np.uint8).tobytes()
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "128x32", "-r", "10", "-i", "-"]
    target = [*options, "-pix_fmt", "yuvj420p" if "mjpeg" in options else "yuv420p", tmp_path / name]
    subprocess.run(["ffmpeg", "-v", "error", *source, *target], input=raw, check=True)
    feed = VideoFeed(tmp_path / name)
    times = [round(picture.t, 6) for picture in iter(feed.next, None)]
    assert len(times) == FRAMES
    pictures = Pictures(tmp_path / name)

    def number(t):
        image = cv2.imdecode(np.frombuffer(pictures.at(t), np.uint8), cv2.IMREAD_GRAYSCALE)
        return int((image[16, 8::16] > 127) @ (1 << np.arange(8)))

    order = [*np.random.default_rng(0).permutation(FRAMES)[:30], *range(70, 40, -1), 0, 1, FRAMES - 1]
    assert [number(times[frame]) for frame in order] == order
    assert number(times[-1] + 60) == FRAMES - 1
