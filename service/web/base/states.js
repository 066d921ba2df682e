// What stands in for content that is absent, on its way or out of reach.

import { button, fill, h } from "./dom.js";

export function emptyState(title, ...advice) {
  return h("div.state", h("h2", title), advice);
}

/** Runs `work`, which fills `root`. Meanwhile what was there is dimmed; a failure offers a retry. */
export async function load(root, work) {
  if (!root.hasChildNodes()) fill(root, h("p.state.loading", "Loading…"));
  try {
    await whileBusy(root, work);
  } catch (error) {
    const retry = button("Try again", () => load(root, work));
    const reason = h("p", { role: "alert" }, error.message);
    fill(root, emptyState("This could not be loaded", reason, retry));
  }
}

/** A busy element takes no clicks and the page no shortcuts, so nothing is sent twice. */
export async function whileBusy(element, work) {
  element.ariaBusy = "true";
  try {
    await work();
  } finally {
    element.ariaBusy = null;
  }
}
