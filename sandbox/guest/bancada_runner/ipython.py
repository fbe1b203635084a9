"""Points `IPython.display` at this notebook."""

from types import ModuleType
from typing import Any

from bancada_runner import hooks, rich
from bancada_runner.channel import Message


def _publish_display_data(data: Message, metadata: Message | None = None, **_: Any) -> None:
    rich.publish(data, metadata)


def _adapt(module: ModuleType) -> None:
    vars(module).update(
        display=rich.display,
        clear_output=rich.clear_output,
        publish_display_data=_publish_display_data,
    )


def redirect_display() -> None:
    hooks.after_import("IPython.core.display_functions", _adapt)
