"""Notebook files, and the programs that run them."""

import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest

EXAMPLES = Path(__file__).parent.parent.parent / "notebooks"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def write_notebook(path, *sources):
    spec = {"name": "bancada", "display_name": "bancada", "language": "plaintext"}
    cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": spec}), path)


def copy_examples(name, folder):
    shutil.copytree(
        EXAMPLES / name, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*")
    )


def run_frozen(folder, *command):
    environment = os.environ | {"BANCADA_FROZEN": "1"}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def convert(folder, name, *options, to="html"):
    """Executes a notebook from its lock, and returns the report's path."""
    done = run_frozen(
        folder, "jupyter", "nbconvert", "--execute", "--to", to, *options, f"{name}.ipynb"
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return folder / f"{name}.{to.replace('markdown', 'md').replace('notebook', 'nbconvert.ipynb')}"
