"""A text file of any size, as blocks of whole lines."""

import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import IO

import charset_normalizer

from bancada_tables.reading import Reading

_BLOCK = 1 << 20
# With `nrows`, at most this much is looked at for each row asked for.
_BYTES_PER_ROW = 1 << 12
_UNICODE = ["utf_8", "utf_16"]
# One Latin code page only: on tables, charset-normalizer cannot tell them apart.
_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256"]
_CODE_PAGES += ["cp932", "gb18030", "big5", "cp949"]
# Taken off its score for disorder, which a lone accent can tip towards any script.
_HEAD_START = {"utf_8": 100, "utf_16": 50, "cp1252": 0.45}


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def unfenced(text: str) -> str | None:
    """The content of a code block pasted from a chat, on the same lines."""
    found = re.fullmatch(r"\s*```\w*(\r?\n.*\n)```\s*", text, re.DOTALL)
    return found[1] if found else None


class Text:
    def __init__(self, file: IO[bytes], reading: Reading) -> None:
        self._file, self._reading = file, reading
        rows = reading.nrows
        self._most_blocks = None if rows is None else (rows + 500) * _BYTES_PER_ROW // _BLOCK
        self._encoding = reading.encoding or self._find_encoding()

    def _sample(self) -> bytes:
        """The first block that is not plain ASCII."""
        self._file.seek(0)
        for block in itertools.islice(
            iter(lambda: self._file.read(_BLOCK), b""), self._most_blocks
        ):
            if b"\0" in block:
                return block
            if not block.isascii():
                return block + self._file.readline(_BLOCK)
        return b""

    def _find_encoding(self) -> str:
        matches = charset_normalizer.from_bytes(
            self._sample(), cp_isolation=_UNICODE + _CODE_PAGES, threshold=10
        )
        if not matches:
            raise self._reading.error(
                "is not a table in a known encoding. If it is text, pass encoding= to read_table."
            )
        chaos: dict[str, float] = {
            name: match.chaos for match in matches for name in match.could_be_from_charset
        }
        best = min(chaos, key=lambda name: chaos[name] - _HEAD_START.get(name, 0))
        if best != "utf_8":
            hint = "" if best in _UNICODE else " (if letters look wrong, pass encoding=)"
            self._reading.decided(f"encoding {best}{hint}")
        return best

    def blocks(self) -> Iterator[str]:
        """From the start. Only the newest of these iterators may be used."""
        self._file.seek(0)
        stream = io.TextIOWrapper(_Borrowed(self._file), self._encoding, newline="")
        try:
            block = stream.read(_BLOCK).removeprefix("\ufeff")
            while block:
                yield block + stream.readline(64 * _BLOCK)
                block = stream.read(_BLOCK)
        except UnicodeError:
            raise self._reading.error(
                f"is not all in {self._encoding}. Save it again as UTF-8, or pass encoding=."
            ) from None

    def start(self) -> str:
        return next(self.blocks(), "")

    def needed_blocks(self) -> Iterator[str]:
        return itertools.islice(self.blocks(), self._most_blocks)

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from io.StringIO(block, newline="")


class _Borrowed(io.BytesIO):
    """Reads another file, and leaves it open."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int | None = -1) -> bytes:
        return self._file.read(-1 if size is None else size)

    read1 = read
