// The line that says what has just happened. Screen readers announce it.

import { button, fill, h } from "./dom.js";

const SHOWN_MILLISECONDS = 4000;
const region = document.querySelector("#notice");
let timer;

export function notify(...content) {
  show(h("div.notice", h("span", content)));
  timer = setTimeout(show, SHOWN_MILLISECONDS);
}

/** Does what the user asked for. A failure is shown until it is dismissed. */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    const dismiss = button("Dismiss", () => show());
    show(h("div.notice.failed", h("span", h("strong", "Not done. "), error.message), dismiss));
  }
}

function show(notice) {
  clearTimeout(timer);
  fill(region, notice);
}
