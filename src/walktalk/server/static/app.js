// Joins the parts of the page: the chat, the panel beside it, the search box and the browser's history.

import { AnswerPanel } from "./answer.js";
import * as api from "./api.js";
import { Conversation } from "./conversation.js";
import { fill, h, still } from "./dom.js";
import { Log } from "./log.js";
import { Overview } from "./overview.js";
import { addSearch } from "./search.js";

const $ = (id) => document.getElementById(id);
const narrow = matchMedia("(max-width: 859px)"); // as in page.css
const touch = matchMedia("(pointer: coarse)");
const [input, panel] = [$("message"), $("view")];

let chat;
let selected = null; // the turn that the panel shows. With none, the overview is shown
let problem = null; // of anything but a message, which shows its own

const say = (text, query) => chat.say(text, query);
const overview = new Overview($("overview"), say);
const answer = new AnswerPanel(panel, {
  entity: continueFrom,
  say,
  reread: (turn, query) => chat.reread(turn, query),
  turns: () => chat.turns,
});
const log = new Log($("turns"), {
  entity: continueFrom,
  select: visit,
  cancel: () => chat.cancel(),
  retry: (turn) => chat.retry(turn),
  remove: (turn) => chat.remove(turn),
  edit(turn) {
    input.value = turn.text;
    chat.remove(turn);
    input.focus();
  },
});

/** The query says which entity is meant. If a question back offers that entity, this answers it. */
function continueFrom({ id, name }) {
  const offered = !chat.busy && chat.last?.said.choices.find((choice) => choice.id === id);
  say(offered?.label ?? `Tell me about ${name}${/[.!?]$/.test(name) ? "" : "."}`, { entities: [id] });
}

function open(id = `${Date.now()}`) {
  chat?.cancel();
  const opened = new Conversation(id, { change: () => chat === opened && changed(), answer: answered });
  chat = opened;
}

function changed() {
  const last = chat.turns.at(-1);
  draw();
  if (last && last.state !== "answered") log.elementOf(last).scrollIntoView({ block: "nearest" });
}

function draw() {
  const focused = document.activeElement;
  const isLocked = [problem, ...chat.turns.map((turn) => turn.problem)].some((one) => one?.status === 401);
  const locks = isLocked && $("unlock").hidden;
  log.show(chat.turns, selected);
  document.body.classList.toggle("answering", Boolean(selected));
  document.body.classList.toggle("talking", chat.turns.length > 0);
  $("welcome").hidden = Boolean(selected) || chat.turns.some((turn) => turn.state !== "answered");
  place();
  const keyProblem = api.hasKey() ? "That API key was refused." : "This server needs an API key.";
  fill($("reason"), isLocked ? keyProblem : problem?.message);
  $("problem").hidden = !isLocked && !problem;
  $("unlock").hidden = !isLocked;
  $("retry").hidden = isLocked;
  if (locks) $("key").select();
  if (locks) $("key").focus();
  else keepFocus(focused);
}

/** What had the focus may be gone. On a touch screen, the keyboard would cover the answer. */
function keepFocus(focused) {
  if (!touch.matches && !focused.offsetParent && focused !== document.body) input.focus({ preventScroll: true });
}

/** The panels are beside the chat or, on a phone, within it. */
function place() {
  const homes = narrow.matches ? [log.elementOf(selected) ?? $("side"), $("welcome")] : [$("side"), $("side")];
  [panel, $("overview")].forEach((part, at) => part.parentElement !== homes[at] && homes[at].append(part));
}

function answered(turn) {
  visit(turn, turn.replaces !== undefined);
  fill($("spoken"), turn.said.reply);
  if (touch.matches && !input.value) input.blur();
  if (problem) load();
}

/** Show a turn, or with none the overview, as a place that Back returns to. */
function visit(turn, inPlace = false) {
  history[inPlace || turn === selected ? "replaceState" : "pushState"]({ chat: chat.id, turn: turn?.id ?? null }, "");
  select(turn);
}

async function select(turn) {
  const focused = document.activeElement;
  selected = turn;
  draw();
  answer.show(turn);
  keepFocus(focused);
  $("side").scrollTop = 0;
  const block = narrow.matches ? "start" : "nearest";
  (log.elementOf(turn) ?? $("welcome")).scrollIntoView({ block, behavior: still.matches ? "instant" : "smooth" });
  if (!turn || turn.shown) return;
  await attempt(() => chat.explain(turn));
  if (turn !== selected) return;
  if (turn.shown) select(turn);
  else answer.show(turn, "This answer could not be fetched again.");
}

/** Go where the browser's history says, after a load, Back or Forward. */
function restore() {
  const { chat: id = Conversation.latest(), turn } = history.state ?? {};
  if (!chat || chat.id !== id) open(id);
  const found = chat.turns.find((one) => one.id === turn && one.state === "answered");
  visit(turn === null ? null : (found ?? chat.last ?? null), true);
}

async function attempt(work) {
  try {
    await work();
  } catch (failure) {
    if (!(failure instanceof api.Refusal)) throw failure;
    problem = failure;
    draw();
  }
}

/** Fetch whatever the page still lacks. */
function load() {
  const chip = (text) => h("li", {}, h("button", { type: "button", dir: "auto", onclick: () => say(text) }, text));
  if (problem && selected && !selected.shown) select(selected);
  problem = null;
  draw();
  attempt(async () => fill($("suggestions"), (await api.suggestions()).map(chip)));
  attempt(async () => overview.show(await api.schema()));
}

async function find(name) {
  const found = await api.entities(name).catch((failure) => {
    if (failure.status === 401) problem = failure;
    draw();
    throw failure;
  });
  if (problem) load();
  return found;
}

function submit(event) {
  event.preventDefault();
  const text = input.value.trim();
  input.value = "";
  if (text) say(text);
}

$("composer").addEventListener("submit", submit);
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(event);
  if (event.key === "Escape" && chat.busy) chat.cancel();
});
$("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  api.useKey($("key").value.trim());
  for (const turn of chat.turns.filter((one) => one.problem?.status === 401)) chat.retry(turn);
  load();
});
$("retry").addEventListener("click", load);
$("home").addEventListener("click", () => visit(null));
$("new").addEventListener("click", () => {
  if (chat.turns.length) {
    open();
    selected = undefined; // so that the empty chat is a new place in the history
    visit(null);
  }
  if (!touch.matches) input.focus();
});
narrow.addEventListener("change", place);
addEventListener("popstate", restore);
addEventListener("pagehide", () => chat.save()); // with the order of each table
addSearch($("search"), $("found"), { find, onEntity: continueFrom });
if (!touch.matches) input.focus();
restore();
load();
