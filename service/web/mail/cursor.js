// Selecting with the arrow keys, which a browser offers only in text that can be edited.

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

export class Cursor {
  #text;
  #words = new Map();
  // Where the last selection ended, so that the next goes on from there after a highlight.
  #last = null;

  constructor(text) {
    this.#text = text;
  }

  get commands() {
    const sentences = this.#text.reply.sentences;
    const [before, after] = [
      (spans, { start }) => spans.findLast((span) => span.start < start),
      (spans, { end }) => spans.find((span) => span.end > end),
    ];
    return {
      ArrowRight: () => this.#move((now) => after(this.#nearWords(), now)),
      ArrowLeft: () => this.#move((now) => before(this.#nearWords(), now)),
      ArrowDown: () => this.#move((now) => after(sentences, now)),
      ArrowUp: () => this.#move((now) => before(sentences, now)),
      "Shift+ArrowRight": () => this.#grow((now) => after(this.#nearWords(), now)),
      "Shift+ArrowDown": () => this.#grow((now) => after(sentences, now)),
      "Shift+ArrowLeft": () => this.#shrink(this.#nearWords()),
      "Shift+ArrowUp": () => this.#shrink(sentences),
      Escape: () => getSelection().removeAllRanges(),
    };
  }

  #move(next) {
    const { start, end } = this.#text.part;
    const isOnShow = this.#last && this.#last.start >= start && this.#last.start < end;
    const span = next(this.#text.selection() ?? (isOnShow ? this.#last : { start, end: start }));
    if (span) this.#text.select((this.#last = span));
  }

  #grow(next) {
    const start = this.#text.selection()?.start;
    this.#move((now) => {
      const span = next(now);
      return span && { start: start ?? span.start, end: span.end };
    });
  }

  #shrink(spans) {
    this.#move(({ start, end }) => {
      const last = spans.findLast((span) => span.end < end && span.end > start);
      return last && { start, end: last.end };
    });
  }

  /** The words of the part on show and of those beside it, so that the cursor can cross over. */
  #nearWords() {
    const { parts, part } = this.#text;
    const index = parts.indexOf(part);
    return parts.slice(Math.max(index - 1, 0), index + 2).flatMap((near) => this.#wordsOf(near));
  }

  #wordsOf(part) {
    if (!this.#words.has(part)) {
      const words = [];
      const text = this.#text.reply.text.slice(part.start, part.end);
      for (const { index, segment, isWordLike } of segmenter.segment(text)) {
        const start = part.start + index;
        if (isWordLike) words.push({ start, end: start + segment.length });
      }
      this.#words.set(part, words);
    }
    return this.#words.get(part);
  }
}
