"""An object's text, which is all that a PDF report or a terminal shows of it."""

import contextlib
import json
import pprint
import re

from bancada_runner.channel import Message

MAX_TEXT = 200_000
_BLOCKS = "//p|//div|//br|//li|//tr|//pre|//caption|//h1|//h2|//h3|//h4|//h5|//h6"


def _words_in(html: str) -> str:
    import lxml.etree
    import lxml.html

    page = lxml.html.fromstring(f"<body>{' '.join(html.split())}</body>")
    lxml.etree.strip_elements(page, "script", "style", with_tail=False)
    for cell in page.xpath("//td[following-sibling::*]|//th[following-sibling::*]"):
        cell.tail = " | "
    for block in page.xpath(_BLOCKS):
        block.tail = "\n" + (block.tail or "")
    return "\n".join(filter(None, map(str.strip, page.text_content().splitlines())))


def _text_in(value: object, data: Message) -> str:
    if "text/markdown" in data:
        return str(data["text/markdown"])
    if "text/html" in data:
        return _words_in(str(data["text/html"]))
    if "application/json" in data:
        return json.dumps(data["application/json"], indent=1, default=str, ensure_ascii=False)
    return str(value._repr_latex_() or "") if hasattr(value, "_repr_latex_") else ""


def text_of(value: object, data: Message) -> str:
    """`data` has its other forms, which stand in for a repr that names only its class."""
    text = repr(value)
    if type(value) in (dict, list, tuple, set) and 100 < len(text) < MAX_TEXT:
        return pprint.pformat(value, width=100, compact=True, sort_dicts=False)
    if re.fullmatch(r"<\S+ object( at \w+)?>", text):
        with contextlib.suppress(Exception):  # a stand-in is not worth failing a cell for
            text = _text_in(value, data) or text
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "…"
