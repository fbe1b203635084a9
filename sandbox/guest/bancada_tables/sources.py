"""Opens each kind of table file."""

import contextlib
import difflib
import gzip
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import pandas as pd

from bancada_tables import delimited
from bancada_tables.reading import Reading
from bancada_tables.records import read_json, read_sqlite
from bancada_tables.text import Text, without_accents
from bancada_tables.workbook import read_web_page, read_workbook

TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".jsonl", ".ndjson"),
    *(".parquet", ".feather", ".sqlite", ".sqlite3", ".db"),
}
_SQLITE = b"SQLite format 3"
# JSON is parsed whole, so its first rows cost as much as all of them.
_MAX_JSON_TO_SAMPLE = 100_000_000


def read_source(reading: Reading) -> pd.DataFrame:
    path = reading.path = _find(reading.path)
    with contextlib.ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        name = path.name.lower()
        try:
            if _starts_with(file, b"\x1f\x8b"):
                unpacked: Any = stack.enter_context(gzip.open(file))
                frame = _read_stream(unpacked, name.removesuffix(".gz"), reading)
            elif name.endswith(".zip"):
                archive = stack.enter_context(zipfile.ZipFile(file))
                member = _choose_member(archive, reading)
                frame = _read_stream(
                    stack.enter_context(archive.open(member)), member.lower(), reading
                )
            elif _starts_with(file, _SQLITE):
                frame = read_sqlite(path, reading)
            else:
                frame = _read_stream(file, name, reading)
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
            raise reading.error(f"is damaged or cut short ({error}). Get it again.") from None
    if reading.nrows is not None:
        frame = frame.head(reading.nrows)
    return frame if reading.dtype is None else frame.astype(reading.dtype)


def _starts_with(file: IO[bytes], *magic: bytes) -> bool:
    start = file.read(16)
    file.seek(0)
    return start.startswith(magic)


def _choose_member(archive: zipfile.ZipFile, reading: Reading) -> str:
    """Tables come before a read-me. With one file, `sheet_name` is left to pick within it."""
    members = [m for m in archive.namelist() if m[-1] != "/" and "/." not in "/" + m]
    members.sort(key=lambda member: Path(member.lower()).suffix not in {*TABLE_SUFFIXES, ".json"})
    if len(members) == 1 and reading.sheet_name not in (members[0], 0):
        return members[0]
    member = reading.choose(members, "file")
    reading.sheet_name = None
    return member


def _find(path: Path) -> Path:
    """The file of that name, or the only one that differs from it in case or accents."""
    if path.exists():
        return path

    def folded(name: str) -> str:
        return without_accents(name).casefold()

    names = [entry.name for entry in path.parent.glob("*")]
    same = [name for name in names if folded(name) == folded(path.name)]
    if len(same) == 1:
        return path.with_name(same[0])
    near = same or difflib.get_close_matches(path.name, names, 1)
    hint = f"Did you mean {near[0]}?" if near else "Put it beside the notebook, or use %import."
    raise FileNotFoundError(f"There is no {path} in the workspace. {hint}")


def _read_stream(file: IO[bytes], name: str, reading: Reading) -> pd.DataFrame:
    if _starts_with(file, b"PAR1"):
        return _read_parquet(file, reading)
    if _starts_with(file, b"ARROW1"):
        return pd.read_feather(file)
    if _starts_with(file, _SQLITE):
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.flush()
            return read_sqlite(Path(copy.name), reading)
    # By content, because exports named .xls are often plain text.
    if _starts_with(file, b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return read_workbook(file, reading)
    text = Text(file, reading)
    start = text.start()
    if not start.strip():
        raise reading.error("is empty. Check that it was saved or exported in full.")
    if "\0" in start or start.startswith("%PDF"):
        raise reading.error("is not a table. Save it as CSV, Excel, JSON or Parquet.")
    if name.endswith((".jsonl", ".ndjson")):
        return read_json("".join(text.needed_blocks()), reading, one_a_line=True)
    if name.endswith(".json"):
        if reading.sampling and file.seek(0, os.SEEK_END) > _MAX_JSON_TO_SAMPLE:
            raise reading.error("is too large to sample.")
        return read_json("".join(text.blocks()), reading, one_a_line=False)
    if re.match(r"\s*<(!doctype html|html|table|meta|style|div)\b", start, re.IGNORECASE):
        return read_web_page("".join(text.blocks()), reading)
    return delimited.read(text, reading)


def _read_parquet(file: IO[bytes], reading: Reading) -> pd.DataFrame:
    import pyarrow.parquet

    reading.names_are_fields = True
    source = pyarrow.parquet.ParquetFile(file)
    head = next(source.iter_batches(reading.nrows), None) if reading.nrows else None
    return (source.read() if head is None else head).to_pandas()
