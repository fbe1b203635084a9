"""The matplotlib backend: Agg, with `plt.show()` sending figures to the notebook."""

import io
import os
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

_PREVIEWED = (".png", ".jpg", ".jpeg", ".svg")


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        """Open figures are shown when the cell ends."""

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        flush()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
    shown = False

    def print_figure(self, filename: Any, *args: Any, **kwargs: Any) -> Any:
        # The kernel shows the picture that a cell saves, so it is not shown twice.
        if isinstance(filename, str | os.PathLike):
            path = os.path.abspath(filename).lower()
            self.shown |= path.startswith("/workspace/") and path.endswith(_PREVIEWED)
        return super().print_figure(filename, *args, **kwargs)


def to_png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", bbox_inches="tight")
    figure.canvas.shown = True  # type: ignore[attr-defined]
    return picture.getvalue()


def flush() -> None:
    """Shows the open figures that have not been shown, and closes them all."""
    from bancada_runner.rich import display

    managers = sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num)
    Gcf.destroy_all()
    for manager in managers:
        figure = manager.canvas.figure
        if not getattr(manager.canvas, "shown", False) and (figure.axes or figure.images):
            display(figure)


def any_open() -> bool:
    return Gcf.get_num_fig_managers() > 0
