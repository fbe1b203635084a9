"""Matrix products in integers, which every CPU does faster than those in floats.

A model's activations have a few huge channels, which would leave the others no precision. So both
sides are first rotated by a Hadamard matrix, which spreads those out and leaves the product as it
is (QuaRot, arXiv 2404.00456).
"""

import math
from typing import Any

import numpy as np
import openvino.opset15 as op
from numpy.typing import NDArray

from . import processor
from .weights import Weights

Node = Any
Rows = NDArray[np.int64]

_ROWS_AT_ONCE = 256  # these stay in the processor's cache
_LARGEST_ROTATION = 128
# Without VNNI, a CPU adds two products in 16 bits, and larger weights could overflow those.
_LARGEST_WEIGHT = 64
_LARGEST_ACTIVATION = 127
# Activations are shifted to be unsigned. For signed ones, the plug-in corrects the weights at each
# load in a slow loop, which takes 20 s for a 3B model on AVX2.
_ZERO_POINT = 128
_LEAST_SCALE = 1e-12


def floats(value: Any) -> Node:
    return op.constant(np.asarray(value, np.float32))


def _rotation(width: int) -> NDArray[np.float32]:
    """For each block of a row of this width. It is its own inverse."""
    matrix: NDArray[Any] = np.ones((1, 1))
    while len(matrix) < math.gcd(width, _LARGEST_ROTATION):
        matrix = np.kron(matrix, [[1, 1], [1, -1]]) / math.sqrt(2)
    return matrix.astype(np.float32)


def _rotated(x: Node, width: int) -> Node:
    rotation = _rotation(width)
    blocks = op.matmul(op.reshape(x, [-1, len(rotation)], False), floats(rotation), False, True)
    return op.reshape(blocks, [-1, width], False)


class Activations:
    """Each token's row has its own scale, so it does not depend on those that are read with it."""

    def __init__(self, x: Node) -> None:
        width = x.get_output_partial_shape(0)[1].get_length()
        x = _rotated(x, width)
        largest = op.maximum(op.reduce_max(op.abs(x), [1], True), floats(_LEAST_SCALE))
        self.scales = op.divide(largest, floats(_LARGEST_ACTIVATION))
        x = op.divide(x, self.scales)
        if processor.PREFERS_CONVOLUTIONS:  # a picture of one row, with a pixel for each token
            x = op.transpose(op.reshape(x, [1, 1, -1, width], False), [0, 3, 1, 2])
        bounds = (-_ZERO_POINT, _LARGEST_ACTIVATION, 0, _LARGEST_ACTIVATION + _ZERO_POINT)
        self.levels = op.fake_quantize(x, *map(floats, bounds), 256)


class Matrix:
    def __init__(self, weights: Weights, name: str, order: Rows | None = None) -> None:
        rows = np.arange(weights.length_of(name)) if order is None else order
        parts = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = weights.read(name, rows[start : start + _ROWS_AT_ONCE])
            rotation = _rotation(part.shape[1])
            part = (part.reshape(-1, len(rotation)) @ rotation).reshape(part.shape)
            scale = np.abs(part).max(axis=1, keepdims=True, initial=_LEAST_SCALE) / _LARGEST_WEIGHT
            parts.append((np.rint(part / scale).astype(np.int8), scale))
        levels, scales = map(np.concatenate, zip(*parts, strict=True))
        self._height, self._width = levels.shape
        self._correction = floats(-_ZERO_POINT * levels.sum(axis=1) * scales[:, 0])
        if processor.PREFERS_CONVOLUTIONS:
            levels, scales = levels[..., None, None], scales[..., None, None]
        self._levels, self._scales = op.constant(levels), op.constant(scales)

    def times(self, x: Activations) -> Node:
        """In the form that the CPU plug-in turns into an integer product."""
        matrix = op.multiply(op.convert(self._levels, "f32"), self._scales)
        if processor.PREFERS_CONVOLUTIONS:
            picture = op.convolution(x.levels, matrix, [1, 1], [0, 0], [0, 0], [1, 1])
            product = op.reshape(op.transpose(picture, [0, 2, 3, 1]), [-1, self._height], False)
        else:
            product = op.matmul(x.levels, matrix, False, True)
        return op.multiply(op.add(product, self._correction), x.scales)

    def rows(self, numbers: Node) -> Node:
        levels, scales = (op.gather(each, numbers, 0) for each in (self._levels, self._scales))
        return _rotated(op.multiply(op.convert(levels, "f32"), scales), self._width)
