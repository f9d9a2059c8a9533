"""An explanation as plain shapes: a panel for each step, as in AttnIO's figures 3 and 6."""

from collections.abc import Sequence
from dataclasses import dataclass

from walktalk.explain.layout import LINE, MARGIN, NAME, PAD, SMALL, Json
from walktalk.explain.lettering import percent, width, wrapped

INK, MUTED, RULE, PAPER = "#1d2330", "#5d6675", "#d5d9e0", "#ffffff"  # the light theme of static/view.css
HEAT, FLOW, TRAIL, EVIDENCE, EVIDENCE_TRAIL = "#ffb83d", "#f59e0b", "#fbe2b4", "#0a7568", "#8fcdc4"
EDGE, NARROWEST = 24, 640
ROUTE = 0.25  # the strength of all in a query's hop, since no attention flows there
META_PATHS = 4  # listed for each name
FACTS = 12  # listed of the evidence

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float
    fill: str
    stroke: str = "none"
    weight: float = 0
    radius: float = 0
    title: str = ""


@dataclass(frozen=True)
class Curve:
    points: Sequence[Point]  # the start, and then a control and an end for each quadratic piece
    stroke: str
    weight: float


@dataclass(frozen=True)
class Text:
    x: float
    y: float  # of the line's middle
    text: str
    size: float
    fill: str = INK
    anchor: str = "start"
    bold: bool = False

    @property
    def baseline(self) -> float:
        return self.y + 0.35 * self.size


class Drawing:
    """Made from `Explanation.as_json`, from the top down."""

    def __init__(self, shown: Json) -> None:
        answer, graph = shown["answer"], shown["graph"]
        self.shapes: list[Box | Curve | Text] = []
        self.width, self.height = max(NARROWEST, graph["width"] + 2 * (EDGE - MARGIN)), 20.0
        self.title = wrapped(shown["question"]["text"], 1, 100, 1)[0]
        self._write(shown["question"]["text"], 18, bold=True, most=3)
        self._write(answer["reply"], 15, EVIDENCE if answer["evidence"] else INK, most=6)
        if answer["reading"]:
            self._write(f"Read as: {answer['reading']}", 12, MUTED, most=4)
        if linked := [_linked(mention) for mention in shown["mentions"] if mention["shown"]]:
            self._write(f"Linked: {'; '.join(linked)}", 12, MUTED, most=2)
        self._write(graph["caption"], 12, MUTED, most=4)
        for at, step in enumerate(graph["steps"] if graph["nodes"] else ()):
            self._heading(step["title"], step["note"])
            self._panel(graph, at)
        if answer["evidence"]:
            more = len(answer["evidence"]) - FACTS
            self._heading("Evidence", f"and {more} more" * (more > 0))
            for triple in answer["evidence"][:FACTS]:
                self._write(_walked([triple]), NAME, EVIDENCE, most=2)
        if graph["paths"]:
            self._heading("Ranked paths", "")
            for path in answer["paths"][: graph["paths"]]:
                self._bar(path["score"], _score(path["score"]), _walked(path["triples"]))
        self._talker(shown["talker"])
        self.height += 20

    def _write(self, text: str, size: float, fill: str = INK, bold: bool = False, most: int = 1, x: int = EDGE) -> None:
        for line in wrapped(text, size * (1.06 if bold else 1), self.width - EDGE - x, most):
            self.shapes.append(Text(x, self.height + 0.7 * size, line, size, fill, bold=bold))
            self.height += 1.4 * size
        self.height += 4

    def _heading(self, title: str, note: str) -> None:
        self.shapes.append(Box(EDGE, self.height + 10, self.width - 2 * EDGE, 1, RULE))
        self.shapes.append(Text(self.width - EDGE, self.height + 30, note, 12, MUTED, "end"))
        self.height += 20
        self._write(title, 14, bold=True)

    def _bar(self, share: float, figure: str, text: str) -> None:
        self.shapes += [
            Box(EDGE, self.height + 5, 60, 8, TRAIL, radius=2),
            Box(EDGE, self.height + 5, 60 * min(share, 1), 8, FLOW, radius=2),
            Text(EDGE + 104, self.height + 9, figure, 12, MUTED, "end"),
        ]
        self._write(text, NAME, most=3, x=EDGE + 114)

    def _panel(self, graph: Json, step: int) -> None:
        left, top, is_route = EDGE - MARGIN, self.height, graph["basis"] == "query"

        def shown(share: float) -> float:
            return ROUTE**2 * bool(share) if is_route else share

        for edge in sorted(graph["edges"], key=lambda edge: (edge["evidence"], edge["attention"][step])):
            points = _pieces([(left + x, top + y) for x, y in edge["points"]])
            share, past = edge["carried"][step], edge["carried"][step] > edge["attention"][step]
            idle, live, trail = (EVIDENCE_TRAIL, EVIDENCE, EVIDENCE_TRAIL) if edge["evidence"] else (RULE, FLOW, TRAIL)
            self.shapes.append(Curve(points, trail if past else live if share else idle, _weight(shown(share))))
        for label in graph["labels"]:
            fill = EVIDENCE if label["evidence"] else MUTED
            self.shapes.append(Text(left + label["x"], top + label["y"], label["text"], SMALL, fill, "end"))
        for node in graph["nodes"]:
            x, y, share = left + node["x"], top + node["y"], shown(node["attention"][step])
            stroke, weight = (EVIDENCE, 2) if node["evidence"] else (RULE, 1)
            self.shapes.append(Box(x, y, node["width"], node["height"], _heat(share), stroke, weight, 8, node["name"]))
            middle, lines = y + node["height"] / 2, node["lines"]
            for at, line in enumerate(lines):
                level = middle + LINE * (at - (len(lines) - 1) / 2)
                self.shapes.append(Text(x + PAD, level, line, NAME, INK if share or is_route else MUTED))
            self.shapes.append(Text(x + node["width"] - PAD, middle, node["shares"][step], SMALL, INK, "end"))
        self.height += graph["height"]

    def _talker(self, talker: Json) -> None:
        if not talker["note"]:
            return
        self._heading(f"Talker: {talker['name']}", "")
        self._write(talker["note"], 12, MUTED, most=3)
        x = float(EDGE)
        for token in talker["tokens"]:
            text = wrapped(token["text"], NAME, 260, 1)[0]
            wide = max(width(text, NAME), 34) + 12
            if x + wide > self.width - EDGE:
                x, self.height = EDGE, self.height + 48
            stroke, weight = (EVIDENCE, 2) if token["is_name"] else (RULE, 1)
            self.shapes += [
                Box(x, self.height + 2, wide, 42, _heat(token["gate"]), stroke, weight, 8),
                Text(x + wide / 2, self.height + 16, text, NAME, anchor="middle"),
                Text(x + wide / 2, self.height + 33, percent(token["gate"]), SMALL, anchor="middle"),
            ]
            x += wide + 5
        self.height += 48 * bool(talker["tokens"])
        for token in (token for token in talker["tokens"] if token["meta_paths"]):
            self.height += 8
            self._write(f"Meta-paths for {token['text']}", NAME, bold=True)
            for path in token["meta_paths"][:META_PATHS]:
                self._bar(path["weight"], percent(path["weight"]), path["path"])


def _pieces(spline: Sequence[Point]) -> list[Point]:
    """A quadratic B-spline passes midway between each two controls.

    >>> _pieces([(0, 0), (2, 0), (4, 2), (6, 2)])
    [(0, 0), (2, 0), (3.0, 1.0), (4, 2), (6, 2)]
    """
    first, *controls, last = spline
    points = [first, controls[0]]
    for x, y in controls[1:]:
        points += [((points[-1][0] + x) / 2, (points[-1][1] + y) / 2), (x, y)]
    return [*points, last]


def _score(score: float) -> str:
    return f"{score:.2f}" if score >= 0.01 else f"{score:.3f}" if score >= 0.001 else "<.001"


def _weight(share: float) -> float:
    return float(1.2 + 7 * min(share, 1) ** 0.5)


def _heat(share: float) -> str:
    """The colour for a share of attention. It follows the square root, so that a few percent can be seen."""
    strength = min(share, 1) ** 0.5
    return "#" + bytes(round(255 + strength * (part - 255)) for part in bytes.fromhex(HEAT[1:])).hex()


def _linked(mention: Json) -> str:
    return mention["name"] if mention["text"] == mention["name"] else f"“{mention['text']}” → {mention['name']}"


def _walked(triples: Sequence[Sequence[str]]) -> str:
    def short(name: str) -> str:
        return wrapped(name, 1, 30, 1)[0]

    hops = ((f" ← {r[1:]} — " if r.startswith("~") else f" — {r} → ") + short(tail) for _, r, tail in triples)
    return short(triples[0][0]) + "".join(hops)
