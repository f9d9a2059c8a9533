"""Writing a picture to a file, in the format that its suffix names."""

import os
from importlib import import_module
from pathlib import Path
from uuid import uuid4

from walktalk.errors import WalktalkError, needing
from walktalk.explain.drawing import Drawing
from walktalk.explain.layout import Json
from walktalk.explain.standalone import html
from walktalk.explain.svg import svg


def check_out(path: Path) -> None:
    """Refuse a file that could not be written."""
    if path.suffix.lower() not in (".svg", ".png", ".html", ".htm"):
        raise WalktalkError(f"cannot write {path}: a picture's name ends in .svg, .png or .html")
    if path.is_dir():
        raise WalktalkError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise WalktalkError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise WalktalkError(f"cannot write {path}: its folder is read-only")
    if path.suffix.lower() == ".png":
        with needing("plot"):
            import_module("matplotlib")


def write(shown: Json, path: Path) -> None:
    """An older file of that name is replaced whole, or not at all."""
    check_out(path)
    if path.suffix.lower() == ".png":
        from walktalk.explain.png import png

        content = png(Drawing(shown))
    else:
        content = (svg(Drawing(shown)) if path.suffix.lower() == ".svg" else html(shown)).encode()
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path.resolve())
    except OSError as error:
        raise WalktalkError(f"cannot write {path}: {error.strerror}") from error
    finally:
        partial.unlink(missing_ok=True)
