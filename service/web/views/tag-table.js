// Each tag with its lessons, quality and threshold.

import { button, fill, h, meter } from "../base/dom.js";
import { count, percent } from "../base/format.js";
import { chip, folded, hueOf, mailbox } from "../base/mailbox.js";
import { attempt } from "../base/notice.js";
import { Paged } from "../base/paged.js";
import { emptyState } from "../base/states.js";
import {
  createTag,
  deleteTag,
  describeTag,
  mergeTag,
  renameTag,
  setThreshold,
} from "./tag-edits.js";

const COLUMNS = {
  Tag: null,
  Lessons: null,
  Precision: "Of the mail that gets the tag, the share that should",
  Recall: "Of the mail that should get the tag, the share that does",
  F1: "Precision and recall in one figure",
  Threshold: "The score from which the tag is given. At 1 it never is",
};

export class TagTable {
  #pages = new Paged(20, () => this.draw());
  #search = h("input", { type: "search", placeholder: "Find a tag", "aria-label": "Find a tag" });
  #title = h("h2");
  #content = h("div");

  constructor({ changed, showLessons }) {
    Object.assign(this, { changed, showLessons });
    this.#search.addEventListener("input", () => this.#pages.restart());
    const create = button("New tag", () => this.#edit(createTag));
    const heading = h("header", this.#title, this.#search, create);
    this.element = h("section.card.listing", { "aria-label": "Tags" }, heading, this.#content);
  }

  draw() {
    fill(this.#title, count(mailbox.tags.length, "tag"));
    const found = mailbox.tags.filter((tag) =>
      folded(tag.name).includes(folded(this.#search.value)),
    );
    if (!found.length) {
      const advice = h("p", "Create one here with a description, or while you teach a mail.");
      const title = mailbox.tags.length ? "No tag has that name" : "No tags yet";
      return fill(this.#content, emptyState(title, advice));
    }
    const heads = Object.entries(COLUMNS).map(([name, title]) => h("th", { title }, name));
    const head = h("thead", h("tr", heads, h("th", { "aria-label": "Actions" })));
    const rows = this.#pages.of(found).map((tag) => this.#row(tag));
    fill(this.#content, h("table.tags", head, h("tbody", rows)), this.#pages.footer(found));
  }

  #row(tag) {
    const named = (label) => ({
      "aria-label": `${label} ${tag.name}`,
      "data-focus": label + tag.id,
    });
    const action = (label, edit, lessonsToo) =>
      button(label, () => this.#edit(edit, tag, lessonsToo), { class: "quiet", ...named(label) });
    const threshold = h("input", {
      ...{ type: "number", min: 0, max: 1, step: "any", value: tag.threshold },
      ...named("Threshold of"),
      onchange: () =>
        threshold.reportValidity() && this.#edit(() => setThreshold(tag, threshold.value)),
    });
    const lessons = button(count(tag.lessons, "lesson"), () => this.showLessons(tag.name), {
      class: "link",
    });
    return h(
      "tr.tinted",
      { "--hue": hueOf(tag.name) },
      h(
        "th",
        { scope: "row" },
        chip(tag.name),
        tag.description && h("small.clipped", tag.description),
      ),
      h("td", lessons),
      qualityCells(tag.quality),
      h("td", { "data-label": "Threshold" }, threshold),
      h(
        "td.edits",
        action("Describe", describeTag),
        action("Rename", renameTag, true),
        mailbox.tags.length > 1 && action("Merge", mergeTag, true),
        action("Delete", deleteTag, true),
      ),
    );
  }

  #edit(edit, tag, lessonsToo = false) {
    return attempt(async () => (await edit(tag)) && this.changed({ lessonsToo }));
  }
}

function qualityCells(quality) {
  if (!quality) return h("td.soft", { colspan: 3 }, "Too few lessons to tell");
  return [
    h("td", { "data-label": "Precision" }, percent(quality.precision)),
    h("td", { "data-label": "Recall" }, percent(quality.recall)),
    h(
      "td",
      { "data-label": "F1" },
      h("span.figure", h("span", percent(quality.f1)), meter(quality.f1)),
    ),
  ];
}
