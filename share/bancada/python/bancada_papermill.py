"""Tells papermill to write a bancada notebook's parameters in Python.

papermill has no entry point for translators, so this is loaded as an engine: its usual one.
"""

from papermill.engines import NBClientEngine as Engine
from papermill.translators import PythonTranslator, papermill_translators

__all__ = ["Engine"]

papermill_translators.register("bancada", PythonTranslator)
