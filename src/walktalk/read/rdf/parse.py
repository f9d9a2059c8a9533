"""From any of RDF's syntaxes to quads."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from io import RawIOBase
from pathlib import Path
from typing import IO, Any, cast

from walktalk.errors import WalktalkError
from walktalk.graph.memory import reserve
from walktalk.read.files import decode_noted, read_bytes
from walktalk.read.rdf.documents import MAX_DEPTH, TOO_DEEP, plain_json_ld, plain_xml
from walktalk.read.rdf.statements import PARTS
from walktalk.read.rdf.terms import DCTERMS, RDF, SCHEMA, Literal, Node, Quad, Term, iri_name, literal

log = logging.getLogger(__name__)

_COUNTED = 10_000  # statements that are counted against the memory at a time
LOOKED_AT = 1 << 16  # bytes
BASE = "relative://file/"  # put before relative IRIs for the parser, and taken off again
# TriG includes Turtle and N-Triples. `.rdf` and `.owl` are used for every syntax.
_EXTENSIONS = {"jsonld": "jsonld", "json-ld": "jsonld", "nq": "nq", "nquads": "nq", "rdfxml": "rdf"} | dict.fromkeys(
    ("ttl", "turtle", "trig", "nt", "ntriples", "n3", "rdf", "rdfs", "owl"), "trig"
)
_SAME = (("https://schema.org/", SCHEMA), ("http://purl.org/dc/elements/1.1/", DCTERMS))

_NODE = r"(?:<[^<>\s]*>|_:[\w.-]++)"
_OBJECT = rf'(?:{_NODE}|"(?:[^"\\\n]|\\.)*+"(?:@[\w-]+|\^\^<[^<>\s]*>)?)'
_QUAD = re.compile(rf"^[ \t]*{_NODE}[ \t]*<[^<>\s]*>[ \t]*{_OBJECT}[ \t]*{_NODE}[ \t]*\.[ \t]*(?:#.*)?$", re.MULTILINE)
_TURTLE = re.compile(
    r"(?:\s|#[^\n]*+)*+(?:@?(?i:prefix\s+[\w.-]*:|base)\s*<[^<>\s]*>(?!\t)"
    rf"|(?:(?i:graph\s+)?{_NODE}\s*\{{\s*)?{_NODE}\s*(?:<[^<>\s]*>|a\s)\s*"
    rf'(?:\[|\(\s|"""|(?:{_OBJECT}|[-+.\d]*\d|true|false)\s*(?:{_NODE}\s*)?[.;,}}](?!\d)))'
)
_XML = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|[\w:.-]+\s+[\w:.-]+\s*=)")
_JSON_LD = re.compile(r'"@(?:context|graph)"\s*:|"https?://[^"\s]+"\s*:\s*\[?\s*\{\s*"@(?:id|value|type|language)"')
_RELATIVE = re.compile(r"(?:^|[ \t])<[^:<>\s]*>[ \t]", re.MULTILINE)
_DEEP_TRIPLE = re.compile(rf"\)>>(?:(?:\s|#[^\n]*+)*+\)>>){{{MAX_DEPTH}}}")


def holds_rdf(path: Path) -> bool:
    """Whether a file's extension, or the way that it starts, is that of RDF."""
    if _extension(path) in _EXTENSIONS:
        return True
    try:
        with path.open("rb") as file:
            start = (gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(LOOKED_AT)
    except (OSError, EOFError, zlib.error):
        return False
    # The marks of each syntax are ASCII, which this finds in every encoding that is read.
    return _syntax(start.replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", "ignore")) is not None


def _extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def _syntax(start: str) -> str | None:
    if _XML.match(start):
        return "rdf" if RDF in start and not re.search(r"<(?:html|svg|(?:\w+:)?graphml)\b", start[:1000]) else None
    if start.lstrip().startswith(("{", "[")):
        return "jsonld" if _JSON_LD.search(start) else None
    if _TURTLE.match(start):
        return "nq" if _QUAD.search(start) else "trig"
    return None


def _read_document(path: Path, encoding: str | None) -> str:
    """RDF is UTF-8 by its standards, and a literal may hold a zero byte, which marks other files as not being text."""
    data = read_bytes(path)
    if not encoding and data.find(b"\0") > 3:  # UTF-16 and UTF-32 have one sooner
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    return decode_noted(path, data, encoding)[0]


def read_quads(path: Path, strict: bool, encoding: str | None = None) -> list[Quad]:
    import pyoxigraph as ox

    text = _read_document(path, encoding).replace("\r\n", "\n").replace("\r", "\n")
    named = _EXTENSIONS.get(_extension(path), "trig")
    syntax = "rdf" if _XML.match(text) else "nq" if named == "nq" else _syntax(text[:LOOKED_AT]) or named
    pieces = plain_xml(path, text) if syntax == "rdf" else []
    if syntax == "rdf":
        text = "".join(piece for _, piece in pieces)
    elif syntax == "jsonld":
        text = plain_json_ld(path, text)
    elif deep := _DEEP_TRIPLE.search(text):
        line = text.count("\n", 0, deep.start()) + 1
        raise WalktalkError(f"{path}, line {line}: {TOO_DEEP}")
    # Unless lenient, JSON-LD silently drops undefined keys and odd IRIs, and N-Quads has no relative IRIs.
    lenient = syntax in ("jsonld", "rdf") or (syntax == "nq" and bool(_RELATIVE.search(text)))
    form = ox.RdfFormat.from_extension(syntax)
    assert form is not None
    by_line = syntax == "nq" or (syntax == "trig" and _extension(path) in ("nt", "ntriples"))
    try:
        return _plain(path, ox.parse(text, form, base_iri=BASE, lenient=lenient), strict)
    except SyntaxError as error:
        if not strict and syntax in ("trig", "nq"):
            with suppress(SyntaxError, OSError, MemoryError):
                return _plain(path, _good_lines(path, text, form) if by_line else _lenient(text, form), strict)
        line = (error.lineno or 0) if syntax != "jsonld" else 0
        if pieces:
            feed = _Feed(pieces)
            with suppress(SyntaxError):
                list(ox.parse(cast(IO[bytes], feed), form, base_iri=BASE, lenient=True))
            line = feed.line
        problem = " ".join(re.sub(r"^Parser error [^:]*: ", "", error.msg).replace(BASE, "").split())[:200]
        where = f"{path}, line {line}" if line else path
        name = form.name if syntax != "trig" else "N-Triples" if by_line else "Turtle"
        raise WalktalkError(f"{where}: not valid {name}: {problem}") from error
    except (OSError, MemoryError) as error:  # the parser's buffer holds one term of 16 MB
        raise WalktalkError(f"{path}: a text is too long, or its closing quote is missing ({error})") from error


def _lenient(text: str, form: Any) -> Iterator[Any]:
    """Take IRIs such as `<100%_Wolf>` or `<a b>` as written, but not one that lost its `>` and swallowed the next."""
    import pyoxigraph as ox

    for quad in ox.parse(text, form, base_iri=BASE, lenient=True):
        iris = [term.datatype if type(term) is ox.Literal else term for term in quad]
        if any(type(iri) is ox.NamedNode and ("<" in iri.value or "\n" in iri.value) for iri in iris):
            raise SyntaxError
        yield quad


def _good_lines(path: Path, text: str, form: Any) -> list[Any]:
    """Dumps have a few broken lines, and each line stands alone. Most must be good."""
    parsed: list[Any] = []
    bad = []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            parsed += list(_lenient(line, form))
        except (SyntaxError, OSError, MemoryError):
            bad.append(number)
            if len(bad) > len(parsed) + 1000:
                break
    if len(bad) >= len(parsed):
        raise SyntaxError
    if bad:
        listed, s = ", ".join(map(str, bad[:5])) + ", ..." * (len(bad) > 5), "s" * (len(bad) > 1)
        log.warning("%s: skipped %d broken statement%s (line%s %s)", path, len(bad), s, s, listed)
    return parsed


class _Feed(RawIOBase):
    """Hands a parser one piece at a time, and so knows the line at which it stopped."""

    def __init__(self, pieces: list[tuple[int, str]]) -> None:
        self.pieces, self.line, self.left = iter(pieces), 0, b""

    def read(self, size: int = -1) -> bytes:
        if not self.left:
            self.line, text = next(self.pieces, (self.line, ""))
            self.left = text.encode()
        given, self.left = self.left[:size], self.left[size:]
        return given


def _plain(path: Path, parsed: Iterable[Any], strict: bool) -> list[Quad]:
    """Blank nodes are numbered, because the parser names them at random."""
    import pyoxigraph as ox

    blanks: dict[str, int] = {}
    iri = lru_cache(maxsize=None)(_iri)  # one copy of each string

    def node(term: Any) -> Node:
        named = type(term) is ox.NamedNode and "/.well-known/genid/" not in term.value  # a store's name for a blank
        return iri(term.value) if named else blanks.setdefault(term.value, len(blanks))

    def value(term: Any) -> Term:
        return literal(term.value, term.datatype.value, term.language or "") if type(term) is ox.Literal else node(term)

    quads: list[Quad] = []
    described: list[tuple[Node, tuple[Node, str, Term]]] = []  # RDF-star's reifiers, each with its statement
    empty: list[str] = []
    quoted: list[str] = []
    reifiers: set[Node] = set()
    for count, (subject, predicate, target, graph) in enumerate(parsed, start=1):
        if not count % _COUNTED:
            reserve(_COUNTED, "RDF statements")
        head, relation = node(subject), iri(predicate.value)
        if type(target) is ox.Triple and relation == RDF + "reifies" and type(target.object) is not ox.Triple:
            described.append((head, (node(target.subject), iri(target.predicate.value), value(target.object))))
            continue
        if type(target) is ox.Triple:
            quoted.append(f"one about `{iri_name(iri(target.predicate.value))}`")
            if relation == RDF + "reifies" and isinstance(head, int):
                reifiers.add(head)
            continue
        tail = value(target)
        if isinstance(tail, Literal) and not tail.text:
            empty.append(f"`{iri_name(relation)}` of {f'<{head}>' if isinstance(head, str) else 'a blank node'}")
        else:
            quads.append((head, relation, tail, iri(graph.value) if type(graph) is ox.NamedNode else ""))
    asserted = {quad[:3] for quad in quads} if described else set()
    for head, fact in described:
        if fact in asserted:  # from here on, the same as RDF's older way to describe a statement
            quads += [(head, part, term, "") for part, term in zip(PARTS, fact, strict=True)]
        else:
            quoted.append(f"one about `{iri_name(fact[1])}`")
            reifiers |= {head} if isinstance(head, int) else set()
    for skipped, why in ((empty, "with an empty value"), (quoted, "about another that is not asserted (RDF-star)")):
        found = f"{len(skipped):,} statement{'s' * (len(skipped) > 1)} {why}: {', '.join(skipped[:3])}"
        if skipped and strict:
            raise WalktalkError(f"{path} has {found}")
        if skipped:
            log.warning("%s: skipped %s", path, found)
    return [quad for quad in quads if quad[0] not in reifiers and quad[2] not in reifiers] if reifiers else quads


def _iri(iri: str) -> str:
    """Relative IRIs as written, and one spelling for the vocabularies that have two."""
    for other, usual in _SAME:
        if iri.startswith(other):
            return usual + iri.removeprefix(other)
    return iri.removeprefix(BASE) or "this document"
