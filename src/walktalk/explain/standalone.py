"""An explanation as one HTML file, made of the web page's own scripts and styles."""

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path

from walktalk.explain.layout import Json
from walktalk.explain.lettering import wrapped

STATIC = Path(__file__).parent.parent / "server" / "static"
MODULES = ("dom.js", "graph.js", "view.js")  # each after those that it imports
START = 'new View(document.querySelector("main")).show(JSON.parse(document.querySelector("#shown").textContent));'


def html(shown: Json) -> str:
    style, library = _read("view.css"), _read("vendor/cytoscape.min.js")
    script = re.sub(r"^import .*$", "", "\n".join([*map(_read, MODULES), START]), flags=re.MULTILINE)
    policy = f"default-src 'none'; script-src {_hash(library)} {_hash(script)}; style-src {_hash(style)}"
    data = json.dumps(shown).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(wrapped(shown["question"]["text"], 1, 60, 1)[0])} · walktalk</title>
<style id="__________cytoscape_stylesheet">{style}</style>
<main class="view alone"></main>
<script type="application/json" id="shown">{data}</script>
<script>{library}</script>
<script type="module">{script}</script>
</html>
"""


def _read(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
