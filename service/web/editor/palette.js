// The tags on offer for one mail, each with its key and its score.

import { button, h, meter } from "../base/dom.js";
import { count, percent } from "../base/format.js";
import { findTag, hueOf, placeOf } from "../base/mailbox.js";

export class TagPalette {
  static KEYS = 9;

  /** Of more tags than keys, the likeliest are offered. */
  constructor(reply, draft, press) {
    Object.assign(this, { draft, press, scores: new Map(Object.entries(reply.scores)) });
    const ranked = [...this.scores].sort(([, one], [, other]) => other - one).map(([name]) => name);
    const offered = new Set([...draft.given, ...draft.rejected]);
    for (const name of ranked) if (offered.size < TagPalette.KEYS) offered.add(name);
    this.names = [...offered].sort((one, other) => placeOf(one) - placeOf(other));
  }

  add(name) {
    if (!this.names.includes(name)) this.names.push(name);
  }

  rows() {
    if (!this.names.length) return h("p.soft", "No tags yet. Create the first one here.");
    return this.names.map((name, index) => this.#row(name, index + 1));
  }

  #row(name, number) {
    const [given, rejected] = [this.draft.given.has(name), this.draft.rejected.has(name)];
    const key = number <= TagPalette.KEYS && String(number);
    const score = this.scores.get(name);
    const content = [
      key ? h("kbd", key) : h("span"),
      h("span.about", h("bdi.name.clipped", name), h("small", rejected ? "rejected" : about(name))),
      h("span.score", score !== undefined && [percent(score), meter(score)]),
      h("span.tick", { "aria-hidden": "true" }, given ? "✓" : rejected && "✕"),
    ];
    return button(content, () => this.press(name), {
      class: `tag-row tinted${rejected ? " rejected" : ""}`,
      "aria-pressed": String(given),
      "aria-keyshortcuts": key,
      "data-focus": name,
      "--hue": hueOf(name),
    });
  }
}

function about(name) {
  const tag = findTag(name);
  if (!tag) return "new";
  return count(tag.lessons, "lesson") + (tag.quality ? ` · F1 ${percent(tag.quality.f1)}` : "");
}
