// What was understood: the reading, the others to choose from, the query itself, and a correction as an example.

import { parsed } from "./api.js";
import { readingsOf } from "./conversation.js";
import { csvOf, download } from "./csv.js";
import { fill, h } from "./dom.js";

export function readingOf(turn, on) {
  const { answer, choices } = turn.shown;
  const own = JSON.stringify(answer.query);
  const others = (turn.correction?.readings ?? readingsOf(answer)).filter((one) => JSON.stringify(one.query) !== own);
  const offer = (title, items, text, choose) => {
    const item = (one) => h("li", {}, h("button", { type: "button", dir: "auto", onclick: () => choose(one) }, text(one)));
    return items.length && [h("h3", {}, title), h("ul.offers", { "aria-label": title }, items.map(item))];
  };
  if (turn.shown.card && !others.length) return null; // the card says what was understood
  const content = [
    answer.reading && [h("h3", {}, "Read as"), h("p.as-read", { dir: "auto" }, answer.reading)],
    offer("Which one?", choices, (one) => one.label, on.entity),
    offer(
      answer.reading || choices.length ? "Or did you mean" : "Did you mean",
      others,
      (one) => one.reading,
      (one) => on.reread(turn, one.query),
    ),
    (answer.query || ["unknown", "ambiguous"].includes(answer.status)) && !choices.length && editor(turn, on),
    turn.correction && answer.query && lesson(turn, on.turns()),
  ];
  return content.some(Boolean) && h("section.card.reading", { "aria-label": "What was understood" }, content);
}

function editor(turn, on) {
  const { query } = turn.shown.answer;
  const example = '{"of": "a type", "where": {"path": ["a relation"], "is": "a value"}}';
  const box = h("textarea.code", { "aria-label": "Query", placeholder: example, spellcheck: false, required: "" });
  const problem = h("p.failure", { role: "alert" });
  const fields = Object.entries(query ?? {}).map(([name, value]) => `  "${name}": ${JSON.stringify(value)}`);
  box.value = query ? `{\n${fields.join(",\n")}\n}` : "";
  const onsubmit = (event) => {
    event.preventDefault();
    let edited;
    try {
      edited = parsed(box.value);
    } catch (error) {
      return fill(problem, `That is not valid JSON: ${error.message}`);
    }
    const isObject = edited?.constructor === Object;
    fill(problem, !isObject && "A query is a JSON object, in { and }.");
    if (isObject) on.reread(turn, edited);
  };
  const form = h("form", { onsubmit }, box, h("div.actions", {}, h("button.quiet", {}, "Run"), problem));
  return h("details", {}, h("summary", {}, query ? "Edit the query" : "Write the query"), form);
}

/** The line that makes the bot read this wording so from now on. */
function lesson(turn, turns) {
  const row = ({ correction, query }) => [correction.asked, JSON.stringify(query)];
  const box = h("textarea.code", { "aria-label": "Line for --examples", readonly: "" });
  box.value = csvOf([row(turn)]).trimEnd();
  const copy = async ({ target }) => {
    box.select();
    // A page on plain HTTP has no `navigator.clipboard`.
    const written = navigator.clipboard?.writeText(box.value) ?? Promise.reject();
    const copied = await written.then(() => true, () => document.execCommand("copy"));
    fill(target, copied ? "Copied" : "Press Ctrl+C");
  };
  const corrected = turns.filter((one) => one.correction && one.state === "answered");
  const save = () => download("examples.csv", csvOf([["question", "query"], ...corrected.map(row)]));
  const follows = turns.find((one) => one.state === "answered") !== turn;
  return h(
    "details",
    {},
    h("summary", {}, "Teach this reading"),
    h(
      "p.note",
      {},
      "Add this line to a CSV file with the header ",
      h("code", {}, "question,query"),
      ", and start walktalk with ",
      h("code", {}, "--examples FILE"),
      ". Questions that are worded like this one will then be read so.",
      follows && " Do that only if the question makes sense without the ones before it.",
    ),
    box,
    h(
      "div.actions",
      {},
      h("button.quiet", { type: "button", onclick: copy }, "Copy"),
      h("button.quiet", { type: "button", onclick: save }, "Download this chat's corrections"),
    ),
  );
}
