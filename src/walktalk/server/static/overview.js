// The first screen: the graph's types and how they link. Each type and property is a button that runs a query.

import { counted, fill, h, still } from "./dom.js";
import { TypeMap } from "./type-map.js";

const [TYPES, PROPERTIES, COLUMNS] = [12, 12, 24]; // shown before "more", and listed for a type's members
const ITSELF = { path: [] };
const COUNT = { aggregate: "count" };

export class Overview {
  #root;
  #say;
  #map = new TypeMap((type) => this.#reveal(type));
  #cards = new Map(); // by type
  #list = h("ul.types");
  #types = [];

  constructor(root, say) {
    [this.#root, this.#say] = [root, say];
  }

  show({ types, notes }) {
    const facets = (type) => type.properties.reduce((sum, own) => sum + (own.backwards ? 0.3 : 1), 0);
    const worth = (type) => facets(type) * Math.log(1 + type.count);
    this.#types = types.toSorted((a, b) => a.induced - b.induced || worth(b) - worth(a));
    this.#cards.clear();
    const hint = "Choose a type to list it, or a property to see how it is spread.";
    fill(
      this.#root,
      h("div", {}, h("h2", {}, "What is in this graph"), types.length && h("p.note", {}, hint)),
      !types.length && h("p.card.nothing", {}, "Its entities have no types. Find one by name to see its facts."),
      this.#map.element,
      fill(this.#list, some(this.#types, TYPES, (type) => this.#card(type))),
      notes.length &&
        h("details", {}, h("summary", {}, "How the values were read"), notes.map((note) => h("p.note", {}, note))),
    );
    this.#map.draw(this.#types);
  }

  #reveal(type) {
    if (!this.#cards.has(type)) fill(this.#list, this.#types.map((own) => this.#card(own)));
    const card = this.#cards.get(type);
    card.querySelector("button").focus({ preventScroll: true });
    card.scrollIntoView({ block: "center", behavior: still.matches ? "instant" : "smooth" });
  }

  #card(type) {
    const labelOf = (name) => this.#types.find((own) => own.name === name)?.label ?? name;
    const property = (own) => {
      const targets = own.targets.slice(0, 2).map(labelOf).join(", ");
      const kind = own.kind === "truth" ? "yes/no" : own.kind;
      const unit = own.label.endsWith(` ${own.unit}`) ? "" : own.unit;
      const hint = own.kind === "link" ? `→ ${targets === own.label ? "" : targets}` : unit || kind;
      const [title, onclick] = [own.examples.join(" · "), () => this.#say(...spreadOf(type, own))];
      const content = [own.label, " ", h("span.note", {}, hint)];
      return h("li", {}, h(`button.${own.kind}-kind`, { type: "button", title, onclick }, content));
    };
    const forwards = type.properties.filter((own) => own.walked && !own.backwards);
    const sources = [...new Set(type.properties.filter((own) => own.backwards).flatMap((own) => own.targets))];
    const list = () => this.#say(...listOf(type, forwards));
    const card = h(
      "li.card",
      {},
      h(
        "button.title",
        { type: "button", onclick: list, "aria-label": `List every ${type.label}` },
        h("b", {}, type.label),
        h("span.link", {}, `List all ${type.count.toLocaleString("en")}`),
      ),
      h("p.note.examples", { dir: "auto" }, type.examples.join(" · "), type.count > type.examples.length && " · …"),
      forwards.length && h("ul.properties", {}, some(forwards, PROPERTIES, property)),
      sources.length && h("p.note", {}, `Linked from ${sources.slice(0, 8).map(labelOf).join(", ")}`),
    );
    this.#cards.set(type, card);
    return card;
  }
}

/** The first few as list items, and a button that puts the rest in its place. */
function some(things, most, itemOf) {
  if (things.length <= most + 1) return things.map(itemOf);
  const onclick = () => {
    const rest = things.slice(most).map(itemOf);
    more.replaceWith(...rest);
    rest[0].querySelector("button").focus({ preventScroll: true });
  };
  const more = h("li", {}, h("button.link", { type: "button", onclick }, counted(things.length - most, "other")));
  return [things.slice(0, most).map(itemOf), more];
}

/** A message and its query. A property with several values would give each member several rows. */
function listOf(type, properties) {
  const columns = properties.filter((own) => !own.many).slice(0, COLUMNS);
  return [`List every ${type.label}.`, { of: type.name, show: [ITSELF, ...columns.map(({ name }) => ({ path: [name] }))] }];
}

function spreadOf(type, { name, label, kind, doubt, distinct, facts }) {
  const [of, value, every] = [type.name, { path: [name] }, `every ${type.label}`];
  const tally = (key, order) => ({ of, group: [key], show: [key, COUNT], order: [order ?? key] });
  if (!doubt && kind === "date") return [`Count ${every} by the year of “${label}”.`, tally({ ...value, part: "year" })];
  if (!doubt && kind === "year") return [`Count ${every} by “${label}”.`, tally(value)];
  if (!doubt && (kind === "number" || kind === "duration")) {
    return [`Rank ${every} by “${label}”.`, { of, show: [ITSELF, value], order: [{ ...value, descending: true }] }];
  }
  if (distinct < 0.9 * facts) return [`Count ${every} by “${label}”.`, tally(value, { ...COUNT, descending: true })];
  return [`List ${every} with its “${label}”.`, { of, show: [ITSELF, value] }];
}
