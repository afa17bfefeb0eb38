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


def bundle():
    """Both networks, whole, as the one file that MediaPipe's Tasks API reads."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("pose_detector.tflite", read_network(DETECTOR))
        files.writestr("pose_landmarks_detector.tflite", _with_input_range(read_network(LANDMARKS)))
    return archive.getvalue()


def landmarker(content):
    """Follows one person through one video, with default options."""
    options = vision.PoseLandmarkerOptions(
        BaseOptions(model_asset_buffer=content), running_mode=vision.RunningMode.VIDEO
    )
    return vision.PoseLandmarker.create_from_options(options)


def wrists_px(landmarker, video):
    """Yield each picture's (2, 2) wrists, NaN if nobody is found. Decodes on one thread, as we do."""
    capture = cv2.VideoCapture(str(video), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    while (bgr := capture.read()[1]) is not None:
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        people = landmarker.detect_for_video(image, round(capture.get(cv2.CAP_PROP_POS_MSEC))).pose_landmarks
        fractions = [(mark.x, mark.y) for mark in people[0][15:17]] if people else np.full((2, 2), np.nan)
        yield np.multiply(fractions, bgr.shape[1::-1])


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
