// CSV as RFC 4180 has it, and the marks that keep a spreadsheet from running or changing a text.
// `--csv` has the same rules, in cli/tables.py.

import { h } from "./dom.js";

const FORMULA = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;
const NEGATIVE = /^-[$€£]?[\d.,]*%?$/;
const LOSES_DIGITS = /^\s*(0\d+|-?\d{16,})\s*$/;
const MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
const LIKE_A_VALUE = new RegExp(`^(?=.*\\d)([\\d\\s.,:/()%$€£+-]|e|${MONTH})+$`, "i"); // 1-2, 1E5, SEPT2

export function csvOf(rows) {
  const quoted = (cell) => (typeof cell === "string" ? `"${cell.replaceAll('"', '""')}"` : String(cell ?? '""'));
  return rows.map((row) => `${row.map(quoted).join(",")}\r\n`).join("");
}

/** With an apostrophe first, if a spreadsheet would take the text for a formula, or for a number that it is not. */
export function guarded(cell, kind = "text") {
  if (typeof cell !== "string") return cell;
  const isText = kind === "text" || kind === "link";
  const isFormula = FORMULA.test(cell) && (isText || !NEGATIVE.test(cell));
  const isMisread = LOSES_DIGITS.test(cell) || (isText && cell.length < 40 && LIKE_A_VALUE.test(cell));
  return isFormula || isMisread ? `'${cell}` : cell;
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
