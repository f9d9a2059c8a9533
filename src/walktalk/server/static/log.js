// The chat's list of turns.

import { clickable, fill, h, marked } from "./dom.js";

const FINAL = [400, 413, 422]; // the same request would be refused again

export class Log {
  #list;
  #on;
  #drawn = new Map(); // for each turn, its element and what that was drawn from

  /** `on` has `entity(entity)`, `cancel()`, and `select`, `retry`, `edit` and `remove` of a turn. */
  constructor(list, on) {
    [this.#list, this.#on] = [list, on];
  }

  elementOf(turn) {
    return this.#drawn.get(turn)?.element;
  }

  /** Only the turns that changed are drawn again, so that the rest keep their focus and their place. */
  show(turns, selected) {
    for (const [turn, { element }] of this.#drawn) {
      if (turns.includes(turn)) continue;
      element.remove();
      this.#drawn.delete(turn);
    }
    turns.forEach((turn, at) => {
      const [before, from] = [this.#drawn.get(turn), JSON.stringify([turn.state, turn.said])];
      const element = before?.element ?? h("li.turn", { onclick: (event) => this.#clicked(turn, event) });
      if (from !== before?.from) fill(element, this.#content(turn));
      if (this.#list.children[at] !== element) this.#list.insertBefore(element, this.#list.children[at] ?? null);
      element.classList.toggle("selected", turn === selected);
      element.querySelector(".why")?.setAttribute("aria-pressed", turn === selected);
      this.#drawn.set(turn, { element, from });
    });
  }

  #clicked(turn, { target }) {
    const isFree = turn.state === "answered" && !target.closest(".entity, .selected") && getSelection().isCollapsed;
    if (isFree && target.closest(".why, .bubble, .read-as")) this.#on.select(turn);
  }

  #content(turn) {
    const { text, state, said, problem } = turn;
    const bubble = (kind, ...content) => h(`p.bubble.${kind}`, { dir: "auto" }, content);
    const button = (kind, label, act) => h(`button.${kind}`, { type: "button", onclick: () => act(turn) }, label);
    const on = this.#on;
    if (state === "answered") {
      return [
        bubble("you", marked(text, said.named)),
        bubble("bot", marked(said.reply, said.linked, (words, entity) => clickable(words, entity, on.entity))),
        said.reading && h("p.read-as.note", { dir: "auto" }, `Read as: ${said.reading}`),
        h("button.why.link", { type: "button" }, "Show the answer"),
      ];
    }
    const rest = {
      pending: () => [bubble("bot.waiting", "Walking…"), button("link", "Cancel", on.cancel)],
      queued: () => [h("span.note", {}, "To be sent next."), button("link", "Remove", on.remove)],
    }[state]?.() ?? [
      h("p.failure", { role: problem && "alert" }, problem?.message ?? "Not sent, as the one before got no answer."),
      !FINAL.includes(problem?.status) && button("quiet", "Try again", on.retry),
      !turn.query && button("quiet.edit", "Edit", on.edit),
      button("quiet", "Remove", on.remove),
    ];
    return [bubble("you", text), h("div.actions", {}, rest)];
  }
}
