// Messages as the service takes them, and what the page asks about one.
// JavaScript counts in UTF-16 units, so every call with offsets says so.

import { api, lines, pathOf } from "../base/api.js";

export function classify(message, model) {
  return api.post("classify", { ...message, model, offsets: "utf16" });
}

/** By the mailbox's default model or, while that cannot answer, by `fast`, which always can. */
export function predict(message) {
  return classify(message).catch((error) => {
    if ([409, 429, 503].includes(error.status)) return classify(message, "fast");
    throw error;
  });
}

export function teach(message, draft) {
  return api.post("feedback", { ...message, ...draft.toLesson(), offsets: "utf16" });
}

/** The lesson that a classified mail already is, or null. */
export async function storedLesson(reply, signal) {
  const id = reply.id ?? (await idOfText(reply.text, signal));
  if (!id) return null;
  return api.get(pathOf("feedback", id), { offsets: "utf16" }).catch((error) => {
    if (error.code !== "lesson_not_found") throw error;
    return null;
  });
}

/** A mail without an id is stored under a hash of its text, which only the service can make. */
async function idOfText(analysed, signal) {
  let found = null;
  for await (const { id, subject, text } of lines("feedback", signal)) {
    if ((subject ? `${subject}\n\n${text}` : text) === analysed) found = id;
  }
  return found;
}

/** Undoes a lesson, and puts its mail back into the pool. Harmless to repeat after a failure. */
export async function unteach(message) {
  await api.delete(pathOf("feedback", message.id)).catch((error) => {
    if (error.code !== "lesson_not_found") throw error;
  });
  return api.post("pool", { items: [message] });
}

export function fromLesson({ id, subject, text, sender, recipients, list_id }) {
  return { id, subject, text, sender, recipients, list_id };
}

/** A suggestion's text is the subject, a blank line and the body. */
export function fromSuggestion(suggestion) {
  const { text, body_start } = suggestion;
  const subject = body_start ? text.slice(0, body_start - 2) : null;
  return fromLesson({ ...suggestion, subject, text: text.slice(body_start) });
}

export function fromFile(file) {
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([file]));
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve({ eml: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
  });
}
