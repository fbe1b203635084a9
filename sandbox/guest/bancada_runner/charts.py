"""Plotly and Altair charts, each as its specification and as a picture."""

import functools
import json
import os
from pathlib import Path
from types import ModuleType
from typing import Any

from bancada_runner import channel, hooks, rich
from bancada_runner.channel import Message

_PLOTLY, _VEGA_LITE = "application/vnd.plotly.v1+json", "application/vnd.vegalite.v5+json"
_WIDTH, _HEIGHT = 700, 450
_TEMPLATE_PARTS_NOT_NEEDED = ("geo", "map", "mapbox", "scene", "ternary", "shapedefaults")


@functools.cache
def _plotter() -> Any:
    import plotly
    from kaleido.scopes.plotly import PlotlyScope

    script = Path(plotly.__file__).with_name("package_data") / "plotly.min.js"
    return PlotlyScope(plotlyjs=str(script), mathjax=False)


def _plotly_spec(figure: Any) -> Message:
    import plotly.io

    spec: Message = json.loads(plotly.io.to_json(figure))
    return spec


def _plotly_picture(figure: Any, format: str | None = None, **options: Any) -> bytes:
    """Stands in for Plotly's `to_image`, which asks for a Kaleido that needs Chrome."""
    spec = _plotly_spec(figure)
    layout = spec.get("layout", {})
    return bytes(
        _plotter().transform(
            spec,
            format=format or "png",
            width=options.get("width") or layout.get("width", _WIDTH),
            height=options.get("height") or layout.get("height", _HEIGHT),
            scale=options.get("scale") or 1,
        )
    )


def _write_plotly_picture(
    figure: Any, file: Any, format: str | None = None, **options: Any
) -> None:
    if isinstance(file, str | os.PathLike):
        Path(file).write_bytes(_plotly_picture(figure, format or Path(file).suffix[1:], **options))
    else:
        file.write(_plotly_picture(figure, format, **options))


def _with_picture(data: Message, draw: Any) -> Message:
    try:
        return data | {"image/png": draw()}
    except Exception as error:
        channel.notice(f"The chart could not be drawn as a picture: {str(error)[:300]}")
        return data


def _show_plotly(figure: Any, *_: Any, **__: Any) -> None:
    spec = _plotly_spec(figure)
    # A template has defaults for every kind of chart, and the kernel passes only some kinds.
    template = spec.setdefault("layout", {}).get("template", {})
    used = {trace.get("type", "scatter") for trace in spec["data"]}
    template["data"] = {k: v for k, v in template.get("data", {}).items() if k in used}
    for part in _TEMPLATE_PARTS_NOT_NEEDED:
        template.get("layout", {}).pop(part, None)
    data = {_PLOTLY: spec, "text/plain": "<Plotly chart>"}
    rich.publish(_with_picture(data, lambda: _plotly_picture(figure)))


def _adapt_plotly(module: ModuleType) -> None:
    module.BaseFigure.show = module.BaseFigure._ipython_display_ = _show_plotly
    module.BaseFigure.to_image = _plotly_picture
    module.BaseFigure.write_image = _write_plotly_picture


def _render_altair(spec: Message, **_: Any) -> Message:
    import vl_convert

    data = {_VEGA_LITE: spec, "text/plain": "<Altair chart>"}
    return _with_picture(data, lambda: vl_convert.vegalite_to_png(spec, allowed_base_urls=[]))


def _adapt_altair(altair: ModuleType) -> None:
    altair.renderers.register("bancada", _render_altair)
    altair.renderers.enable("bancada")
    altair.data_transformers.enable("default", max_rows=100_000)


def redirect_display() -> None:
    hooks.after_import("plotly.basedatatypes", _adapt_plotly)
    hooks.after_import(
        "plotly.io._renderers", lambda module: vars(module).update(show=_show_plotly)
    )
    hooks.after_import("altair", _adapt_altair)
