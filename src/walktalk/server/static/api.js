// The server's routes, by URLs relative to the page.

const MOST_MESSAGES = 41; // the model reads no more
const MOST_BYTES = 900_000;
const PATIENCE = 60; // seconds
const TOO_LONG = "That message is too long. Shorten it and send it again.";
const PROBLEMS = {
  unreachable: "The server cannot be reached.",
  late: `The server did not answer within ${PATIENCE} seconds.`,
  401: "This server needs an API key.",
  413: TOO_LONG,
  503: "The server is busy. Try again in a moment.",
};

let key = ""; // in memory alone

export class Refusal extends Error {
  /** `status` is HTTP's, or else "unreachable" or "late". */
  constructor(status, reason = `The server answered ${status}.`) {
    super(PROBLEMS[status] ?? (/^messages\.\d+\.content: .*at most/.test(reason) ? TOO_LONG : reason));
    this.status = status;
  }
}

export function useKey(given) {
  key = given;
}

export function hasKey() {
  return Boolean(key);
}

export function schema() {
  return call("v1/schema");
}

export async function suggestions() {
  return (await call("v1/suggestions")).questions;
}

export async function entities(q) {
  return (await call(`v1/entities?${new URLSearchParams({ q, limit: 8 })}`)).entities;
}

/** Old turns are left out, so that a long conversation is never refused. */
export function explain(conversation, signal) {
  let messages = conversation.slice(-MOST_MESSAGES);
  const body = () => JSON.stringify({ messages });
  while (messages.length > 1 && new Blob([body()]).size > MOST_BYTES) messages = messages.slice(2);
  return call("v1/explain", { method: "POST", body: body(), signal }, { "Content-Type": "application/json" });
}

async function call(url, options = {}, headers = {}) {
  headers["X-Requested-With"] = "walktalk"; // shows that this is the server's own page, behind any proxy
  if (key) headers.Authorization = `Bearer ${key}`;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * PATIENCE);
  const signal = AbortSignal.any([late.signal, options.signal].filter(Boolean));
  const response = await fetch(url, { ...options, headers, signal }).catch(() => null);
  const body = await response?.text().then(parsed).catch(() => null);
  clearTimeout(timer);
  if (response?.ok && body) return body;
  if (!response || response.ok) throw new Refusal(late.signal.aborted ? "late" : "unreachable");
  const reason = [body?.error?.message, body?.error, body?.detail].find((text) => typeof text === "string");
  throw new Refusal(response.status, reason);
}

/** An integer that is too long for a JavaScript number stays text, with all its digits. */
export function parsed(json) {
  const isRounded = (value, source) => Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(source);
  const exact = (_, value, { source } = {}) => (typeof value === "number" && isRounded(value, source) ? source : value);
  return JSON.parse(json, /[^.\d]\d{16}/.test(json) ? exact : undefined);
}
