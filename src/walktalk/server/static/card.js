// One entity's facts, by relation.

import { clickable, h } from "./dom.js";
import { written } from "./table.js";

export function cardOf({ name, types, facts }, on) {
  const value = ({ cell, id, notes }) =>
    h(
      "li",
      {},
      id === null ? h("bdi", {}, written(cell)) : clickable(cell, { id, name: cell }, on.entity),
      notes.length && h("span.note", {}, ` (${notes.join(", ")})`),
    );
  const all = ({ label, total, query }) => {
    const onclick = () => on.say(`List the ${label} of ${name}.`, query);
    return h("li", {}, h("button.link", { type: "button", onclick }, `Show all ${total.toLocaleString("en")}`));
  };
  const fact = (own) => [
    h("dt", {}, own.label),
    h("dd", {}, h("ul", {}, own.values.map(value), own.total > own.values.length && all(own))),
  ];
  return h(
    "section.card.about",
    { "aria-label": `All about ${name}` },
    h("h3", {}, types.join(" · ")),
    h("h2", { dir: "auto" }, name),
    facts.length ? h("dl", {}, facts.map(fact)) : h("p.note", {}, "The graph has no facts about it."),
  );
}
