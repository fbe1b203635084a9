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
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]
_NEAR = 0.1  # in charset-normalizer's scores
# What another Latin code page looks like when it is read as Windows-1252.
_GARBLED = re.compile(r"[^\W\d][£¥¦§©¬¯³¶¹¼¾¿†‡‹›‰ƒˆ˜‚„…•™][^\W\d]|[a-z][ŽŒŸÃÂ][a-z]")


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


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
            block += self._file.readline(_BLOCK)
            if not block.isascii():
                return b"\n".join([line for line in block.splitlines() if not line.isascii()][:500])
        return b""

    def _find_encoding(self) -> str:
        sample = self._sample()
        # On tables, charset-normalizer cannot tell Latin code pages apart, so it is not asked to.
        words = [w for w in re.findall(rb"[A-Za-z\x80-\xff]{3,}", sample) if not w.isascii()]
        letters = b"".join(words)
        is_latin = len(letters.decode("ascii", "ignore")) >= 0.35 * len(letters)
        choices = _UNICODE + (["cp1252"] if is_latin else _OTHER_SCRIPTS)
        matches = list(charset_normalizer.from_bytes(sample, cp_isolation=choices, threshold=10))
        if not matches:
            raise self._reading.error(
                "is not a table in a known encoding. If it is text, pass encoding= to read_table."
            )
        best = next((m for name in _UNICODE for m in matches if m.encoding == name), matches[0])
        if best.encoding != "utf_8":
            self._reading.decided(f"encoding {best.encoding}")
        rivals = [
            each.encoding
            for each in matches[1:]
            if each.chaos < best.chaos + _NEAR and each.coherence > best.coherence - _NEAR
        ]
        if best.encoding == "cp1252":
            rivals = ["cp1250", "mac_roman", "cp850"] if _GARBLED.search(str(best)) else []
        if rivals and best.encoding not in _UNICODE:
            self._reading.doubts.append(
                f"If letters look wrong, pass encoding= with one of {', '.join(rivals)}"
            )
        return str(best.encoding)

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
