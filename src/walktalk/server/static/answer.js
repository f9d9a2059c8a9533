// The panel for one turn: how it was read, its card or its chart and table, and its picture.

import { cardOf } from "./card.js";
import { BarsOrLine } from "./chart.js";
import { fill, h } from "./dom.js";
import { readingOf } from "./reading.js";
import { AnswerTable, cellOf, unitAfter } from "./table.js";
import { View } from "./view.js";

export class AnswerPanel {
  #root;
  #on;
  #view;
  #parts = []; // those that hold on to more than their elements

  /** `on` has `entity(entity)`, `say(text, query)`, `reread(turn, query)` and `turns()`. */
  constructor(root, on) {
    [this.#root, this.#on, this.#view] = [root, on, new View(root, on.entity)];
  }

  /** `absent` is what to say of a restored turn whose explanation is not here. */
  show(turn, absent = "Fetching this answer again…") {
    for (const part of this.#parts.splice(0)) part.destroy();
    this.#view.clear();
    if (turn?.shown) this.#view.show(turn.shown, true, [readingOf(turn, this.#on), this.#result(turn)]);
    else if (turn) fill(this.#root, h("p.card.nothing", {}, absent));
    for (const part of this.#parts) part.draw();
  }

  #result(turn) {
    const { answer, card, chart, columns } = turn.shown;
    const rows = answer.table?.rows ?? [];
    if (card) return cardOf(card, this.#on);
    if (!rows.length) return null;
    if (rows.length === 1 && columns.length <= 3) return this.#figures(rows[0], columns);
    const drawn = chart && new BarsOrLine(chart, columns, rows);
    const table = new AnswerTable(turn, this.#on.entity, (order) => drawn?.sort(order));
    this.#parts = [drawn, table].filter(Boolean);
    return h("div.result", {}, this.#parts.map((part) => part.element));
  }

  /** One short row needs no table. */
  #figures(row, columns) {
    const figure = (column, at) =>
      h("div", {}, h("dt.note", {}, unitAfter(column)), h("dd", {}, cellOf(row[at], column, 0, this.#on.entity)));
    return h("dl.card.figures", {}, columns.map(figure));
  }
}
