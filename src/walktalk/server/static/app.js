// The conversation. It lives in this page alone, and each request carries it.

import * as api from "./api.js";
import { clickable, fill, h, marked, still } from "./dom.js";
import { addSearch } from "./search.js";
import { View, lastMentions } from "./view.js";

const $ = (id) => document.getElementById(id);
const narrow = matchMedia("(max-width: 859px)"); // as in page.css
const touch = matchMedia("(pointer: coarse)");
const [input, panel] = [$("message"), $("view")];
const view = new View(panel, continueFrom);

let turns = []; // each is {text, shown, element}
let selected = null;
let pending = null; // the turn that waits for its answer
let retry = null;

function continueFrom({ id, name }) {
  send(`Tell me about ${name}${/[.!?]$/.test(name) ? "" : "."}`, [id]);
}

async function send(text, starts, typed = false) {
  if (pending || !text.trim()) return;
  const turn = { text, element: h("li.turn", {}, bubble("you", text), h("p.bubble.bot.waiting", {}, "Walking…")) };
  const messages = turns.flatMap((earlier) => [
    { role: "user", content: earlier.text },
    { role: "assistant", content: earlier.shown.answer.reply },
  ]);
  if (typed) input.value = "";
  $("turns").append(turn.element);
  report();
  wait(turn);
  turn.element.scrollIntoView({ block: "nearest" });
  try {
    turn.shown = await api.explain([...messages, { role: "user", content: text }], starts);
  } catch (problem) {
    if (pending !== turn) return;
    turn.element.remove();
    wait(null);
    if (typed) input.value = `${text} ${input.value}`.trim();
    return report(problem, typed ? submit : () => send(text, starts));
  }
  if (pending !== turn) return; // a new chat began meanwhile
  turns.push(turn);
  wait(null);
  answer(turn);
}

function submit() {
  send(input.value.trim(), undefined, true);
}

function wait(turn) {
  pending = turn;
  $("send").setAttribute("aria-disabled", Boolean(turn));
  document.body.classList.toggle("talking", Boolean(turn || turns.length));
}

function bubble(who, ...content) {
  return h(`p.bubble.${who}`, { dir: "auto" }, content);
}

function answer(turn) {
  const { shown, element } = turn;
  const name = (words, mention) => clickable(words, mention, continueFrom);
  const focused = document.activeElement;
  fill(
    element,
    bubble("you", marked(turn.text, lastMentions(shown))),
    bubble("bot", marked(shown.answer.reply, shown.reply_mentions, name)),
    h("button.why", { type: "button" }, "Show the walk"),
  );
  element.addEventListener("click", ({ target }) => {
    if (turn !== selected && target.closest(".why, .bubble") && !target.closest(".entity")) select(turn);
  });
  select(turn);
  fill($("spoken"), shown.answer.reply);
  // On a touch screen the keyboard would cover the walk. Elsewhere, what had the focus may be gone.
  if (touch.matches && !input.value) input.blur();
  if (!touch.matches && !focused.offsetParent) input.focus({ preventScroll: true });
  element.scrollIntoView({ block: narrow.matches ? "start" : "nearest", behavior: still.matches ? "instant" : "smooth" });
}

function select(turn) {
  selected = turn;
  for (const { element } of turns) {
    element.classList.toggle("selected", element === turn.element);
    element.querySelector(".why").setAttribute("aria-pressed", element === turn.element);
  }
  place();
  if (turn) view.show(turn.shown, true);
  else view.clear();
  $("side").scrollTop = 0;
  if (turn && narrow.matches) turn.element.scrollIntoView({ block: "start" });
}

/** Beside the chat, or on a phone under the turn that it explains. */
function place() {
  (narrow.matches && selected ? selected.element : $("side")).append(panel);
}

/** Show a problem and how to try again, or with none, clear the last one. */
function report(problem, again) {
  const locked = problem?.status === 401;
  retry = again;
  fill($("reason"), locked && api.hasKey() ? "That API key was refused." : problem?.message);
  $("problem").hidden = !problem;
  $("unlock").hidden = !locked;
  $("retry").hidden = locked || !again || [400, 413, 422].includes(problem.status);
  if (locked) $("key").select();
  if (locked) $("key").focus();
}

async function suggest() {
  const chip = (text) => h("li", {}, h("button", { type: "button", dir: "auto", onclick: () => send(text) }, text));
  try {
    fill($("suggestions"), (await api.suggestions()).map(chip));
  } catch (problem) {
    if (!retry && !pending && !turns.length) report(problem, suggest);
  }
}

function tryAgain() {
  const again = retry;
  report();
  input.focus();
  again?.();
  if (again !== suggest && !$("suggestions").children.length) suggest();
}

$("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
input.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  submit();
});
$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  api.useKey($("key").value.trim());
  tryAgain();
});
$("retry").addEventListener("click", tryAgain);
$("new").addEventListener("click", () => {
  turns = [];
  select(null);
  fill($("turns"));
  wait(null);
  report();
  input.focus();
  suggest();
});
narrow.addEventListener("change", place);
addSearch($("search"), $("found"), { find: api.entities, onEntity: continueFrom, onProblem: report });
if (!touch.matches) input.focus();
suggest();
