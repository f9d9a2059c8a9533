// The server's routes, by URLs relative to the page.

const MOST_MESSAGES = 41; // the model reads no more
const MOST_BYTES = 900_000;
const PROBLEMS = {
  0: "The server cannot be reached.",
  401: "This server needs an API key.",
  413: "That message is too long.",
  503: "The server is busy. Try again in a moment.",
};

let key = ""; // in memory alone

export class Refusal extends Error {
  constructor(status, reason) {
    super(PROBLEMS[status] ?? reason ?? `The server answered ${status}.`);
    this.status = status;
  }
}

export function useKey(given) {
  key = given;
}

export function hasKey() {
  return Boolean(key);
}

export async function suggestions() {
  return (await call("v1/suggestions")).questions;
}

export async function entities(q) {
  return (await call(`v1/entities?${new URLSearchParams({ q, limit: 8 })}`)).entities;
}

/** Old turns are left out, so that a long conversation is never refused. */
export function explain(conversation, starts) {
  let messages = conversation.slice(-MOST_MESSAGES);
  const body = () => JSON.stringify({ messages, starts });
  while (messages.length > 1 && new Blob([body()]).size > MOST_BYTES) messages = messages.slice(2);
  return call("v1/explain", { method: "POST", body: body() }, { "Content-Type": "application/json" });
}

async function call(url, options = {}, headers = {}) {
  headers["X-Requested-With"] = "walktalk"; // shows that this is the server's own page, behind any proxy
  if (key) headers.Authorization = `Bearer ${key}`;
  const response = await fetch(url, { ...options, headers }).catch(() => null);
  const body = await response?.json().catch(() => null);
  if (response?.ok && body) return body;
  const reason = [body?.error?.message, body?.error, body?.detail].find((text) => typeof text === "string");
  throw new Refusal(response && !response.ok ? response.status : 0, reason);
}
