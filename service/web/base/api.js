// Calls to the service. Addresses are relative, so that a proxy may serve it under a prefix.

import { ask, field } from "./dialog.js";

const KEY = "whytag-key";
const mailbox = new URLSearchParams(location.search).get("mailbox");
const inMailbox = mailbox ? { mailbox } : {};
let keyPrompt = null;

export const api = {
  get: (path, query) => json("GET", path, { query: { ...inMailbox, ...query } }),
  getGlobal: (path, query) => json("GET", path, { query }),
  post: (path, body) => json("POST", path, { query: inMailbox, body }),
  put: (path, body) => json("PUT", path, { query: inMailbox, body }),
  patch: (path, body) => json("PATCH", path, { query: inMailbox, body }),
  delete: (path) => json("DELETE", path, { query: inMailbox }),
};

/** Yields the records of a JSON Lines reply as they arrive. */
export async function* lines(path, signal) {
  const response = await send("GET", path, { query: inMailbox, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = chunk.value.split("\n");
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop();
    yield* parts.map((line) => JSON.parse(line));
  }
}

export function pathOf(collection, name) {
  // A browser resolves "." and ".." in a path. The service trims the space that prevents it.
  return `${collection}/${encodeURIComponent(name.replace(/^\.\.?$/, "$& "))}`;
}

export function hasKey() {
  return sessionStorage.getItem(KEY) !== null;
}

export function forgetKey() {
  sessionStorage.removeItem(KEY);
}

async function json(method, path, options) {
  return (await send(method, path, options)).json();
}

async function send(method, path, options) {
  const { query, body, signal } = options;
  const headers = { "Content-Type": "application/json" };
  if (hasKey()) headers.Authorization = `Bearer ${sessionStorage.getItem(KEY)}`;
  const request = { method, headers, signal, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, request).catch(() => {
    throw new Error("The service does not answer. Check that it is running, and try again.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401 || problem.code === "key_scope") {
    keyPrompt ??= askForKey(problem).finally(() => (keyPrompt = null));
    if (await keyPrompt) return send(method, path, options);
    problem.detail = "This service needs a key.";
  }
  const error = new Error(problem.detail ?? `The service answered ${response.status}.`);
  throw Object.assign(error, { status: response.status, code: problem.code });
}

function askForKey(problem) {
  const refusal = hasKey() && problem.detail;
  forgetKey();
  return ask({
    title: "This service needs a key",
    text: "Whoever runs it makes one with “whytag keys create”. Only this tab keeps it.",
    fields: [field("Key", { name: "key", type: "password", pattern: "\\s*[!-~]+\\s*" })],
    error: refusal,
    action: "Continue",
    submit: ({ key }) => sessionStorage.setItem(KEY, key.trim()),
  });
}
