// Cuts a stretch of the analysed text into runs that look alike.

import { h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { hueOf } from "../base/mailbox.js";

const FAINTEST_WORD = 0.2;

/** Every span of evidence in a reply, with its tag. */
export function evidenceOf(reply) {
  return Object.entries(reply.evidence).flatMap(([tag, spans]) =>
    spans.map(({ start, end }) => ({ tag, start, end })),
  );
}

/** Elements whose text, joined, is exactly the stretch: a selection's offsets rest on that. */
export function shade(reply, highlights, stretch) {
  const layers = [reply.sentences, likelyWords(reply.tokens), evidenceOf(reply), highlights];
  const covers = layers.map((spans) => cover(spans, stretch));
  const endingAt = Map.groupBy(highlights, (highlight) => highlight.end);
  const peak = reply.sentences.reduce((most, { attention }) => Math.max(most, attention), 0);
  const runs = [];
  for (let start = stretch.start, end = start + 1; end <= stretch.end; end++) {
    const [first, next] = [start - stretch.start, end - stretch.start];
    const goesOn = covers.every((spans) => spans[first] === spans[next]);
    if (goesOn && end < stretch.end && !endingAt.has(end)) continue;
    const over = covers.map((spans) => spans[first]);
    runs.push(run(reply.text.slice(start, end), over, peak), endingAt.get(end)?.map(label));
    start = end;
  }
  return runs;
}

function likelyWords(tokens) {
  return (tokens?.rationale ?? []).flatMap((chance, index) =>
    chance < FAINTEST_WORD ? [] : { start: tokens.start[index], end: tokens.end[index], chance },
  );
}

/** For each character of the stretch, the last span that lies over it. */
function cover(spans, { start, end }) {
  const over = new Array(end - start);
  for (const span of spans) {
    if (span.end > start) over.fill(span, Math.max(span.start - start, 0), span.end - start);
  }
  return over;
}

function run(text, [sentence, word, evidence, highlight], peak) {
  if (highlight) return h("mark.tinted", { "--hue": hueOf(highlight.tag) }, text);
  const facts = [
    sentence && `Sentence: ${percent(sentence.attention)} of the attention`,
    word && `Word: ${percent(word.chance)} likely to be highlighted`,
    evidence && `Evidence for ${evidence.tag}`,
  ];
  const looks = {
    class: evidence && "evidence tinted",
    title: facts.filter(Boolean).join("\n"),
    "--attention": sentence && sentence.attention / peak,
    "--chance": word?.chance,
    "--hue": evidence && hueOf(evidence.tag),
  };
  return h("span.run", looks, text);
}

/** The name is drawn by the style sheet, so that it is no part of the text. */
function label({ tag }) {
  return h("span.label.tinted.clipped", { "data-tag": tag, "--hue": hueOf(tag) });
}

export function legend({ highlights }) {
  return h(
    "ul.legend",
    h("li", h("span.run", { "--attention": 1 }, "Sentence"), " by attention"),
    h("li", h("span.run", { "--chance": 0.9 }, "Word"), " you might highlight"),
    h("li", h("span.run.evidence.tinted", "Evidence"), " for a tag"),
    highlights && h("li", h("mark.tinted", "Highlight"), " of yours"),
  );
}
