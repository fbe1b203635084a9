"""A decoder-only transformer as an OpenVINO graph.

The attention cache is an input, and each step's keys and values are outputs. So the caller can cut
the cache back, or store it, which OpenVINO's own stateful models allow only by copying all of it.
"""

from dataclasses import dataclass

import numpy as np
import openvino as ov
import openvino.opset15 as op

from .linear import Activations, Matrix, Node, Rows, floats
from .weights import Unsupported, Weights


@dataclass(frozen=True)
class Architecture:
    rotates_neighbours: bool  # otherwise RoPE pairs each of a head's halves with the other
    unrotated_every: int = 0  # such layers use no positions


ARCHITECTURES = {
    "llama": Architecture(rotates_neighbours=True),
    "smollm3": Architecture(rotates_neighbours=True, unrotated_every=4),
    "qwen2": Architecture(rotates_neighbours=False),
    "qwen3": Architecture(rotates_neighbours=False),
}


def _input(name: str, shape: list[int], kind: type = np.float32) -> Node:
    return op.parameter(shape, kind, name=name)


class _Builder:
    def __init__(self, weights: Weights) -> None:
        if weights.architecture not in ARCHITECTURES:
            raise Unsupported(f"its architecture is {weights.architecture}")
        self.weights = weights
        self.architecture = ARCHITECTURES[weights.architecture]
        self.heads = weights.setting("attention.head_count")
        self.groups = weights.setting("attention.head_count_kv", self.heads)
        width = weights.setting("embedding_length")
        self.size = weights.setting("attention.key_length", width // self.heads)
        if (
            weights.setting("rope.dimension_count", self.size) != self.size
            or weights.setting("rope.scaling.type", "none") != "none"
        ):
            raise Unsupported("it encodes positions in another way")

        self.tokens = _input("tokens", [-1], np.int32)
        self.positions = _input("positions", [-1])
        self.mask = _input("mask", [-1, -1])  # each new token, by the cached and the new tokens
        self.wanted = _input("wanted", [-1], np.int32)  # the tokens whose logits are needed
        self.cache: list[Node] = []
        self.additions: list[Node] = []
        base = weights.setting("rope.freq_base", 10_000.0)
        frequencies = np.tile(base ** (-np.arange(0, self.size, 2) / self.size), 2)
        angles = op.multiply(op.reshape(self.positions, [-1, 1, 1], False), floats(frequencies))
        self.cosines = op.cos(angles)
        self.sines = op.multiply(op.sin(angles), floats(np.repeat([-1, 1], self.size // 2)))

    def model(self) -> ov.Model:
        embeddings = Matrix(self.weights, "token_embd.weight")
        x = embeddings.rows(self.tokens)
        blocks = range(self.weights.setting("block_count"))
        for number in blocks:
            x = op.add(x, self.attention(number, self.input_to(f"blk.{number}.attn", x)))
            if number == blocks[-1]:  # the other tokens have given their keys and values
                x = op.gather(x, self.wanted, 0)
            x = op.add(x, self.feed_forward(number, self.input_to(f"blk.{number}.ffn", x)))
        last = self.input_to("output", x)
        is_tied = "output.weight" not in self.weights
        logits = embeddings.times(last) if is_tied else self.linear("output", last)
        if self.weights.unread:
            raise Unsupported(f"it has the tensor {min(self.weights.unread)}")
        inputs = [self.tokens, self.positions, self.mask, self.wanted, *self.cache]
        return ov.Model([logits, *self.additions], inputs)

    def norm(self, name: str, x: Node) -> Node:
        epsilon = floats(self.weights.setting("attention.layer_norm_rms_epsilon"))
        squares = op.reduce_mean(op.multiply(x, x), [-1], True)
        scaled = op.multiply(x, op.power(op.sqrt(op.add(squares, epsilon)), floats(-1)))
        return op.multiply(scaled, floats(self.weights.read(f"{name}.weight")))

    def input_to(self, part: str, x: Node) -> Activations:
        return Activations(self.norm(f"{part}_norm", x))

    def linear(self, name: str, x: Activations, order: Rows | None = None) -> Node:
        product = Matrix(self.weights, f"{name}.weight", order).times(x)
        if f"{name}.bias" not in self.weights:
            return product
        bias = self.weights.read(f"{name}.bias")
        return op.add(product, floats(bias if order is None else bias[order]))

    def feed_forward(self, number: int, x: Activations) -> Node:
        gate, up = (self.linear(f"blk.{number}.ffn_{part}", x) for part in ("gate", "up"))
        return self.linear(f"blk.{number}.ffn_down", Activations(op.multiply(op.swish(gate), up)))

    def rotated_heads(self, number: int, part: str, count: int, inputs: Activations) -> Node:
        """Queries or keys, as [token, head, size]."""
        name = f"blk.{number}.attn_{part}"
        rows = np.arange(count * self.size)
        if self.architecture.rotates_neighbours:
            rows = rows.reshape(count, -1, 2).swapaxes(1, 2).ravel()
        x = op.reshape(self.linear(name, inputs, rows), [-1, count, self.size], False)
        if f"{name}_norm.weight" in self.weights:
            x = self.norm(f"{name}_norm", x)
        every = self.architecture.unrotated_every
        if every and (number + 1) % every == 0:
            return x
        swapped = op.concat(op.split(x, 2, 2).outputs()[::-1], 2)
        return op.add(op.multiply(x, self.cosines), op.multiply(swapped, self.sines))

    def attention(self, number: int, x: Activations) -> Node:
        groups, size = self.groups, self.size
        old_keys = _input(f"keys.{number}", [groups, size, -1])
        old_values = _input(f"values.{number}", [groups, -1, size])
        keys = op.transpose(self.rotated_heads(number, "k", groups, x), [1, 2, 0])
        values = op.reshape(self.linear(f"blk.{number}.attn_v", x), [-1, groups, size], False)
        values = op.transpose(values, [1, 0, 2])
        self.cache += [old_keys, old_values]
        self.additions += [keys, values]

        # The heads that share keys are stacked, so that the cache is read once and never copied.
        queries = op.multiply(self.rotated_heads(number, "q", self.heads, x), floats(size**-0.5))
        queries = op.reshape(op.transpose(queries, [1, 0, 2]), [groups, -1, size], False)
        parts = [op.matmul(queries, each, False, False) for each in (old_keys, keys)]
        scores = op.reshape(op.concat(parts, 2), [self.heads, -1, 0], True)
        shares = op.reshape(op.softmax(op.add(scores, self.mask), 2), [groups, -1, 0], True)
        lengths = op.concat([op.constant([-1]), op.shape_of(self.tokens)], 0)
        old_shares, new_shares = op.variadic_split(shares, 2, lengths).outputs()
        mixed = op.add(
            op.matmul(old_shares, old_values, False, False),
            op.matmul(new_shares, values, False, False),
        )
        mixed = op.transpose(op.reshape(mixed, [self.heads, -1, size], False), [1, 0, 2])
        mixed = op.reshape(mixed, [-1, self.heads * size], False)
        return self.linear(f"blk.{number}.attn_output", Activations(mixed))


def build(weights: Weights) -> ov.Model:
    return _Builder(weights).model()
