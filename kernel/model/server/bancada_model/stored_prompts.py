"""The attention cache of a prompt's fixed part, kept on disk for other kernels."""

import contextlib
import hashlib
import tempfile
import zipfile
from pathlib import Path

import numpy as np

from .attention_cache import AttentionCache, Text

_MOST_FILES = 3


class StoredPrompts:
    """A file that is missing, damaged or cannot be written costs only time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def load(self, tokens: list[int], text: Text, cache: AttentionCache) -> None:
        try:
            with np.load(self._path(tokens)) as stored:
                keys, values = stored["keys"], stored["values"]
        except (OSError, EOFError, ValueError, zipfile.BadZipFile):
            return
        text.keep(0)
        cache.extend(text, tokens, keys, values)

    def save(self, text: Text, cache: AttentionCache) -> None:
        keys, values = cache.of(text)
        with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            file = Path(scratch) / "new.npz"
            np.savez(file, keys=keys, values=values)
            file.rename(self._path(text.tokens))
            by_age = sorted(self._folder.glob("*.npz"), key=lambda path: path.stat().st_mtime)
            for old in by_age[:-_MOST_FILES]:
                old.unlink()

    def _path(self, tokens: list[int]) -> Path:
        return self._folder / f"prompt-{hashlib.sha256(repr(tokens).encode()).hexdigest()[:32]}.npz"
