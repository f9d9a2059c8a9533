"""What programs add to a node or an edge for their own use, and nobody asks about."""

import re
from typing import Any

_POSITION = {"x", "y", "vx", "vy", "fx", "fy", "pos", "position", "index", "viz"}
_GEPHI_STYLE = {"r", "g", "b", "size", "z"}
_CYTOSCAPE = {"SUID", "selected", "shared_name", "shared name", "shared_interaction", "shared interaction"}
_LIGHTRAG = {"entity_id", "source_id", "file_path", "created_at", "truncate", "order", "clusters"}
_LIGHTRAG_SEPARATOR = "<SEP>"


def without_bookkeeping(properties: dict[Any, Any], is_node: bool) -> dict[Any, Any]:
    """One node's or edge's properties. Each program is told by the keys that it always writes."""
    dropped = set(_POSITION) if is_node else {"index", "viz"}
    if properties.keys() >= {"r", "g", "b"} and ("size" in properties or not is_node):
        dropped |= _GEPHI_STYLE
    if "SUID" in properties:  # Cytoscape names an edge after its ends: "MDM2 (inhibits) TP53"
        dropped |= _CYTOSCAPE | ({"name"} if not is_node and "interaction" in properties else set())
    if properties.keys() >= {"source_id", "description"} and _is_lightrag(properties, is_node):
        properties = _from_lightrag(properties)
    return {key: value for key, value in properties.items() if key not in dropped}


def _is_lightrag(properties: dict[Any, Any], is_node: bool) -> bool:
    from_chunks = str(properties["source_id"]).startswith("chunk-") or "file_path" in properties
    return from_chunks and ("entity_type" if is_node else "weight") in properties


def _from_lightrag(properties: dict[Any, Any]) -> dict[Any, Any]:
    """The documents become the source, the descriptions one text, and an edge's first keyword its relation."""

    def parts(key: str) -> list[str]:
        texts = (unquoted(text) for text in str(properties.get(key) or "").split(_LIGHTRAG_SEPARATOR))
        return list(dict.fromkeys(filter(None, texts)))

    found = {key: value for key, value in properties.items() if key not in _LIGHTRAG}
    found["description"] = " ".join(parts("description"))
    found["source"] = [name for name in parts("file_path") if name != "unknown_source"]
    if "entity_type" in found:
        found["entity_type"] = next((name for name in parts("entity_type") if name != "UNKNOWN"), None)
    if "entity_id" in properties:
        found.setdefault("name", unquoted(str(properties["entity_id"])))
    if keywords := [word.strip() for text in parts("keywords") for word in re.split("[,，]", text) if word.strip()]:
        found["keywords"] = keywords
        found.setdefault("relation", keywords[0])
    return found


def unquoted(text: str) -> str:
    """LightRAG's early versions keep the quotes that the LLM wrote around each name."""
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text
