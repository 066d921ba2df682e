// A lesson in the making.

import { mailbox } from "../base/mailbox.js";

export class Draft {
  /** From a stored lesson, or from `{ tags }` as a model predicted them. */
  constructor({ tags, not_tags = [], rationales = [] }) {
    this.given = new Set(tags);
    this.rejected = new Set(not_tags);
    this.highlights = rationales.map(({ tag, start, end }) => ({ tag, start, end }));
    this.initial = new Set(tags);
    this.saysNone = tags?.length === 0 && not_tags.length > 0;
  }

  give(tag) {
    if (mailbox.exclusive) {
      for (const other of this.given) if (other !== tag) this.#take(other);
    }
    this.given.add(tag);
    this.rejected.delete(tag);
  }

  toggle(tag) {
    if (this.given.has(tag)) this.#take(tag);
    else this.give(tag);
  }

  toggleRejection(tag) {
    if (this.rejected.delete(tag)) return;
    this.#take(tag);
    this.rejected.add(tag);
  }

  rejectInitial() {
    for (const tag of this.initial) this.#take(tag);
  }

  sayNone() {
    for (const tag of this.given) this.#take(tag);
    this.saysNone = true;
  }

  highlight({ tag, start, end }) {
    this.give(tag);
    if (!this.hasHighlight({ tag, start, end })) this.highlights.push({ tag, start, end });
  }

  hasHighlight({ tag, start, end }) {
    return this.highlights.some((old) => old.tag === tag && old.start === start && old.end === end);
  }

  removeHighlight(highlight = this.highlights.at(-1)) {
    this.highlights = this.highlights.filter((other) => other !== highlight);
  }

  /** Rejections alone leave `tags` out, and so say nothing of the other tags. */
  toLesson() {
    const onlyRejects = this.rejected.size > 0 && this.given.size === 0 && !this.saysNone;
    return {
      tags: onlyRejects ? undefined : [...this.given],
      not_tags: [...this.rejected],
      rationales: this.highlights,
    };
  }

  /** To take away a tag that the mail came with is to reject it. */
  #take(tag) {
    this.given.delete(tag);
    this.highlights = this.highlights.filter((highlight) => highlight.tag !== tag);
    if (this.initial.has(tag)) this.rejected.add(tag);
  }
}
