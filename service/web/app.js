// Opens the mailbox, and shows the view that the address names.

import { accountButtons, openMailbox } from "./account.js";
import { h } from "./base/dom.js";
import { load } from "./base/states.js";
import { lessonView } from "./views/lesson.js";
import { tagsView } from "./views/tags.js";
import { teachView } from "./views/teach.js";
import { tryView } from "./views/try.js";

// A view fills its root. Its signal is aborted when the user leaves.
const VIEWS = new Map([
  ["teach", teachView],
  ["try", tryView],
  ["tags", tagsView],
  ["lesson", lessonView],
]);
let visit = new AbortController();

function showView() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [asked, query] = location.hash.slice(1).split("?");
  const name = VIEWS.has(asked) ? asked : "teach";
  const tab = name === "lesson" ? "tags" : name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
  }
  const root = h("div.view");
  document.querySelector("main").replaceChildren(root);
  load(root, async () => {
    try {
      await openMailbox();
    } finally {
      document.querySelector("#account").replaceChildren(...accountButtons());
    }
    await VIEWS.get(name)(root, signal, new URLSearchParams(query));
  });
}

addEventListener("hashchange", showView);
// A file dropped beside its target would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
showView();
