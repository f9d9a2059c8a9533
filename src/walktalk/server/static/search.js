// The box that finds an entity by name: a combobox, as WAI-ARIA describes one.

import { fill, h } from "./dom.js";

const PAUSE = 150; // milliseconds after the last key

export function addSearch(input, list, { find, onEntity }) {
  let [found, active, asked, timer] = [[], 0, 0, null];
  let isCurrent = false; // whether the list is for the text that is now in the box

  function show(entities, note) {
    const option = (entity, at) =>
      h(
        "li",
        { id: `found-${at}`, role: "option", onclick: () => choose(entity) },
        h("bdi", {}, entity.name),
        h("small", {}, about(entity)),
      );
    found = entities;
    fill(list, found.map(option), note && h("li.note", { role: "option", "aria-disabled": true }, note));
    list.hidden = !list.children.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(0);
  }

  function activate(at) {
    active = (at + found.length) % found.length;
    found.forEach((_, place) => list.children[place].setAttribute("aria-selected", place === active));
    input.setAttribute("aria-activedescendant", found.length ? `found-${active}` : "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  /** An answer that is on its way is no longer wanted. */
  function outdate() {
    [asked, isCurrent] = [asked + 1, false];
    clearTimeout(timer);
  }

  function close() {
    outdate();
    show([]);
  }

  function choose(entity) {
    input.value = "";
    close();
    onEntity(entity);
  }

  async function search(takeBest = false) {
    outdate();
    const mine = asked;
    const [entities, note] = await find(input.value.trim()).then(
      (entities) => [entities, !entities.length && "No such entity"],
      (problem) => [[], problem.message],
    );
    if (mine !== asked) return;
    isCurrent = entities.length > 0;
    // Between namesakes, only the visitor can choose.
    if (takeBest && isCurrent && !entities[0].detail) choose(entities[0]);
    else show(entities, note);
  }

  input.addEventListener("input", () => {
    outdate();
    if (input.value.trim()) timer = setTimeout(search, PAUSE);
    else close();
  });
  input.addEventListener("keydown", (event) => {
    const moves = { ArrowDown: 1, ArrowUp: -1 };
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && isCurrent) choose(found[active]);
    else if (event.key === "Enter" && input.value.trim()) search(true);
    else if (event.key in moves && found.length) activate(active + moves[event.key]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keep the focus, or the list would close
}

function about({ id, name, type, detail }) {
  return [...new Set([type, detail ?? (id !== name && id)])].filter(Boolean).join(" · ");
}
