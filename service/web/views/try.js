// Try: one mail, and what several models make of it.

import { api } from "../base/api.js";
import { button, fill, h } from "../base/dom.js";
import { refreshTags, verdict } from "../base/mailbox.js";
import { attempt, notify } from "../base/notice.js";
import { emptyState, load, whileBusy } from "../base/states.js";
import { Draft } from "../editor/draft.js";
import { Editor } from "../editor/editor.js";
import { acceptDrops, fileButton } from "../mail/files.js";
import { fromFile, fromLesson, predict, storedLesson, teach } from "../mail/messages.js";
import { legend } from "../mail/shading.js";
import { answerCard } from "./answer.js";

// These outlive the view, so that the same mail can be tried again after a retrain.
const subject = h("input", { "aria-label": "Subject", placeholder: "Subject (optional)" });
const text = h("textarea", { "aria-label": "Text", placeholder: "Paste a mail, or drop an .eml" });
const chosen = new Set(["fast", "accurate"]);

export async function tryView(root, signal) {
  const [{ models }] = await Promise.all([api.get("models"), refreshTags()]);
  const trained = models.filter((model) => model.trained).map((model) => model.name);
  const results = h("div");
  let current = null;
  let editing = new AbortController();

  function compare(mail = current) {
    current = mail;
    editing.abort();
    if (!mail) return;
    const cards = trained.filter((m) => chosen.has(m)).map((m) => answerCard(mail.message, m));
    const correct = button("Teach this mail", () => load(results, edit));
    fill(
      results,
      h("header.heading", h("h2.clipped", mail.title), correct),
      cards.length ? h("div.answers", cards) : emptyState("Tick a model to see its answer"),
      legend({ highlights: false }),
    );
  }

  async function edit() {
    const { message, reply, lesson } = await startingPoint(current.message, signal);
    const draft = new Draft(lesson ?? reply);
    const store = async () => {
      await teach(message, draft);
      await refreshTags();
      notify("Taught: ", verdict(draft.toLesson()));
      compare();
    };
    const save = () => attempt(() => whileBusy(results, store));
    const actions = { saveLabel: "Teach", save, buttons: button("Cancel", () => compare()) };
    editing = new AbortController();
    const until = AbortSignal.any([signal, editing.signal]);
    const editor = new Editor({ message, reply, draft }, actions, until);
    const known = lesson && h("p.soft", "It is already a lesson, shown here as it was taught.");
    fill(results, h("header.heading", h("h2", "Teach this mail"), known), editor.element);
    results.scrollIntoView();
    editor.text.focus();
  }

  const about = h("p.soft", "Compare the models on one mail. Nothing is stored.");
  fill(root, h("header.heading", h("h1", "Try"), about), mailForm(trained, compare), results);
  text.focus();
}

/** Teaching replaces a mail's lesson, so it starts from that, and the text that it highlights. */
async function startingPoint(tried, signal) {
  const reply = await predict(tried);
  const lesson = await storedLesson(reply, signal);
  if (!lesson) return { message: tried, reply };
  const message = fromLesson(lesson);
  return { message, reply: await predict(message), lesson };
}

/** Calls `compare` with a new mail, or with nothing when only the models have changed. */
function mailForm(models, compare) {
  const open = async ([file]) => compare({ title: file.name, message: await fromFile(file) });
  const checkbox = (name) => {
    const onchange = () => (chosen.delete(name) || chosen.add(name), compare());
    return h(
      "label.inline",
      h("input", { type: "checkbox", checked: chosen.has(name), onchange }),
      name,
    );
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (!(subject.value + text.value).trim()) return notify("Paste a mail first, or open an .eml.");
    compare({ title: "Answers", message: { subject: subject.value, text: text.value } });
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  const form = h(
    "form.card.compose",
    { onsubmit, onkeydown },
    subject,
    text,
    h(
      "div.buttons",
      h("div.models", { role: "group", "aria-label": "Models" }, models.map(checkbox)),
      fileButton("Open an .eml", open),
      h("button.primary", "Compare"),
    ),
  );
  return acceptDrops(form, open);
}
