"""The keys and values of tokens that were read. Texts that start alike share that start's cells."""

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
        return self.keys.take(text.cells, 3), self.values.take(text.cells, 2)

    def extend(self, text: Text, tokens: list[int], keys: Floats, values: Floats) -> None:
        self.fit(len(tokens))
        cells = np.setdiff1d(np.arange(self.room), self.used_cells())[: len(tokens)]
        self.keys[..., cells] = keys
        self.values[:, :, cells] = values
        text.tokens += tokens
        text.cells += cells.tolist()

    def fit(self, more: int) -> None:
        """Makes room for that many, and not for many more, since each step reads every cell."""
        used = self.used_cells()
        needed = len(used) + more
        if needed <= self.room <= needed + 3 * _GROWTH:
            return
        kept = used + [0] * ((needed // _GROWTH + 1) * _GROWTH - len(used))
        self.keys, self.values = self.keys.take(kept, 3), self.values.take(kept, 2)
        for text in self.texts:
            text.cells = np.searchsorted(used, text.cells).tolist()
