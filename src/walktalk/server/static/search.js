// The box that finds an entity by name: a combobox, as WAI-ARIA describes one.

import { fill, h } from "./dom.js";

const PAUSE = 150; // milliseconds after the last key

export function addSearch(input, list, { find, onEntity, onProblem }) {
  let [found, active, asked, timer] = [[], 0, 0, null];

  function show(entities, empty = false) {
    const option = (entity, at) =>
      h(
        "li",
        { id: `found-${at}`, role: "option", onclick: () => choose(entity) },
        h("bdi", {}, entity.name),
        h("small", {}, [entity.type, entity.id !== entity.name && entity.id].filter(Boolean).join(" · ")),
      );
    found = entities;
    fill(list, found.map(option), empty && h("li.note", { role: "option", "aria-disabled": true }, "No such entity"));
    list.hidden = !list.children.length;
    input.setAttribute("aria-expanded", !list.hidden);
    activate(0);
  }

  function activate(at) {
    active = (at + found.length) % found.length;
    found.forEach((_, place) => list.children[place].setAttribute("aria-selected", place === active));
    input.setAttribute("aria-activedescendant", found.length ? `found-${active}` : "");
  }

  function close() {
    asked += 1; // an answer that is on its way is no longer wanted
    clearTimeout(timer);
    show([]);
  }

  function choose(entity) {
    input.value = "";
    close();
    onEntity(entity);
  }

  async function search() {
    const mine = (asked += 1);
    try {
      const entities = await find(input.value.trim());
      if (mine === asked) show(entities, !entities.length);
    } catch (problem) {
      if (mine === asked) onProblem(problem);
    }
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    if (input.value.trim()) timer = setTimeout(search, PAUSE);
    else close();
  });
  input.addEventListener("keydown", (event) => {
    const moves = { ArrowDown: 1, ArrowUp: -1 };
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && found.length) choose(found[active]);
    else if (event.key in moves && found.length) activate(active + moves[event.key]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keep the focus, or the list would close
}
