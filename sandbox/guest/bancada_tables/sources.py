"""Opens each kind of table file."""

import contextlib
import difflib
import gzip
import unicodedata
import zipfile
from pathlib import Path
from typing import IO, Any

import charset_normalizer
import pandas as pd

from bancada_tables import delimited
from bancada_tables.reading import Reading
from bancada_tables.records import read_json, read_sqlite
from bancada_tables.workbook import read_workbook

TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".jsonl", ".ndjson"),
    *(".parquet", ".feather", ".sqlite", ".sqlite3", ".db"),
}
# Of those that fit, the earliest wins: any bytes fit the last.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_MAX_UNPACKED = 4 << 30
# With `nrows`, this much is read for each row asked for.
_BYTES_PER_ROW = 1 << 12


def read_source(reading: Reading) -> pd.DataFrame:
    path = reading.path = _find(reading.path)
    with contextlib.ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        magic = file.read(16)
        file.seek(0)
        name = path.name.lower()
        if magic.startswith(b"SQLite format 3"):
            frame = read_sqlite(reading)
        elif magic.startswith(b"\x1f\x8b"):
            unpacked: Any = stack.enter_context(gzip.open(file))
            frame = _read_stream(unpacked, name.removesuffix(".gz"), reading)
        elif name.endswith(".zip"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            members = [
                m for m in archive.namelist() if not m.startswith("__MACOSX") and m[-1] != "/"
            ]
            member = reading.choose(members, "file")
            reading.sheet_name = None
            frame = _read_stream(stack.enter_context(archive.open(member)), member.lower(), reading)
        else:
            frame = _read_stream(file, name, reading)
    if reading.nrows is not None:
        frame = frame.head(reading.nrows)
    return frame if reading.dtype is None else frame.astype(reading.dtype)


def _find(path: Path) -> Path:
    """The file of that name, or the only one that differs from it in case or Unicode form."""
    if path.exists():
        return path

    def folded(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    names = [entry.name for entry in path.parent.glob("*")]
    same = [name for name in names if folded(name) == folded(path.name)]
    if len(same) == 1:
        return path.with_name(same[0])
    near = same or difflib.get_close_matches(path.name, names, 1)
    hint = f"Did you mean {near[0]}?" if near else "Put it beside the notebook, or use %import."
    raise FileNotFoundError(f"There is no {path} in the workspace. {hint}")


def _read_stream(file: IO[bytes], name: str, reading: Reading) -> pd.DataFrame:
    magic = file.read(8)
    file.seek(0)
    if magic.startswith(b"PAR1"):
        return _read_parquet(file, reading)
    if magic.startswith(b"ARROW1"):
        return pd.read_feather(file)
    # By content, because exports named .xls are often plain text.
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file, reading)
    is_json = name.endswith((".json", ".jsonl", ".ndjson"))
    text = _read_text(file, reading, whole=name.endswith(".json"))
    if not text.strip():
        raise reading.error("is empty. Check that it was saved or exported in full.")
    if "\0" in text or text.startswith("%PDF"):
        raise reading.error("is not a table. Save it as CSV, Excel, JSON or Parquet.")
    return read_json(text, reading) if is_json else delimited.read(text, reading)


def _read_text(file: IO[bytes], reading: Reading, whole: bool) -> str:
    limit = (
        _MAX_UNPACKED if whole or reading.nrows is None else (reading.nrows + 500) * _BYTES_PER_ROW
    )
    data = b"".join(
        block
        for _, block in zip(range(limit >> 20), iter(lambda: file.read(1 << 20), b""), strict=False)
    )
    if file.read(1):
        if limit == _MAX_UNPACKED:
            raise reading.error("holds over 4 GB of text. Query it with duckdb, or pass nrows.")
        data = data[: data.rfind(b"\n") + 1 + data.startswith(b"\xff\xfe")]
    if reading.encoding:
        return data.decode(reading.encoding).removeprefix("\ufeff")
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10)
    match = min(matches, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if match is None:
        raise reading.error(
            "is not text in UTF-8, UTF-16 or Windows-1252. Pass encoding= if it is text."
        )
    if match.encoding != "utf_8":
        reading.decided(f"encoding {match.encoding}")
    return str(match).removeprefix("\ufeff")


def _read_parquet(file: IO[bytes], reading: Reading) -> pd.DataFrame:
    import pyarrow.parquet

    reading.names_are_fields = True
    source = pyarrow.parquet.ParquetFile(file)
    head = next(source.iter_batches(reading.nrows), None) if reading.nrows else None
    return (source.read() if head is None else head).to_pandas()
