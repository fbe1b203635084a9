"""The keys and values of tokens that were read. Texts that start alike share that start's cells."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# The cache grows by this many cells, since each new shape costs the plug-in a compilation.
_GROWTH = 128


@dataclass(eq=False)
class Text:
    tokens: list[int] = field(default_factory=list)
    cells: list[int] = field(default_factory=list)  # one for each token

    def keep(self, count: int) -> None:
        del self.tokens[count:], self.cells[count:]


def _runs_in(cells: list[int]) -> Iterator[tuple[slice, slice]]:
    """Each run of neighbours, and its place in the list. Slices copy much faster than indices."""
    starts = np.flatnonzero(np.diff(cells, prepend=-2) != 1).tolist()
    for start, end in itertools.pairwise([*starts, len(cells)]):
        yield slice(cells[start], cells[end - 1] + 1), slice(start, end)


class AttentionCache:
    def __init__(self, layers: int, groups: int, size: int) -> None:
        self.keys: Floats = np.zeros((layers, groups, size, _GROWTH), np.float32)
        self.values: Floats = np.zeros((layers, groups, _GROWTH, size), np.float32)
        self.texts: list[Text] = []  # a cell that none of these has is free

    @property
    def room(self) -> int:
        return self.values.shape[2]

    def used_cells(self) -> list[int]:
        return sorted({cell for text in self.texts for cell in text.cells})

    def of(self, text: Text) -> tuple[Floats, Floats]:
        return self._copy(text.cells, len(text.cells))

    def extend(self, text: Text, tokens: list[int], keys: Floats, values: Floats) -> None:
        self.fit(len(tokens))
        cells = np.setdiff1d(np.arange(self.room), self.used_cells())[: len(tokens)].tolist()
        for run, place in _runs_in(cells):
            self.keys[..., run], self.values[:, :, run] = keys[..., place], values[:, :, place]
        text.tokens += tokens
        text.cells += cells

    def fit(self, more: int) -> None:
        """Makes room for that many, and not for many more, since each step reads every cell."""
        used = self.used_cells()
        needed = len(used) + more
        if needed <= self.room <= needed + 3 * _GROWTH:
            return
        self.keys, self.values = self._copy(used, (needed // _GROWTH + 1) * _GROWTH)
        for text in self.texts:
            text.cells = np.searchsorted(used, text.cells).tolist()

    def _copy(self, cells: list[int], room: int) -> tuple[Floats, Floats]:
        layers, groups, size, _ = self.keys.shape
        keys = np.zeros((layers, groups, size, room), np.float32)
        values = np.zeros((layers, groups, room, size), np.float32)
        for run, place in _runs_in(cells):
            keys[..., place], values[:, :, place] = self.keys[..., run], self.values[:, :, run]
        return keys, values
