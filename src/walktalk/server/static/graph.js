// The subgraph, drawn by Cytoscape where explain/layout.py put it. A canvas has no keyboard, tooltips or labels for a
// screen reader, so a transparent button lies over each entity.

import { dark, fill, h, percent, still, themeOf } from "./dom.js";

const [NAME, SMALL, LINE, PAD] = [13, 11, 16, 10];
const [LEAST_ZOOM, MOST_ZOOM] = [0.74, 1.15]; // a narrower screen scrolls sideways
const ROUTE = 0.25; // the strength of all in a query's hop, since no attention flows there
const COLOURS = ["ink", "muted", "rule", "paper", "heat", "flow", "trail", "evidence", "cited"];

export class GraphView {
  #canvas = h("div.canvas", { "aria-hidden": true });
  #buttons = h("div.entities", { role: "group", "aria-label": "Entities. Arrow keys move between them." });
  #sheet = h("div.sheet", {}, this.#canvas, this.#buttons);
  element = h("div.graph", {}, this.#sheet);
  #onEntity;
  #cy;
  #graph;
  #step = 0;

  constructor(onEntity) {
    this.#onEntity = onEntity;
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.element);
    dark.addEventListener("change", () => this.#cy && this.paint(this.#step));
  }

  /** Call it once `element` is in the document. */
  draw(graph) {
    this.#graph = graph;
    this.#cy?.destroy();
    this.#cy = cytoscape({
      container: this.#canvas,
      elements: elementsOf(graph),
      layout: { name: "preset", fit: false },
      style: styleSheet(),
      userZoomingEnabled: false,
      userPanningEnabled: false,
      autoungrabify: true,
      autounselectify: true,
    });
    fill(this.#buttons, graph.nodes.map((node, at) => this.#button(node, at)));
    this.#fit();
  }

  paint(step) {
    this.#step = step;
    const [colour, isRoute] = [themeOf(document.body, COLOURS), this.#graph.basis === "query"];
    this.#cy.batch(() => {
      for (const element of this.#cy.elements()) element.data(lookOf(element.data(), step, colour, isRoute));
    });
    this.#graph.nodes.forEach((node, at) => {
      const [button, hop] = [this.#buttons.children[at], this.#graph.steps[node.column]?.title];
      button.setAttribute("aria-label", `${node.name}, ${isRoute ? hop : `${node.shares[step] || "no"} attention`}`);
      button.title = this.#tooltip(node, step);
    });
    const reached = this.#graph.nodes.findLast((node) => node.column <= step) ?? this.#graph.nodes[0];
    const left = (reached.x + reached.width + PAD) * this.#cy.zoom() - this.element.clientWidth;
    this.element.scrollTo({ left, behavior: still.matches ? "instant" : "smooth" });
  }

  /** Fade all but the entities with these ids, and the edges among them. With none, fade nothing. */
  spotlight(ids) {
    const faded = (element) => ids && !element.data("ids").every((id) => ids.includes(id));
    this.#cy.batch(() => this.#cy.elements().forEach((element) => void element.toggleClass("faded", !!faded(element))));
  }

  #tooltip(node, step) {
    const name = (id) => this.#graph.nodes.find((other) => other.id === id).name;
    const arriving = this.#graph.edges.filter((edge) => edge.target === node.id);
    const isWalk = this.#graph.basis !== "query";
    const carried = (edge) => (isWalk && edge.attention[step] ? ` (${percent(edge.attention[step])})` : "");
    const facts = arriving.map((edge) => `${name(edge.source)}: ${edge.relations.join(", ")}${carried(edge)}`);
    return [node.name + (node.type ? ` (${node.type})` : ""), ...facts].join("\n");
  }

  #button(node, at) {
    const { width, height, edges } = this.#graph;
    const ends = edges.map((edge) => [edge.source, edge.target]).filter((ids) => ids.includes(node.id));
    const [light, unlight] = [() => this.spotlight([node.id, ...ends.flat()]), () => this.spotlight()];
    const part = (length, whole) => `${(100 * length) / whole}%`;
    const button = h("button", {
      type: "button",
      tabindex: at ? -1 : 0,
      style: {
        left: part(node.x, width),
        top: part(node.y, height),
        width: part(node.width, width),
        height: part(node.height, height),
      },
      onclick: () => this.#onEntity?.(node),
      onkeydown: (event) => this.#move(event, at),
      onpointerenter: light,
      onpointerleave: unlight,
      onfocus: () => button.matches(":focus-visible") && light(),
      onblur: unlight,
    });
    return button;
  }

  #move(event, from) {
    const { nodes } = this.#graph;
    const distance = (node) => Math.abs(node.y - nodes[from].y);
    const beside = (by) =>
      nodes.filter((node) => node.column === nodes[from].column + by).sort((a, b) => distance(a) - distance(b))[0];
    const moves = { ArrowUp: nodes[from - 1], ArrowDown: nodes[from + 1], ArrowLeft: beside(-1), ArrowRight: beside(1) };
    if (!(event.key in moves)) return;
    event.preventDefault();
    const next = this.#buttons.children[nodes.indexOf(moves[event.key])];
    if (!next) return;
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }

  #fit() {
    if (!this.#cy || !this.element.clientWidth) return;
    const { width, height } = this.#graph;
    const most = Math.min(Math.max((0.6 * innerHeight) / height, 0.9), MOST_ZOOM);
    const zoom = Math.min(Math.max(this.element.clientWidth / width, LEAST_ZOOM), most);
    Object.assign(this.#sheet.style, { width: `${Math.floor(width * zoom)}px`, height: `${height * zoom}px` });
    this.#cy.resize().viewport({ zoom, pan: { x: 0, y: 0 } });
  }
}

/** A Cytoscape node has one label, so a box's lines, its percentage and a lane's relation are each a node of text. */
function elementsOf({ nodes, edges, labels }) {
  const number = new Map(nodes.map((node, at) => [node.id, at]));
  const centre = (node) => ({ x: node.x + node.width / 2, y: node.y + node.height / 2 });
  const blank = { text: "", colour: "#000", fill: "#000", weight: 1, layer: 0 };
  const made = (kind, data, position) => ({ classes: kind, data: { ...blank, kind, ...data }, position });
  const boxes = nodes.flatMap((node, at) => {
    const [own, { y }] = [{ node, ids: [node.id] }, centre(node)];
    const level = (line) => y + LINE * (line - (node.lines.length - 1) / 2);
    return [
      made("box", { ...own, id: `n${at}`, width: node.width, height: node.height }, centre(node)),
      made("share", own, { x: node.x + node.width - PAD, y }),
      ...node.lines.map((text, line) => made("name", { ...own, text }, { x: node.x + PAD, y: level(line) })),
    ];
  });
  const curves = edges.map((edge) => {
    const [source, target] = [number.get(edge.source), number.get(edge.target)];
    const ends = { source: `n${source}`, target: `n${target}`, ids: [edge.source, edge.target] };
    return made("flow", { edge, ...ends, ...curveOf(edge.points, centre(nodes[source]), centre(nodes[target])) });
  });
  const written = labels.map((label) => made("label", { ...label, ids: [label.node] }, { x: label.x, y: label.y }));
  return [...boxes, ...written, ...curves];
}

/** Cytoscape wants each control as a share of the way from one end to the other, and a distance from that line. */
function curveOf(points, source, target) {
  const [[x0, y0], [x1, y1], controls] = [points[0], points.at(-1), points.slice(1, -1)];
  const [dx, dy, length] = [x1 - x0, y1 - y0, Math.hypot(x1 - x0, y1 - y0)];
  return {
    from: `${x0 - source.x}px ${y0 - source.y}px`,
    to: `${x1 - target.x}px ${y1 - target.y}px`,
    along: controls.map(([x, y]) => ((x - x0) * dx + (y - y0) * dy) / length ** 2),
    aside: controls.map(([x, y]) => ((y - y0) * dx - (x - x0) * dy) / length),
  };
}

/** The same rules as explain/drawing.py. */
function lookOf({ kind, node, edge, evidence }, step, colour, isRoute) {
  const strength = (share) => (isRoute ? ROUTE * (share > 0) : Math.sqrt(Math.min(share, 1)));
  if (kind === "label") return { colour: evidence ? colour.evidence : colour.muted };
  if (kind === "name") return { colour: node.attention[step] || isRoute ? colour.ink : colour.muted };
  if (kind === "share") return { colour: colour.ink, text: node.shares[step] };
  if (kind === "box") {
    const outline = node.evidence ? { colour: colour.evidence, weight: 2 } : { colour: colour.rule, weight: 1 };
    return { ...outline, fill: mixed(colour.paper, colour.heat, strength(node.attention[step])) };
  }
  const [now, share] = [edge.attention[step], edge.carried[step]];
  const [idle, live, trail] = edge.evidence ? ["cited", "evidence", "cited"] : ["rule", "flow", "trail"];
  return {
    colour: colour[share > now ? trail : share ? live : idle],
    weight: 1.2 + 7 * strength(share),
    layer: Math.ceil(100 * now) + 150 * edge.evidence,
  };
}

function mixed(from, to, share) {
  const part = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  return `rgb(${[1, 3, 5].map((at) => Math.round(part(from, at) + share * (part(to, at) - part(from, at))))})`;
}

function styleSheet() {
  const sheet = {
    "*": { "transition-duration": still.matches ? 0 : 300 },
    ".name, .share, .label": {
      label: "data(text)",
      color: "data(colour)",
      width: 0.01,
      height: 0.01,
      "background-opacity": 0,
      "font-family": "Helvetica, Arial, sans-serif",
      "font-size": SMALL,
      "text-halign": "left",
      "text-valign": "center",
      "z-index": 1,
    },
    ".name": { "font-size": NAME, "text-halign": "right" },
    ".box": {
      shape: "round-rectangle",
      width: "data(width)",
      height: "data(height)",
      "corner-radius": 8,
      "background-color": "data(fill)",
      "border-color": "data(colour)",
      "border-width": "data(weight)",
      "transition-property": "background-color",
    },
    edge: {
      width: "data(weight)",
      "line-color": "data(colour)",
      "curve-style": "unbundled-bezier",
      "edge-distances": "endpoints",
      "source-endpoint": "data(from)",
      "target-endpoint": "data(to)",
      "control-point-weights": "data(along)",
      "control-point-distances": "data(aside)",
      "z-index": "data(layer)",
      "transition-property": "width line-color",
    },
    ".faded": { opacity: 0.25 },
  };
  return Object.entries(sheet).map(([selector, style]) => ({ selector, style }));
}
