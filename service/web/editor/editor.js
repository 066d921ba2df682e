// One mail beside its tags and highlights, for teaching it or correcting its lesson.

import { fill, h, keyButton } from "../base/dom.js";
import { excerpt } from "../base/format.js";
import { verdict } from "../base/mailbox.js";
import { listenForKeys } from "../base/shortcuts.js";
import { Cursor } from "../mail/cursor.js";
import { evidenceOf, legend } from "../mail/shading.js";
import { MailText } from "../mail/text.js";
import { highlightList } from "./highlights.js";
import { showKeys } from "./keys.js";
import { TagPalette } from "./palette.js";
import { tagPicker } from "./picker.js";

export class Editor {
  #tags = h("div.tag-rows");
  #finder = h("div.finder");
  #hint = h("p.hint");
  #reasons = h("div.card.reasons");
  #verdict = h("span.verdict");

  /** `mail` is `{ message, reply, draft }`. `save` stores the draft; `buttons` follow its own. */
  constructor(mail, { saveLabel, save, buttons }, signal) {
    Object.assign(this, mail, { save });
    this.text = new MailText(this.reply);
    this.palette = new TagPalette(this.reply, this.draft, (tag) => this.#press(tag));
    const commands = this.#commands();
    const actions = [
      keyButton(saveLabel, "Enter", commands.Enter, { class: "primary" }),
      this.#verdict,
      keyButton("Reject", "R", commands.r, { disabled: !this.draft.initial.size }),
      keyButton("No tag", "N", commands.n),
      buttons,
    ];
    this.element = this.#layOut(actions);
    this.#closeFinder();
    this.#change(() => {});
    listenForKeys(commands, signal);
    document.addEventListener("selectionchange", () => this.#drawHint(), { signal });
  }

  #commands() {
    const commands = {
      ...new Cursor(this.text).commands,
      Enter: () => this.save(),
      n: () => (this.#change(() => this.draft.sayNone()), this.save()),
      r: () => this.#change(() => this.draft.rejectInitial()),
      e: () => this.#acceptEvidence(),
      t: () => this.#openFinder(),
      Backspace: () => this.#change(() => this.draft.removeHighlight()),
      "?": showKeys,
      "Shift+?": showKeys,
    };
    for (let key = 1; key <= TagPalette.KEYS; key++) {
      const withTag = (act) => () =>
        this.palette.names[key - 1] && act(this.palette.names[key - 1]);
      commands[key] = withTag((tag) => this.#press(tag));
      commands[`Shift+${key}`] = withTag((tag) =>
        this.#change(() => this.draft.toggleRejection(tag)),
      );
    }
    return commands;
  }

  #layOut(actions) {
    const { model, truncated } = this.reply;
    const notes = [`Read by ${model.name}`, truncated && "in part", model.stale && "out of date"];
    const heading = h(
      "header",
      h("bdi.clipped", this.message.sender ?? "No sender"),
      h("span.soft", notes.filter(Boolean).join(", ")),
    );
    const keys = keyButton("Keys", "?", showKeys, { class: "quiet" });
    // A click on a button must leave the selection, and the focus, in the mail.
    const onmousedown = (event) => event.target.closest("button") && event.preventDefault();
    return h(
      "div.editor",
      { onmousedown },
      h("article.card.mail", heading, this.text.element, legend({ highlights: true })),
      h(
        "section.card.palette",
        h("header", h("h2", "Tags"), keys),
        this.#hint,
        this.#tags,
        this.#finder,
      ),
      this.#reasons,
      h("div.actions", actions),
    );
  }

  #change(edit) {
    edit();
    this.text.draw(this.draft.highlights);
    fill(this.#tags, this.palette.rows());
    fill(this.#verdict, verdict(this.draft.toLesson()));
    const reasons = highlightList(this.reply.text, this.draft.highlights, this.#openEvidence(), {
      show: (span) => this.text.select(span),
      remove: (span) => this.#change(() => this.draft.removeHighlight(span)),
      accept: () => this.#acceptEvidence(),
    });
    fill(this.#reasons, reasons);
    this.#drawHint();
  }

  #drawHint() {
    const span = this.text.selection();
    const quote = span && excerpt(this.reply.text.slice(span.start, span.end), 32);
    this.#hint.classList.toggle("ready", Boolean(span));
    if (span) fill(this.#hint, "Pick the tag for ", h("q", quote));
    else fill(this.#hint, "Select the reason in the mail, then pick its tag.");
  }

  #press(tag, span = this.text.selection()) {
    getSelection().removeAllRanges();
    this.#change(() => (span ? this.draft.highlight({ tag, ...span }) : this.draft.toggle(tag)));
  }

  /** The model's evidence for the given tags, where it is not yet a highlight. */
  #openEvidence() {
    const isOpen = (span) => this.draft.given.has(span.tag) && !this.draft.hasHighlight(span);
    return evidenceOf(this.reply).filter(isOpen);
  }

  #acceptEvidence() {
    this.#change(() => this.#openEvidence().forEach((span) => this.draft.highlight(span)));
  }

  #openFinder() {
    const span = this.text.selection(); // Typing will take the selection away.
    const picker = tagPicker(this.palette.names, (tag) => {
      this.#closeFinder();
      this.text.focus();
      if (!tag) return span && this.text.select(span);
      this.palette.add(tag);
      if (span || !this.draft.given.has(tag)) this.#press(tag, span);
    });
    const quote = span && h("q", excerpt(this.reply.text.slice(span.start, span.end), 32));
    fill(this.#finder, quote && h("p.soft", "For ", quote), picker);
    picker.querySelector("input").focus();
  }

  #closeFinder() {
    const open = () => this.#openFinder();
    fill(this.#finder, keyButton("Find or create a tag", "T", open));
  }
}
