// An answer's rows. Tabulator sorts them, and makes elements only for those in view.

import { csvOf, download, guarded } from "./csv.js";
import { clickable, counted, h } from "./dom.js";

const [ROW, ROWS_IN_VIEW] = [34, 12]; // pixels, as in answer.css, and how many rows are in view at most
const BOM = "\ufeff"; // without it, Excel does not read UTF-8
const collator = new Intl.Collator("en", { numeric: true });

export class AnswerTable {
  element;
  #holder = h("div");
  #turn;
  #onEntity;
  #onSort;
  #table;

  /** `onSort` gets the rows' places in their new order. The turn keeps the order and the row that was last clicked. */
  constructor(turn, onEntity, onSort) {
    [this.#turn, this.#onEntity, this.#onSort] = [turn, onEntity, onSort];
    const { answer, columns } = turn.shown;
    const { rows, total } = answer.table;
    const size = rows.length < total ? `The first ${rows.length.toLocaleString("en")} of ` : "";
    const button = (kind, text, guard) => h(`button.${kind}`, { type: "button", onclick: () => this.#save(guard) }, text);
    const needsGuard = rows.some((row) => row.some((cell, at) => guarded(cell, columns[at].kind) !== cell));
    this.element = h(
      "section.card.rows",
      { "aria-label": "Table" },
      h("div.title", {}, h("h3", {}, size, counted(total, "row")), button("quiet", "Download CSV", guarded)),
      this.#holder,
      size && h("p.note", {}, "Sorting and the download cover only these rows. Narrow the question for the others."),
      needsGuard &&
        h(
          "p.note",
          {},
          "In the CSV, a text that a spreadsheet would run or change starts with an apostrophe. ",
          button("link", "Download it without, for programs", (cell) => cell),
        ),
    );
  }

  /** Call it once `element` is in the document. */
  draw() {
    const turn = this.#turn;
    const { answer, columns } = turn.shown;
    const { rows } = answer.table;
    const table = (this.#table = new Tabulator(this.#holder, {
      data: rows.map((_, id) => ({ id })),
      columns: columns.map((column, at) => this.#column(column, at)),
      initialSort: turn.sorted ?? [],
      layout: "fitColumns",
      rowHeight: ROW,
      ...(rows.length > ROWS_IN_VIEW ? { height: ROW * (ROWS_IN_VIEW + 1.5) } : { renderVertical: "basic" }),
      keybindings: false,
    }));
    table.on("dataSorted", (sorters, sorted) => {
      turn.sorted = sorters.map(({ field, dir }) => ({ column: field, dir }));
      this.#onSort(sorted.map((row) => row.getIndex()));
    });
    table.on("tableBuilt", () => {
      if (turn.clicked > 0 && turn.clicked < rows.length) table.scrollToRow(turn.clicked, "center", false);
    });
  }

  destroy() {
    const table = this.#table;
    if (table.initialized) table.destroy();
    else table.on("tableBuilt", () => table.destroy());
  }

  // Tabulator takes a string for HTML, so every formatter returns an element.
  #column(column, at) {
    const { rows } = this.#turn.shown.answer.table;
    const isAmount = column.kind === "number" || column.kind === "duration";
    const keyOf = (row) => (column.numbers ? column.numbers[row.getIndex()] : rows[row.getIndex()][at]);
    const sample = rows.slice(0, 200).map((row, id) => written(row[at], column) + (detailOf(column, id) ?? ""));
    const widest = Math.max(48 + 9 * unitAfter(column).length, ...sample.map((text) => 24 + 8 * text.length));
    const continueFrom = (id) => (entity) => {
      this.#turn.clicked = id;
      this.#onEntity(entity);
    };
    return {
      field: `column ${at}`,
      titleFormatter: () => h("button", { type: "button", title: `Sort by ${column.label}` }, unitAfter(column)),
      formatter(cell) {
        const id = cell.getRow().getIndex();
        return cellOf(rows[id][at], column, id, continueFrom(id));
      },
      sorter: (_a, _b, first, second, _column, direction) => compared(keyOf(first), keyOf(second), direction),
      headerSortTristate: true,
      headerSortStartingDir: isAmount ? "desc" : "asc",
      cssClass: isAmount ? "amount" : "",
      minWidth: Math.min(widest, 300, innerWidth / 2),
      widthGrow: isAmount ? 1 : 2,
    };
  }

  #save(guard) {
    const { answer, columns } = this.#turn.shown;
    const rows = this.#table.getData("active").map(({ id }) => answer.table.rows[id]);
    const header = columns.map((column) => guard(unitAfter(column)));
    const text = csvOf([header, ...rows.map((row) => row.map((cell, at) => guard(cell, columns[at].kind)))]);
    download("answer.csv", guard === guarded ? BOM + text : text);
  }
}

export function unitAfter({ label, unit }) {
  return unit && !label.includes(`(${unit})`) ? `${label} (${unit})` : label;
}

/** A stored number is shown as it is stored, since it may be a code. A computed one is grouped and rounded. */
export function written(cell, { computed, kind } = {}) {
  if (typeof cell === "boolean") return cell ? "yes" : "no";
  if (typeof cell !== "number" || !computed || kind === "year") return String(cell ?? "");
  const digits = Math.abs(cell) < 10 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 2 };
  return cell.toLocaleString("en", { ...digits, useGrouping: "min2" });
}

export function detailOf(column, row) {
  const id = column.ids?.[row];
  return id != null && Object.hasOwn(column.details, id) ? column.details[id] : undefined;
}

export function cellOf(cell, column, row, onEntity) {
  const [text, id, detail] = [written(cell, column), column.ids?.[row], detailOf(column, row)];
  if (cell === null) return h("span.note", { title: "The graph has no value here" }, "–");
  return h(
    "span",
    { title: String(cell) },
    id == null ? h("bdi", {}, text) : clickable(text, { id, name: text }, onEntity),
    detail && h("span.note", {}, ` ${detail}`),
  );
}

/** Missing values come last in either direction, which Tabulator makes by swapping the two. */
function compared(first, second, direction) {
  if (first === null || second === null) return ((first === null) - (second === null)) * (direction === "asc" ? 1 : -1);
  return typeof first === "number" && typeof second === "number" ? first - second : collator.compare(first, second);
}
