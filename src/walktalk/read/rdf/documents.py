"""RDF/XML and JSON-LD, rewritten to stand alone: nothing left to fetch or expand, and nothing nested too deeply."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn
from xml.parsers import expat

from walktalk.errors import WalktalkError
from walktalk.read.rdf.terms import SCHEMA

MAX_DEPTH = 100
MAX_ENTITY = 10_000  # characters that an XML entity may stand for
MAX_GROWTH = 10  # times that entities may multiply a file's length, beyond a million characters
MAX_CHAIN = 20  # JSON-LD terms, each defined through the next
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

_REFERENCE = re.compile(r"&([^#&;\s]+);")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"})
_SCHEMA_ORG = re.compile(r"https?://(?:www\.)?schema\.org(?:/|/docs/jsonldcontext\.json(?:ld)?)?")
_SCHEMA_CONTEXT = {"@vocab": SCHEMA, "schema": SCHEMA, "id": "@id", "type": "@type"}


def plain_xml(path: Path, text: str) -> list[tuple[int, str]]:
    """The document's tags and texts, each with its line, with entities expanded and no DTD.

    pyoxigraph alone would expand entities without limit, accept a file that was cut short, and name no line.
    """
    parser = expat.ParserCreate()
    pieces: list[tuple[int, str]] = []
    sizes = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)
    depth = 0

    def refuse(why: str) -> NoReturn:
        raise WalktalkError(f"{path}, line {parser.CurrentLineNumber}: {why}")

    def doctype(name: str, system: str | None, *_: object) -> None:
        if system is not None:
            refuse("an external DTD is never read. Copy its entities into the DOCTYPE, or remove the DOCTYPE.")

    def entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            refuse(f"{name!r} is an external or parameter entity, which is never read. Write its text in the file.")
        if later := set(_REFERENCE.findall(value)) - sizes.keys():
            refuse(f"the entity {name!r} uses {min(later)!r}, which must be declared before it")
        sizes[name] = len(value) + sum(sizes[inner] for inner in _REFERENCE.findall(value))
        if sizes[name] > MAX_ENTITY:
            refuse(f"the entity {name!r} expands to more than {MAX_ENTITY:,} characters")

    def attribute(element: str, name: str, kind: object, default: str | None, required: object) -> None:
        if default is not None:
            refuse(f"defaults in a DTD are not read. Write {name} on each <{element}>.")

    def declared() -> None:
        if sum(sizes.get(found[1], 0) for found in _REFERENCE.finditer(text)) > MAX_GROWTH * len(text) + 1_000_000:
            refuse(f"the entities expand to more than {MAX_GROWTH} times the file's length")

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_DEPTH:
            refuse(TOO_DEEP)
        if depth == 1 and name == "Ontology" and "ontologyIRI" in attributes:
            refuse("this is OWL/XML, which is not RDF. Save the ontology as RDF/XML or Turtle.")
        written = "".join(f' {key}="{value.translate(_ESCAPES)}"' for key, value in attributes.items())
        pieces.append((parser.CurrentLineNumber, f"<{name}{written}>"))

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        pieces.append((parser.CurrentLineNumber, f"</{name}>"))

    parser.StartDoctypeDeclHandler, parser.EndDoctypeDeclHandler = doctype, declared
    parser.EntityDeclHandler, parser.AttlistDeclHandler = entity, attribute
    parser.SkippedEntityHandler = lambda name, _: refuse(f"the entity {name!r} is not declared")
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: pieces.append((parser.CurrentLineNumber, data.translate(_ESCAPES)))
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise WalktalkError(f"{path}, line {error.lineno}: not valid XML: {expat.ErrorString(error.code)}") from error
    return pieces


def plain_json_ld(path: Path, text: str) -> str:
    """One list of the file's documents, of which there may be one a line, with every context inline."""

    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise WalktalkError(f"{path}: an object has the key {key!r} twice. Give it once, with a list of values.")
        return found

    # JSON-LD would write a long row of digits with an exponent.
    decoder = json.JSONDecoder(
        object_pairs_hook=unrepeated, parse_int=lambda n: int(n) if len(n) < 19 else n, strict=False
    )
    filled = re.compile(r"\S")
    documents, at = [], 0
    try:
        while start := filled.search(text, at):
            document, at = decoder.raw_decode(text, start.start())
            documents += document if isinstance(document, list) else [document]
        plain = json.dumps([_inlined(path, document, 1) for document in documents], allow_nan=False, ensure_ascii=False)
        return plain.encode(errors="replace").decode()  # an escape can hold a lone surrogate
    except json.JSONDecodeError as error:
        raise WalktalkError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except ValueError as error:
        raise WalktalkError(f"{path}: a number is infinite or NaN. Put it in quotes.") from error
    except RecursionError as error:
        raise WalktalkError(f"{path}: {TOO_DEEP}") from error


def _inlined(path: Path, value: Any, depth: int) -> Any:
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_DEPTH:
        raise WalktalkError(f"{path}: {TOO_DEEP}")
    if isinstance(value, list):
        return [_inlined(path, item, depth + 1) for item in value]
    value = {key: _inlined(path, item, depth + 1) for key, item in value.items()}
    if "@context" in value:
        contexts = value["@context"] if isinstance(value["@context"], list) else [value["@context"]]
        value["@context"] = [_context(path, context) for context in contexts]
    return value


def _context(path: Path, context: Any) -> Any:
    if isinstance(context, str):
        if _SCHEMA_ORG.fullmatch(context):
            return _SCHEMA_CONTEXT
        raise WalktalkError(
            f"{path}: the context {context} is in another file, and none is ever fetched. Download it, and put the "
            'value of its "@context" in place of that address.'
        )
    if not isinstance(context, dict):
        return context
    if isinstance(context.get("@import"), str):
        context = _context(path, context.pop("@import")) | context
    # pyoxigraph follows a chain of definitions by recursion, and a long one would overflow the stack.
    needs = {term: _mentioned(term, definition) - {term} for term, definition in context.items()}
    for _ in range(MAX_CHAIN):
        needs = {term: others for term, others in needs.items() if any(other in needs for other in others)}
    if needs:
        raise WalktalkError(f"{path}: the term {min(needs)!r} is defined through itself or over {MAX_CHAIN} others")
    return context


def _mentioned(term: str, definition: Any) -> set[str]:
    """The terms, and the prefixes, that a definition may rest on."""
    texts = [term, *(definition.values() if isinstance(definition, dict) else [definition])]
    return {part for text in texts if isinstance(text, str) for part in (text, text.partition(":")[0])}
