"""Turning the convolutions of the hand network into eight-bit arithmetic, which is nearly twice as fast.

It needs no sample pictures: ReLU6 bounds most tensors, and the others stay small. The pose network's do not.
"""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

_OPERATOR, _TYPE = schema.BuiltinOperator, schema.TensorType
#: For each kind of convolution, the axis of its weights that counts the output's channels.
_CHANNEL_AXES = {_OPERATOR.CONV_2D: 0, _OPERATOR.DEPTHWISE_CONV_2D: 3}
_RELU6, _LINEAR = (0, 6), (-16, 16)


def quantise(model: Any, layers: range) -> None:
    """Change those layers of a `ModelT` whose weights are half floats. Inputs and outputs stay floats."""
    graph = model.subgraphs[0]
    unpacking = [operator for operator in graph.operators if _kind(model, operator) == _OPERATOR.DEQUANTIZE]
    rewriter = _Rewriter(model, unpacking)
    for layer, operator in enumerate(each for each in graph.operators if each not in unpacking):
        rewriter.append(operator, in_bytes=layer in layers)
    graph.operators = rewriter.operators


class _Rewriter:
    """Tensors are named by their index in the graph."""

    def __init__(self, model: Any, unpacking: list[Any]) -> None:
        self.operators = list(unpacking)
        self._model, self._tensors = model, model.subgraphs[0].tensors
        self._halves = {operator.outputs[0]: operator.inputs[0] for operator in unpacking}
        #: The eight-bit twin of each float tensor that has one, and those of which only the twin is computed.
        self._twins: dict[int, int] = {}
        self._replaced: set[int] = set()

    def append(self, operator: Any, *, in_bytes: bool) -> None:
        if in_bytes:
            self._narrow(operator)
        else:
            for tensor in sorted(self._replaced.intersection(operator.inputs)):
                self._convert(_OPERATOR.DEQUANTIZE, self._twins[tensor], tensor)
                self._replaced.remove(tensor)
        self.operators.append(operator)

    def _narrow(self, operator: Any) -> None:
        kind, (first, *others), (output,) = _kind(self._model, operator), operator.inputs, operator.outputs
        if first not in self._twins:
            self._convert(_OPERATOR.QUANTIZE, first, self._add_twin(first, _LINEAR))
        if kind in _CHANNEL_AXES:
            input_step = self._tensors[self._twins[first]].quantization.scale[0]
            others = self._constants(others[0], others[1], input_step, _CHANNEL_AXES[kind])
        operator.inputs = [self._twins.get(tensor, tensor) for tensor in (first, *others)]
        activation = getattr(operator.builtinOptions, "fusedActivationFunction", None)
        is_bounded = activation == schema.ActivationFunctionType.RELU6
        operator.outputs = [self._add_twin(output, _RELU6 if is_bounded else _LINEAR)]
        self._replaced.add(output)

    def _constants(self, weights: int, biases: int, input_step: float, axis: int) -> list[int]:
        """Each channel has a scale of its own."""
        values, offsets = self._values(weights), self._values(biases)
        across = tuple(other for other in range(values.ndim) if other != axis)
        steps = np.abs(values).max(axis=across, keepdims=True).clip(1e-4) / 127
        bias_steps = input_step * steps.ravel()
        return [
            self._add_constant(np.round(values / steps).astype(np.int8), _TYPE.INT8, steps.ravel(), axis),
            self._add_constant(np.round(offsets / bias_steps).astype("<i4"), _TYPE.INT32, bias_steps, 0),
        ]

    def _values(self, tensor: int) -> Any:
        half = self._tensors[self._halves[tensor]]
        return self._model.buffers[half.buffer].data.view("<f2").astype(np.float32).reshape(half.shape)

    def _add_constant(self, values: Any, kind: int, steps: Any, axis: int) -> int:
        self._model.buffers.append(schema.BufferT(data=values.ravel().view(np.uint8)))
        scales = schema.QuantizationParametersT(
            scale=steps, zeroPoint=[0] * len(steps), quantizedDimension=axis
        )
        buffer = len(self._model.buffers) - 1
        self._tensors.append(
            schema.TensorT(shape=list(values.shape), type=kind, buffer=buffer, quantization=scales)
        )
        return len(self._tensors) - 1

    def _add_twin(self, tensor: int, span: tuple[int, int]) -> int:
        step = (span[1] - span[0]) / 255
        scale = schema.QuantizationParametersT(scale=[step], zeroPoint=[round(-128 - span[0] / step)])
        self._twins[tensor] = len(self._tensors)
        self._tensors.append(
            schema.TensorT(shape=self._tensors[tensor].shape, type=_TYPE.INT8, quantization=scale)
        )
        return self._twins[tensor]

    def _convert(self, kind: int, source: int, target: int) -> None:
        codes = self._model.operatorCodes
        codes.append(schema.OperatorCodeT(deprecatedBuiltinCode=kind, builtinCode=kind, version=2))
        self.operators.append(schema.OperatorT(opcodeIndex=len(codes) - 1, inputs=[source], outputs=[target]))


def _kind(model: Any, operator: Any) -> int:
    code = model.operatorCodes[operator.opcodeIndex]
    return int(max(code.builtinCode, code.deprecatedBuiltinCode))
