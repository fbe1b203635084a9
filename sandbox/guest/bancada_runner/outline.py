"""What the kernel learns of files that are not tables. Only `source` holds content."""

import ast
import json
import re
from pathlib import Path

from bancada_runner.channel import Message

_MAX_SOURCE = 20_000


def _python(nodes: list[ast.stmt], prefix: str = "") -> list[str]:
    names = []
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            arguments = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
            names.append(f"{prefix}{node.name}({', '.join(each.arg for each in arguments)})")
        elif isinstance(node, ast.ClassDef):
            names += [f"class {node.name}", *_python(node.body, f"{node.name}.")]
    return names


def _kind(path: Path, text: str) -> tuple[str, list[str]]:
    if path.suffix == ".py":
        return "Python, defining", _python(ast.parse(text).body)
    if path.name == "package.json":
        return "npm manifest, with the scripts", list(json.loads(text).get("scripts", {}))
    if path.name.lower() == "makefile":
        return "Makefile, with the targets", re.findall(r"^(\w[\w./-]*) *:(?!=)", text, re.M)
    names = re.findall(r"^(?:export )?(?:async )?(?:function|class|const) +(\w+)", text, re.M)
    system = "ES" if re.search(r"^(import|export) ", text, re.M) else "CommonJS"
    return f"JavaScript ({system} module), defining", names


def outline(path: str) -> Message:
    try:
        with open(path, errors="replace") as file:
            text = file.read(1_000_000)
        kind, names = _kind(Path(path), text)
    except Exception:
        return {}
    return {"kind": f"{kind} {', '.join(names) or 'nothing'}", "source": text[:_MAX_SOURCE]}


def measure_pdf(path: str) -> Message:
    """Its pages and its text's size, which bound what a model could charge for it."""
    import pypdf

    try:
        pages = pypdf.PdfReader(path).pages
        return {
            "pages": len(pages),
            "bytes": sum(len(page.extract_text().encode()) for page in pages),
        }
    except Exception:
        return {}
