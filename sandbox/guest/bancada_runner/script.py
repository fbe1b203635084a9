"""Turns a notebook's cells into a Python script, or a notebook for ipykernel. None is run."""

import ast
import json
from pathlib import Path

from bancada_runner.channel import Message
from bancada_runner.ipython import as_python
from bancada_runner.python import CUSTOMARY
from bancada_syntax.plain_python import names_bound

_TABLE_HELPERS = {"read_table", "to_number"}
_HELPERS = Path(__file__).parent.parent / "standalone.py"


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.replace("\0", "").splitlines())


def _literal(text: str) -> str:
    """A Python string that reads like the text."""
    readable = "r" + "'" * 3 + f"\n{text}\n" + "'" * 3
    return readable if "'" * 3 not in text and "\r" not in text else repr(text)


def _names(code: str) -> set[str]:
    tree = ast.parse(as_python(code))
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def imports_left_out(code: str) -> str:
    """The lines for the customary imports that a model's code counts on."""
    tree = ast.parse(code)
    wanted = _names(code) - names_bound(tree)
    return "".join(f"import {module} as {n}\n" for n, module in CUSTOMARY.items() if n in wanted)


def _showing_its_result(code: str) -> str:
    """A script shows nothing by itself."""
    body = ast.parse(code).body
    last = body[-1] if body else None
    if isinstance(last, ast.Expr) and last.col_offset == 0 and not code.rstrip().endswith(";"):
        text = ast.get_source_segment(code, last) or ""
        if not text.startswith(("print(", "display(", "plt.", "run_")):
            code = "".join(code.splitlines(keepends=True)[: last.lineno - 1]) + f"display({text})"
    draws = any(word in code for word in ("plt.", ".plot", "sns.", ".hist("))
    return code + "\nplt.show()" if draws and "plt.show()" not in code else code


def _as_code(cell: Message, as_notebook: bool) -> str:
    code = str(cell["code"]).strip("\n")
    if cell["language"] == "sql":
        name, connection = cell["sql"]["into"] or "sql_result", cell["sql"]["connection"]
        return f"{name} = read_sql({_literal(code)}, {connection!r})\ndisplay({name})"
    if cell["language"] != "python":
        return f"run_{'bash' if cell['language'] == 'bash' else 'node'}({_literal(code)})"
    return code if as_notebook else _showing_its_result(as_python(code).strip("\n"))


def _prelude(used: set[str], as_notebook: bool) -> str:
    source = _HELPERS.read_text()
    body = ast.parse(source).body
    helpers = [
        ast.get_source_segment(source, node) or ""
        for node in body
        if isinstance(node, ast.FunctionDef)
        and node.name in used - ({"display", "get_ipython"} if as_notebook else set())
    ]
    imports = [
        ast.unparse(n) for n in body if helpers and isinstance(n, ast.Import | ast.ImportFrom)
    ]
    imports += [f"import {module} as {name}" for name, module in CUSTOMARY.items() if name in used]
    imports += [f"from bancada_tables import {name}" for name in sorted(_TABLE_HELPERS & used)]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *helpers]))


def _notebook(parts: list[tuple[str, str]]) -> str:
    cells: list[Message] = [
        {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": text}
        | ({"execution_count": None, "outputs": []} if kind == "code" else {})
        for number, (kind, text) in enumerate(parts)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False)


def convert(cells: list[Message], as_notebook: bool) -> Message:
    """Each cell has `words`, or `code` and its `language`, or both."""
    parts: list[tuple[str, str]] = []
    used: set[str] = set()
    for cell in cells:
        if cell["words"]:
            parts.append(("markdown", cell["words"]))
        if cell["language"]:
            try:
                parts.append(("code", _as_code(cell, as_notebook)))
                used |= _names(parts[-1][1])
            except SyntaxError as error:
                return {"problem": f"Cell {cell['number']} is not valid Python: {error}."}
    if prelude := _prelude(used, as_notebook):
        parts.insert(0, ("code", prelude))
    script = "".join(
        f"\n{_comment(text)}\n" if kind == "markdown" else f"{text}\n\n" for kind, text in parts
    )
    text = _notebook(parts) if as_notebook else script.strip()
    return {"text": text + "\n", "reads_tables": bool(_TABLE_HELPERS & used)}
