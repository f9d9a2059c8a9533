// Amounts by category as bars, in the table's order, or by time as a line. Chart.js draws them.

import { dark, fill, h, printable, themeOf } from "./dom.js";
import { detailOf, unitAfter, written } from "./table.js";

const [BARS, BAR, AXIS, LINE] = [25, 21, 44, 280]; // the most bars, and heights in pixels
const DAY = 86_400;

export class BarsOrLine {
  element;
  #canvas = h("canvas", { role: "img" });
  #note = h("p.note");
  #plan;
  #columns;
  #rows;
  #order;
  #amount;
  #chart;

  /** `plan` has the chart's `kind`, the column that it is `by`, and the columns of `amounts` to choose from. */
  constructor(plan, columns, rows) {
    [this.#plan, this.#columns, this.#rows, this.#order] = [plan, columns, rows, [...rows.keys()]];
    this.#amount = plan.amounts[0];
    const onchange = ({ target }) => {
      this.#amount = Number(target.value);
      this.draw();
    };
    const options = plan.amounts.map((at) => h("option", { value: at }, unitAfter(columns[at])));
    const title = options.length > 1 ? h("select", { "aria-label": "Amount", onchange }, options) : options[0].text;
    const height = plan.kind === "line" ? LINE : AXIS + BAR * Math.min(rows.length, BARS);
    this.element = h(
      "figure.card.chart",
      {},
      h("h3", {}, title, ` by ${columns[plan.by].label}`),
      h("div.plot", { style: { height: `${height}px` } }, this.#canvas),
      this.#note,
    );
    dark.addEventListener("change", this.draw);
  }

  /** Call it once `element` is in the document. */
  draw = () => {
    const { kind, by } = this.#plan;
    const [amount, colour] = [this.#columns[this.#amount], themeOf(this.element, ["muted", "rule", "evidence"])];
    const axis = (ticks, more) => ({ ticks: { color: colour.muted, ...ticks }, grid: { color: colour.rule }, ...more });
    const isWhole = amount.numbers.every((number) => number === null || Number.isInteger(number));
    const amounts = axis({ precision: isWhole ? 0 : undefined }, { beginAtZero: true });
    const { rows, labels, data, options } = kind === "line" ? this.#line(axis, amounts) : this.#bars(axis, amounts);
    const callbacks = {
      title: ([{ dataIndex }]) => this.#label(rows[dataIndex]).slice(0, 80),
      label: ({ dataIndex }) => printable(written(this.#rows[rows[dataIndex]][this.#amount], amount)),
    };
    const look = { backgroundColor: colour.evidence, borderColor: colour.evidence, borderRadius: 3 };
    this.#canvas.setAttribute("aria-label", `A ${kind} chart of ${amount.label} by ${this.#columns[by].label}`);
    this.#chart?.destroy();
    this.#chart = new Chart(this.#canvas, {
      type: kind,
      data: { labels, datasets: [{ data, ...look }] },
      options: {
        ...options,
        locale: "en",
        animation: false,
        maintainAspectRatio: false,
        plugins: { legend: { display: false }, tooltip: { callbacks, displayColors: false } },
      },
    });
  };

  sort(order) {
    const isNew = order.slice(0, BARS).some((row, at) => row !== this.#order[at]);
    this.#order = order;
    if (isNew && this.#plan.kind === "bar") this.draw();
  }

  destroy() {
    dark.removeEventListener("change", this.draw);
    this.#chart?.destroy();
  }

  #label(row) {
    const [cell, column] = [this.#rows[row][this.#plan.by], this.#columns[this.#plan.by]];
    const detail = detailOf(column, row);
    return cell === null ? "(none)" : printable(written(cell, column) + (detail ? ` (${detail})` : ""));
  }

  #bars(axis, amounts) {
    const rows = this.#order.slice(0, BARS);
    const labels = rows.map((row) => this.#label(row));
    function callback(at) {
      const [letters, most] = [Array.from(labels[at]), Math.floor(this.chart.width / 17)];
      return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : labels[at];
    }
    const left = this.#rows.length - rows.length;
    fill(this.#note, left && `These are the table's first ${BARS} rows. Sort the table to chart others.`);
    const names = axis({ autoSkip: false, callback }, { grid: { display: false } });
    const interaction = { mode: "nearest", axis: "y", intersect: false };
    const data = rows.map((row) => this.#columns[this.#amount].numbers[row]);
    return { rows, labels, data, options: { indexAxis: "y", scales: { x: amounts, y: names }, interaction } };
  }

  #line(axis, amounts) {
    const [{ kind, numbers: times }, { numbers }] = [this.#columns[this.#plan.by], this.#columns[this.#amount]];
    const rows = [...times.keys()].filter((row) => times[row] !== null).sort((a, b) => times[a] - times[b]);
    const [min, max] = [times[rows[0]], times[rows.at(-1)]];
    const shown = max - min < 7 * DAY ? 16 : max - min < 730 * DAY ? 10 : 7; // characters of 2024-06-01 12:00
    const dated = (time) => new Date(1000 * time).toISOString().slice(0, shown).replace("T", " ");
    const ticks = { callback: kind === "date" ? dated : String, precision: 0, maxRotation: 0, autoSkipPadding: 36 };
    const left = times.length - rows.length;
    fill(this.#note, left && `Rows with no ${kind} are left out: ${left.toLocaleString("en")}.`);
    const options = {
      scales: { x: axis(ticks, { type: "linear", min, max, grid: { display: false } }), y: amounts },
      elements: { point: { radius: rows.length > 60 ? 0 : 3 }, line: { borderWidth: 2 } },
      interaction: { mode: "nearest", axis: "x", intersect: false },
      clip: false,
    };
    return { rows, data: rows.map((row) => ({ x: times[row], y: numbers[row] })), options };
  }
}
