// Teach: the suggested mail, one after another.

import { api } from "../base/api.js";
import { button, fill, h, keyButton } from "../base/dom.js";
import { count } from "../base/format.js";
import { refreshTags, verdict } from "../base/mailbox.js";
import { attempt, notify } from "../base/notice.js";
import { listenForKeys } from "../base/shortcuts.js";
import { emptyState, load, whileBusy } from "../base/states.js";
import { Draft } from "../editor/draft.js";
import { Editor } from "../editor/editor.js";
import { fromSuggestion, predict, teach, unteach } from "../mail/messages.js";
import { emptyPool } from "./empty-pool.js";

const STRATEGIES = { default: "Most useful", entropy: "Most doubtful", random: "Random" };
const MOST_SUGGESTIONS = 100;

export function teachView(root, signal) {
  return new Session(root, signal).next();
}

class Session {
  #status = h("p.soft");
  #stage = h("div");
  #strategy = "default";
  #skipped = new Set();
  #history = [];
  #waiting = 0;
  #mail = null;
  #shown = new AbortController();

  constructor(root, signal) {
    this.signal = signal;
    const options = Object.entries(STRATEGIES).map(([value, name]) => h("option", { value }, name));
    const onchange = (event) => ((this.#strategy = event.target.value), this.next());
    const order = h("label.inline", "Next mail", h("select", { onchange }, options));
    fill(root, h("header.heading", h("h1", "Teach"), this.#status, order), this.#stage);
    listenForKeys({ s: () => this.#skip(), u: () => this.#undo() }, signal);
  }

  next() {
    return load(this.#stage, async () => {
      this.#clear();
      const limit = Math.min(this.#skipped.size + 1, MOST_SUGGESTIONS);
      const query = { limit, strategy: this.#strategy, offsets: "utf16" };
      const { items, pool } = await api.get("suggestions", query);
      const suggestion = items.find((item) => !this.#skipped.has(item.id));
      this.#waiting = pool;
      if (!suggestion) return this.#showEnd();
      const message = fromSuggestion(suggestion);
      const reply = await predict(message);
      await refreshTags();
      this.#show({ message, reply, draft: new Draft(reply) });
    });
  }

  #clear() {
    this.#mail = null;
    this.#shown.abort();
    this.#shown = new AbortController();
  }

  #show(mail) {
    this.#clear();
    this.#mail = mail;
    const buttons = [keyButton("Skip", "S", () => this.#skip()), this.#undoButton()];
    const actions = { saveLabel: "Teach", save: () => this.#teach(), buttons };
    const editor = new Editor(mail, actions, AbortSignal.any([this.signal, this.#shown.signal]));
    this.#draw(editor.element);
    editor.text.focus();
  }

  #showEnd() {
    const again = () => (this.#skipped.clear(), this.next());
    const end = this.#waiting
      ? emptyState("You have skipped all that was suggested", button("Start again", again))
      : emptyPool(() => this.next());
    this.#draw(h("div.card", end, this.#history.length > 0 && h("p.undo", this.#undoButton())));
  }

  #draw(content) {
    const taught = this.#history.filter((step) => step.taught).length;
    const progress = taught ? ` · ${count(taught, "lesson")} taught` : "";
    fill(this.#status, `${count(this.#waiting, "mail")} waiting${progress}`);
    fill(this.#stage, content);
    scrollTo(0, 0);
  }

  #undoButton() {
    return keyButton("Undo", "U", () => this.#undo(), { disabled: !this.#history.length });
  }

  #act(work) {
    return attempt(() => whileBusy(this.#stage, work));
  }

  #teach() {
    const mail = this.#mail;
    return this.#act(async () => {
      await teach(mail.message, mail.draft);
      this.#history.push({ mail, taught: true });
      notify("Taught: ", verdict(mail.draft.toLesson()));
      await this.next();
    });
  }

  #skip() {
    if (!this.#mail) return;
    this.#skipped.add(this.#mail.message.id);
    this.#history.push({ mail: this.#mail, taught: false });
    this.next();
  }

  /** The mail comes back as it was left, ready to be taught differently. */
  #undo() {
    if (!this.#history.length) return;
    const { mail, taught } = this.#history.at(-1);
    return this.#act(async () => {
      if (taught) {
        this.#waiting = (await unteach(mail.message)).size;
        await refreshTags();
        notify("Undone. The mail is back in the pool.");
      }
      this.#history.pop();
      this.#skipped.delete(mail.message.id);
      this.#show(mail);
    });
  }
}
