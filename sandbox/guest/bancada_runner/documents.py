"""Previews of PDF, Word and Markdown files."""

import base64
import io
from pathlib import Path

from bancada_runner.channel import Message

SUFFIXES = (".pdf", ".docx", ".md")
_PAGE_PIXELS, _MAX_BLOCKS, _MAX_HTML = 600, 30, 2_000_000
_FRAME = "border:1px solid rgba(128,128,128,.4);border-radius:4px;max-width:46em"


def _pdf(path: Path) -> Message:
    import pypdfium2
    from PIL import ImageOps

    document = pypdfium2.PdfDocument(path)
    page = document[0]
    picture = page.render(scale=_PAGE_PIXELS / max(page.get_size())).to_pil().convert("RGB")
    ImageOps.expand(picture, 1, "#bbb").save(png := io.BytesIO(), "png")
    return {
        "image/png": base64.b64encode(png.getvalue()).decode(),
        "text/plain": f"{path.name}, page 1 of {len(document)}",
    }


def _page(html: str) -> Message:
    import lxml.html

    page = lxml.html.fragment_fromstring(html, create_parent="div")
    if len(page) > _MAX_BLOCKS:
        page[_MAX_BLOCKS:] = [lxml.html.fragment_fromstring("<p>…</p>")]
    page.set("style", f"{_FRAME};padding:.8em 1.2em")
    for picture in page.iter("img"):
        picture.set("style", "max-width:100%")
        if len(html) > _MAX_HTML:
            picture.set("src", "")
    return {
        "text/html": lxml.html.tostring(page, encoding="unicode")[:_MAX_HTML],
        "text/plain": "\n".join(block.text_content().strip() for block in page)[:2000],
    }


def preview(path: Path) -> Message:
    """A MIME bundle; an empty one for a file that is not what its name says."""
    try:
        if path.suffix.lower() == ".pdf":
            return _pdf(path)
        if path.suffix.lower() == ".docx":
            import mammoth

            with path.open("rb") as document:
                styles = "p[style-name='Title'] => h1:fresh"
                return _page(mammoth.convert_to_html(document, style_map=styles).value)
        import mistune

        with path.open(errors="replace") as file:
            return _page(str(mistune.html(file.read(100_000))))
    except Exception:
        return {}
