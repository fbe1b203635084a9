"""The compiled graph, which reads more tokens of several texts in one pass over its weights."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openvino as ov

from .attention_cache import AttentionCache, Floats, Text

_HIDDEN = -1e30


class Addition(NamedTuple):
    text: Text  # one of the cache's
    tokens: list[int]
    wanted: int = 1  # logits are given after this many of the last tokens


class Network:
    def __init__(self, folder: Path, threads: int) -> None:
        options = {
            "INFERENCE_PRECISION_HINT": "f32",  # for all but the integer products
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,  # other kernels' models would choose the same cores
        }
        # Keeps the optimised graph, without weights. OpenVINO must be able to replace a bad copy.
        if os.access(folder, os.W_OK):
            options |= {"CACHE_DIR": str(folder), "CACHE_MODE": "OPTIMIZE_SIZE"}
        compiled = ov.Core().compile_model(folder / "graph.xml", "CPU", options)
        self._request = compiled.create_infer_request()
        groups, size = (each.get_length() for each in compiled.input("keys.0").partial_shape[:2])
        self.cache = AttentionCache(len(compiled.outputs) // 2, groups, size)

    def read(self, additions: list[Addition]) -> list[Floats]:
        """Adds the tokens to their texts. The logits are valid until the next call."""
        cache, ends = self.cache, np.cumsum([len(each.tokens) for each in additions])
        spans = [range(end - len(e.tokens), end) for e, end in zip(additions, ends, strict=True)]
        cache.fit(ends[-1])
        mask = np.full((ends[-1], cache.room + ends[-1]), _HIDDEN, np.float32)
        positions: list[int] = []
        wanted: list[int] = []
        for (text, tokens, count), span in zip(additions, spans, strict=True):
            mask[span.start : span.stop, text.cells] = 0
            for row in span:
                mask[row, cache.room + span.start : cache.room + row + 1] = 0
            positions += range(len(text.tokens), len(text.tokens) + len(tokens))
            wanted += span[-count:]
        inputs = [
            np.array([token for each in additions for token in each.tokens], np.int32),
            np.array(positions, np.float32),
            mask,
            np.array(wanted, np.int32),
            *(part for layer in zip(cache.keys, cache.values, strict=True) for part in layer),
        ]
        outputs = self._request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()
        keys, values = np.stack(outputs[1::2]), np.stack(outputs[2::2])
        for (text, tokens, _), span in zip(additions, spans, strict=True):
            cache.extend(text, tokens, keys.take(span, 3), values.take(span, 2))
        return np.split(outputs[0], np.cumsum([each.wanted for each in additions])[:-1])
