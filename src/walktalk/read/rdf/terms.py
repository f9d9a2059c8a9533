"""RDF's terms as plain values, and readable text for them."""

import html
import re
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote

from walktalk.graph.strings import tidy

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SCHEMA = "http://schema.org/"
FOAF = "http://xmlns.com/foaf/0.1/"
DCTERMS = "http://purl.org/dc/terms/"
WIKIBASE = "http://wikiba.se/ontology#"
TYPE = RDF + "type"


class Literal(NamedTuple):
    text: str
    language: str = ""
    typed: bool = False  # as something other than a string
    kind: str = ""  # what its datatype declares, as `Value` takes it; empty if the text does not fit the datatype
    exact: str = ""  # a duration's seconds


Node = str | int  # an IRI, or a blank node's number in order of appearance
Term = Node | Literal
Quad = tuple[Node, str, Term, str]  # subject, predicate, object, and the graph's IRI or nothing

_STRINGS = {"string", "langString", "dirLangString", "PlainLiteral", "normalizedString", "token", "Name", "Text"}
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)[eE][-+]?[01]?\d")
_DAY = re.compile(r"(-?\d{4,}(?:-\d\d){0,2}?)(?:T00:00:00(?:\.0+)?)?(?:Z|[-+]\d\d:\d\d)?")
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?")
_UNITS = ("year", "month", "day", "hour", "minute", "second")
_SECONDS = (86_400, 3_600, 60, 1)  # in a day and the units below it; years and months have no fixed length
_NUMERIC = re.compile(r"decimal|double|float|(?:unsigned)?(?:long|int|short|byte)|.*integer|number", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d[\d:.+Z-]*)?")


def literal(text: str, datatype: str, language: str = "") -> Literal:
    """A text that does not fit its datatype stays as written.

    >>> [literal(*pair).text for pair in [("1.5E3", "double"), ("+2001-07-20T00:00:00Z", "dateTime"), ("1", "boolean")]]
    ['1500', '2001-07-20', 'true']
    """
    kind, text = datatype.rpartition("#")[2].rpartition("/")[2].rpartition(":")[2], tidy(text)
    if kind in _STRINGS:
        return Literal(text, language.lower())
    if kind in ("HTML", "XMLLiteral"):
        return Literal(" ".join(tidy(html.unescape(re.sub(r"<[^<>]*>", " ", text))).split()))
    if kind == "boolean":
        text = {"1": "true", "0": "false"}.get(text, text)
    elif _NUMBER.fullmatch(text) and kind not in ("hexBinary", "base64Binary"):
        text = re.sub(r"(\.\d*[1-9])0+$|\.0+$", r"\1", format(Decimal(text), "f"))
    elif kind in ("decimal", "integer", "double", "float"):
        text = text.removeprefix("+")
    elif kind.lower().startswith(("date", "gyear")):
        day = _DAY.fullmatch(text.removeprefix("+"))
        text = day[1] if day else re.sub(r"(?<=\d)T(?=\d)", " ", text)
    elif kind.lower().endswith("duration") and (span := _DURATION.fullmatch(text)):
        counts = [(count, unit) for count, unit in zip(span.groups(), _UNITS, strict=True) if count and float(count)]
        text = " ".join(f"{count} {unit}{'s' * (count != '1')}" for count, unit in counts) or text
        if counts and not any(unit in ("year", "month") for _, unit in counts):
            seconds = sum(float(count or 0) * size for count, size in zip(span.groups()[2:], _SECONDS, strict=True))
            return Literal(text, typed=True, kind="duration", exact=f"{seconds:f}".rstrip("0").rstrip("."))
    return Literal(text, typed=True, kind=_declared_kind(text, kind))


def _declared_kind(text: str, datatype: str) -> str:
    if datatype.lower() == "boolean" and text in ("true", "false"):
        return "truth"
    if _NUMERIC.fullmatch(datatype) and _PLAIN_NUMBER.fullmatch(text):
        return "number"
    return "date" if datatype.lower().startswith("date") and _MOMENT.fullmatch(text) else ""


def iri_name(iri: str) -> str:
    """The last part of an IRI that says anything.

    >>> [iri_name(iri) for iri in ("http://x.org/r/Caf%C3%A9_(U.S.)/", "http://x.org/ada#me", "urn:isbn:0451")]
    ['Café (U.S.)', 'ada', '0451']
    """
    scheme, _, rest = iri.partition(":")
    if scheme.lower() in ("mailto", "tel", "geo"):
        return tidy(unquote(rest)) or iri
    address, _, fragment = iri.partition("#")
    if fragment.strip("/") and fragment not in ("me", "this", "i", "it", "id"):
        last = fragment.strip("/")
    elif found := re.match(r"https?://[^/]*(?:dbpedia.org/resource|wikipedia.org/wiki)/(.+)", address):
        last = found[1]  # a slash here is part of the name: AC/DC
    elif scheme.lower() in ("urn", "tag") or re.fullmatch(r"[a-z][a-z\d]*:\w[^/]*", address):
        last = re.split("[:/]", address.rstrip(":/"))[-1]
    else:
        last = address.rstrip("/").rpartition("/")[2]
    try:
        last = unquote(last, errors="strict")
    except UnicodeDecodeError:
        last = unquote(last, "cp1252")
    return " ".join(tidy(last).replace("_", " ").split()) or fragment or iri
