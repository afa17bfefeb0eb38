"""Stock MediaPipe Pose-lite, as the reference for our accuracy and speed."""

import io
import zipfile

import cv2
import flatbuffers
import mediapipe
import numpy as np
from mediapipe.tasks.metadata import metadata_schema_py_generated as metadata
from mediapipe.tasks.metadata import schema_py_generated as schema
from mediapipe.tasks.python import BaseOptions, vision

from gestured.capture.camera.networks import DETECTOR, LANDMARKS, read_network

WRISTS = [15, 16]


def bundle():
    """Both networks, whole, as the one file that MediaPipe's Tasks API reads."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("pose_detector.tflite", read_network(DETECTOR))
        files.writestr("pose_landmarks_detector.tflite", _with_input_range(read_network(LANDMARKS)))
    return archive.getvalue()


class StockPose:
    """Follows one person through one video, with default options."""

    def __init__(self, content):
        options = vision.PoseLandmarkerOptions(
            BaseOptions(model_asset_buffer=content), running_mode=vision.RunningMode.VIDEO
        )
        self._landmarker = vision.PoseLandmarker.create_from_options(options)

    def __call__(self, t, bgr):
        """(33, 3): x and y in pixels, and visibility. NaN if nobody is found."""
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        people = self._landmarker.detect_for_video(image, round(1000 * t)).pose_landmarks
        if not people:
            return np.full((33, 3), np.nan)
        height, width = bgr.shape[:2]
        return np.array([(mark.x * width, mark.y * height, mark.visibility) for mark in people[0]])

    def close(self):
        self._landmarker.close()


def _with_input_range(content):
    unit = metadata.ProcessUnitT()
    unit.optionsType = metadata.ProcessUnitOptions.NormalizationOptions
    unit.options = metadata.NormalizationOptionsT()
    unit.options.mean, unit.options.std = [0.0], [255.0]
    tensor = metadata.TensorMetadataT()
    tensor.processUnits = [unit]
    graph = metadata.SubGraphMetadataT()
    graph.inputTensorMetadata = [tensor]
    description = metadata.ModelMetadataT()
    description.subgraphMetadata = [graph]

    model = schema.ModelT.InitFromObj(schema.Model.GetRootAs(content, 0))
    buffer, entry = schema.BufferT(), schema.MetadataT()
    buffer.data = np.frombuffer(_packed(description, b"M001"), np.uint8)
    entry.name, entry.buffer = "TFLITE_METADATA", len(model.buffers)
    model.buffers.append(buffer)
    model.metadata = [*(model.metadata or []), entry]
    return _packed(model, b"TFL3")


def _packed(table, identifier):
    builder = flatbuffers.Builder(0)
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())
