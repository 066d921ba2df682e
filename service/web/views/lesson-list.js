// The mailbox's lessons, newest first. Only a line of each is kept, however long the mail.

import { lines } from "../base/api.js";
import { button, fill, h } from "../base/dom.js";
import { count, excerpt } from "../base/format.js";
import { chip, folded, verdict } from "../base/mailbox.js";
import { Paged } from "../base/paged.js";
import { emptyState, load } from "../base/states.js";

export class LessonList {
  #pages = new Paged(8, () => this.#draw());
  #search = h("input", {
    type: "search",
    placeholder: "Find a lesson",
    "aria-label": "Find a lesson",
  });
  #title = h("h2", "Lessons");
  #content = h("div");
  #lessons = [];
  #tag = null;

  constructor(signal) {
    this.signal = signal;
    this.#search.addEventListener("input", () => this.#pages.restart());
    const heading = h("header", this.#title, this.#search);
    this.element = h("section.card.listing", { "aria-label": "Lessons" }, heading, this.#content);
  }

  refresh() {
    return load(this.#content, async () => {
      const lessons = [];
      for await (const lesson of lines("feedback", this.signal)) lessons.push(summarise(lesson));
      this.#lessons = lessons.reverse();
      this.#tag = null;
      this.#draw();
    });
  }

  showOnly(tag) {
    this.#tag = tag;
    this.#pages.restart();
    this.element.scrollIntoView({ block: "nearest" });
  }

  #draw() {
    const wanted = folded(this.#search.value);
    const found = this.#lessons.filter(
      ({ tags, words }) => (!this.#tag || tags?.includes(this.#tag)) && words.includes(wanted),
    );
    const all = button("Show all", () => this.showOnly(null), { class: "quiet" });
    fill(this.#title, count(found.length, "lesson"), this.#tag && [" ", chip(this.#tag), all]);
    if (found.length) {
      const list = h("ul.lessons", this.#pages.of(found).map(row));
      fill(this.#content, list, this.#pages.footer(found));
    } else if (this.#lessons.length) {
      const advice = h("p", "The search covers senders, subjects, tags and opening words.");
      fill(this.#content, emptyState("No lesson matches", advice));
    } else {
      fill(this.#content, emptyState("No lessons yet", h("a", { href: "#teach" }, "Teach a mail")));
    }
  }
}

function summarise({ id, subject, text, sender, tags, not_tags }) {
  const [title, opening] = [excerpt(subject ?? ""), excerpt(text, 200)];
  const words = folded([title, opening, sender, tags].join(" "));
  return { id, title, opening, tags, not_tags, words };
}

function row(lesson) {
  const about = h(
    "span.about",
    h("bdi.name.clipped", lesson.title || lesson.opening || "An empty mail"),
    lesson.title && h("small.clipped", lesson.opening),
  );
  const href = `#lesson?${new URLSearchParams({ id: lesson.id })}`;
  return h("li", h("a", { href }, about, h("span.verdict", verdict(lesson))));
}
