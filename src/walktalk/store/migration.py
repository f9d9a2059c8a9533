"""What a model folder of an earlier format needs to open as one of today's. The folder itself is never changed."""

from pathlib import Path

from walktalk.graph import Graph
from walktalk.settings import Recipe
from walktalk.store.folder import Manifest

# Format 1 did not state these settings, and its `attnio` behaved as if they had these values.
_ATTNIO_OF_FORMAT_1 = {
    "without": ["story"],
    "name_dim": 0,
    "edge_gain": 4.0,
    "text_dropout": 0.25,
    "weight_decay": 0.05,
}


def migrated_manifest(manifest: Manifest) -> Manifest:
    """The manifest with its settings as today's format would state them."""
    settings = manifest.settings
    if manifest.format_version == 1 and settings.get("walker") == "attnio":
        settings = settings | {"walk": _ATTNIO_OF_FORMAT_1 | settings.get("walk", {})}
    if manifest.format_version <= 2 and settings.get("talker") in ("plain", "llm"):
        # These learn nothing, and yet had a training recipe.
        talk = {name: value for name, value in settings.get("talk", {}).items() if name not in Recipe.model_fields}
        settings = settings | {"talk": talk}
    return manifest.model_copy(update={"settings": settings})


def migrated_graph(folder: Path, format_version: int) -> Graph:
    """The graph that a model folder of that format stored in `folder`.

    Formats 1 and 2 stored only texts and edges, and today's format only adds files to those. So such a graph keeps
    its numbering and its version, and `Graph.schema` works out its types and typed values from those texts.
    """
    return Graph.load(folder)
