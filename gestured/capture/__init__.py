"""Sources of frames: cameras, trackers, files and the simulator."""

import os

# OpenCV reads these as it loads. With hardware transforms, some webcams take minutes to open on Windows.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
# We say once what is wrong with a camera. OpenCV and FFmpeg would say it again at each retry.
os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
