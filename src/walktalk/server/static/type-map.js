// The types and the links between them, laid out and drawn by Cytoscape. As in graph.js, a button lies over each box.

import { dark, fill, h, printable, themeOf } from "./dom.js";

const MOST_TYPES = 20;
const [PAD, BOX, ROW, TALLEST] = [16, 42, 84, 400]; // pixels
const BENDS = [0, 50, -50, 100, -100, 160, -160, 240, -240];
const ALONG = Array.from({ length: 19 }, (_, at) => (at + 1) / 20); // the points of an arrow that are looked at
const LEAST_ZOOM = 0.72; // a narrower screen scrolls sideways
const FONT = "Helvetica, Arial, sans-serif";

export class TypeMap {
  #canvas = h("div.canvas", { "aria-hidden": true });
  #buttons = h("div.entities", { role: "group", "aria-label": "Types" });
  #sheet = h("div.sheet", {}, this.#canvas, this.#buttons);
  #scroller = h("div.graph", {}, this.#sheet);
  element = h("figure.card.map", { hidden: "" }, this.#scroller);
  #onType;
  #cy;

  constructor(onType) {
    this.#onType = onType;
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.#scroller);
    dark.addEventListener("change", () => this.#cy?.style(this.#style()));
  }

  /** Call it once `element` is in the document. Types with no link to another are left to the list. */
  draw(all) {
    const types = all.slice(0, MOST_TYPES);
    const links = linksOf(types);
    const linked = new Set(links.flatMap(({ source, target }) => (source === target ? [] : [source, target])));
    this.#cy?.destroy();
    this.#cy = null;
    this.element.hidden = !linked.size;
    if (!linked.size) return;
    const nodes = [...linked].map((id) => {
      const type = types[id.slice(1)];
      const [name, count] = [shortened(type.label), type.count.toLocaleString("en")];
      return { data: { id, type, text: `${name}\n${count}`, width: 22 + 7.2 * Math.max(name.length, count.length) } };
    });
    const edges = links.filter((link) => linked.has(link.source)).map((data) => ({ data }));
    const locked = { userZoomingEnabled: false, userPanningEnabled: false, autoungrabify: true };
    this.#cy = cytoscape({ container: this.#canvas, elements: { nodes, edges }, style: this.#style(), ...locked });
    arrange(this.#cy);
    this.#cy.edges().forEach(bendAround);
    this.#fit();
  }

  #fit() {
    const room = this.#scroller.clientWidth;
    if (!this.#cy || !room) return;
    const { x1, y1, w, h: tall } = this.#cy.elements().boundingBox();
    const zoom = Math.max(Math.min((room - 2 * PAD) / w, TALLEST / tall, 1), LEAST_ZOOM);
    const size = { width: `${Math.floor(w * zoom + 2 * PAD)}px`, height: `${tall * zoom + PAD}px` };
    Object.assign(this.#sheet.style, size);
    this.#cy.resize().viewport({ zoom, pan: { x: PAD - x1 * zoom, y: PAD / 2 - y1 * zoom } });
    const button = (node) => {
      const [box, type] = [node.renderedBoundingBox(), node.data("type")];
      const style = { left: `${box.x1}px`, top: `${box.y1}px`, width: `${box.w}px`, height: `${box.h}px` };
      return h("button", { type: "button", "aria-label": type.label, style, onclick: () => this.#onType(type) });
    };
    fill(this.#buttons, this.#cy.nodes().map(button));
  }

  #style() {
    const colour = themeOf(document.body, ["ink", "muted", "paper", "ground", "cited", "evidence"]);
    const text = { label: "data(text)", "font-family": FONT, "text-wrap": "wrap" };
    const node = {
      ...text,
      shape: "round-rectangle",
      width: "data(width)",
      height: BOX,
      color: colour.ink,
      "font-size": 13,
      "line-height": 1.25,
      "text-valign": "center",
      "background-color": colour.ground,
      "border-color": colour.evidence,
      "border-width": 1.5,
    };
    const edge = {
      ...text,
      width: 1.5,
      color: colour.muted,
      "font-size": 12,
      "curve-style": "bezier",
      "line-color": colour.cited,
      "target-arrow-color": colour.cited,
      "target-arrow-shape": "triangle",
      "text-background-color": colour.paper,
      "text-background-opacity": 1,
      "text-background-padding": 2,
      "loop-direction": "0deg",
      "loop-sweep": "-50deg",
    };
    const bent = { "curve-style": "unbundled-bezier", "control-point-distances": "data(bend)" };
    return Object.entries({ node, edge, "edge[bend]": bent }).map(([selector, style]) => ({ selector, style }));
  }
}

/** One arrow for all the relations from one type to another. A relation that is named for its target needs no label. */
function linksOf(types) {
  return types.flatMap((from, source) =>
    types.flatMap((to, target) => {
      const between = from.properties.filter((own) => !own.backwards && own.targets.slice(0, 2).includes(to.name));
      const labels = between.map((own) => own.label).filter((label) => between.length > 1 || label !== to.label);
      const lines = labels.length > 3 ? [...labels.slice(0, 2), `and ${labels.length - 2} more`] : labels;
      return between.length ? { source: `t${source}`, target: `t${target}`, text: lines.map(shortened).join("\n") } : [];
    }),
  );
}

/** Columns by distance from the type that is nearest to all others. Its neighbours' branches go to its two sides. */
function arrange(cy) {
  let top = 0;
  for (const part of cy.elements().components()) {
    const root = part.nodes().max((node) => part.closenessCentrality({ root: node }) + node.degree(false) / 100).ele;
    const children = new Map(part.nodes().map((node) => [node, []]));
    part.bfs({ roots: root, visit: (node, _, parent) => void (parent && children.get(parent).push(node)) });
    const leaves = (node) => children.get(node).reduce((sum, child) => sum + leaves(child), 0) || 1;
    const sides = [[], []];
    const size = (side) => side.reduce((sum, node) => sum + leaves(node), 0);
    for (const child of children.get(root).toSorted((a, b) => leaves(b) - leaves(a))) {
      sides[size(sides[1]) < size(sides[0]) ? 1 : 0].push(child);
    }
    const labelled = (node) => Math.max(...node.connectedEdges().map((edge) => widest(edge.data("text"))));
    const stack = (nodes, from, middle, way) => {
      const gap = 40 + 24 * Math.min(nodes.length, 6) + 6.5 * Math.max(...nodes.map(labelled));
      const width = Math.max(...nodes.map((node) => node.data("width")));
      let row = middle - size(nodes) / 2;
      for (const node of nodes) {
        node.position({ x: from + way * (gap + node.data("width") / 2), y: ROW * (row + leaves(node) / 2) });
        stack(children.get(node), from + way * (gap + width), row + leaves(node) / 2, way);
        row += leaves(node);
      }
    };
    const rows = Math.max(...sides.map(size));
    root.position({ x: 0, y: ROW * (top + rows / 2) });
    [1, -1].forEach((way, at) => stack(sides[at], (way * root.data("width")) / 2, top + rows / 2, way));
    top += rows;
  }
}

/** An arrow that would pass behind another box, and so seem to touch it, takes the least bend that clears them all. */
function bendAround(edge) {
  if (edge.isLoop()) return;
  const [from, to] = [edge.source().position(), edge.target().position()];
  const [dx, dy, others] = [to.x - from.x, to.y - from.y, edge.cy().nodes().not(edge.connectedNodes())];
  const isClear = (bend) =>
    ALONG.every((part) => {
      const aside = (2 * part * (1 - part) * bend) / Math.hypot(dx, dy); // of a quadratic Bézier curve
      const [x, y] = [from.x + part * dx - aside * dy, from.y + part * dy + aside * dx];
      const isUnder = (node) =>
        Math.abs(node.position("x") - x) < node.data("width") / 2 + 10 && Math.abs(node.position("y") - y) < BOX / 2 + 6;
      return !others.some(isUnder);
    });
  const bend = BENDS.find(isClear);
  if (bend) edge.data({ bend });
}

function widest(text) {
  return Math.max(...text.split("\n").map((line) => line.length));
}

function shortened(text) {
  const letters = Array.from(printable(text));
  return letters.length > 24 ? `${letters.slice(0, 23).join("")}…` : letters.join("");
}
