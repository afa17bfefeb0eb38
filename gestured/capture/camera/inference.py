"""Running a TensorFlow Lite network on one thread, computing only the outputs that are wanted."""

from collections.abc import Sequence

import cv2
import flatbuffers
import numpy as np

from gestured.capture.camera.pictures.picture import Image
from gestured.errors import InputError
from gestured.support.arrays import Singles


def _pruned(content: bytes, outputs: Sequence[int]) -> bytes:
    """The network with only these outputs, and without the operators that feed none of them."""
    from ai_edge_litert.schema_py_generated import ModelT

    model = ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.outputs = [graph.outputs[index] for index in outputs]
    needed, kept = set(graph.outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Network:
    """A network whose one input is an RGB picture, with black at `black` and white at 1.

    It computes only the `outputs`, if any are named.
    """

    def __init__(self, content: bytes, *, black: float, outputs: Sequence[int] | None = None) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError as error:
            raise InputError(
                f"cameras need the package ai-edge-litert, which is not usable here ({error}). "
                "Track on another machine and read its frames with the zmq: source"
            ) from error
        if outputs:
            content = _pruned(content, outputs)
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._black = np.float32(black)
        self._step = np.float32((1 - black) / 255)

    def __call__(self, bgr: Image) -> list[Singles]:
        self._fill(bgr)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]

    def _fill(self, bgr: Image) -> None:
        # The interpreter refuses to run while a view of its memory is alive, so the view ends with this call.
        pixels = self._input()[0]
        np.multiply(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), self._step, out=pixels)
        if self._black:
            pixels += self._black
