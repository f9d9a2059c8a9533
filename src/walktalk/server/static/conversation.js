// The conversation. The server keeps none, so each request carries it, and the tab's session storage keeps it.
//
// A turn has the user's `text`, perhaps a `query` that says what the text means, and a `state`: "queued", "pending",
// "answered", "failed", or "held" behind one that failed. An answered turn has what was `said`. Its whole explanation,
// `shown`, can be megabytes, so that is not stored, and is asked for again after a reload.

import * as api from "./api.js";

const STORED = `walktalk ${location.pathname}`;
const KEPT = 5; // conversations, so that Back undoes "New chat"

export class Conversation {
  id;
  turns;
  #on;
  #request = null;

  /** The stored conversation with this id, or else an empty one. `on` has `change()` and `answer(turn)`. */
  constructor(id, on) {
    [this.id, this.#on] = [id, on];
    this.turns = stored().find((chat) => chat.id === id)?.turns ?? [];
    this.#stop("The page was left before the answer came.");
  }

  static latest() {
    return stored().at(-1)?.id;
  }

  get busy() {
    return this.turns.some((turn) => turn.state === "pending");
  }

  get last() {
    return this.turns.findLast((turn) => turn.state === "answered");
  }

  /** Messages are sent one at a time, since each may lean on the answer to the one before. */
  say(text, query, more = {}) {
    const id = 1 + Math.max(0, ...this.turns.map((turn) => turn.id));
    this.turns.push({ id, text: text.toWellFormed(), query, state: "queued", ...more });
    this.#next();
  }

  /** Ask again with another reading. It takes the turn's place, unless later turns have built on that. */
  reread(turn, query) {
    this.turns = this.turns.filter((other) => other.correcting !== turn.id || other.state !== "failed");
    const replaces = turn === this.turns.at(-1) ? turn.id : undefined;
    const correction = turn.correction ?? { asked: turn.shown.asked, readings: readingsOf(turn.shown.answer) };
    this.say(turn.text, query, { correcting: turn.id, replaces, correction });
  }

  /** Send a failed turn again, and then those that were held behind it. */
  retry(turn) {
    const from = this.turns.indexOf(turn);
    const end = this.turns.findIndex((other, at) => at > from && other.state !== "held");
    const again = this.turns.splice(from, (end < 0 ? this.turns.length : end) - from);
    this.turns.push(...again.map((one) => Object.assign(one, { state: "queued", problem: undefined })));
    this.#next();
  }

  remove(turn) {
    this.turns = this.turns.filter((other) => other !== turn);
    this.#changed();
  }

  cancel() {
    this.#stop("Cancelled.");
    this.#changed();
  }

  /** Fetch again the explanation of a turn that was restored. */
  async explain(turn) {
    keep(turn, await api.explain(this.#messages(turn)));
    this.#changed();
  }

  save() {
    const own = { id: this.id, turns: this.turns.map(({ shown, ...turn }) => turn) };
    store([...stored().filter((chat) => chat.id !== this.id), own].slice(-KEPT));
  }

  #messages(turn) {
    const earlier = this.turns.slice(0, this.turns.indexOf(turn));
    const user = ({ text, query }) => ({ role: "user", content: text, query });
    const pair = (one) => [user(one), { role: "assistant", content: one.said.reply }];
    return [...earlier.filter((one) => one.state === "answered" && one.id !== turn.replaces).flatMap(pair), user(turn)];
  }

  async #next() {
    const turn = this.busy ? null : this.turns.find((one) => one.state === "queued");
    if (!turn) return this.#changed();
    turn.state = "pending";
    if (turn.replaces !== this.last?.id) turn.replaces = undefined;
    const { signal } = (this.#request = new AbortController());
    this.#changed();
    try {
      keep(turn, await api.explain(this.#messages(turn), signal));
    } catch (problem) {
      if (signal.aborted) return;
      this.#stop(problem.message, problem.status);
      return this.#changed();
    }
    turn.state = "answered";
    this.turns = this.turns.filter((one) => one.id !== turn.replaces);
    this.#next();
    this.#on.answer(turn);
  }

  #stop(message, status) {
    this.#request?.abort();
    for (const turn of this.turns) {
      if (turn.state === "pending") Object.assign(turn, { state: "failed", problem: { message, status } });
      if (turn.state === "queued") turn.state = "held";
    }
  }

  #changed() {
    this.save();
    this.#on.change();
  }
}

/** The reading that was answered, if any was, and then the next likeliest. */
export function readingsOf({ reading, query, alternatives }) {
  return [...(query ? [{ reading, query }] : []), ...alternatives];
}

function keep(turn, shown) {
  const { answer, question, mentions, reply_mentions, choices, card } = (turn.shown = shown);
  const named = mentions.filter((mention) => mention.message === question.message);
  turn.said = { reply: answer.reply, reading: !card && answer.reading, named, linked: reply_mentions, choices };
}

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED)) ?? [];
  } catch {
    return []; // the browser allows no storage
  }
}

function store(chats) {
  try {
    sessionStorage.setItem(STORED, JSON.stringify(chats));
  } catch {
    if (chats.length > 1) store(chats.slice(1)); // the storage is full, or else the page does without
  }
}
