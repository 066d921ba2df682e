// Numbers and quotations, as the page words them.

export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** The start of a text, on one line. */
export function excerpt(text, length = 120) {
  const start = [
    ...text
      .slice(0, 4 * length)
      .replace(/\s+/g, " ")
      .trim(),
  ];
  return start.length > length ? `${start.slice(0, length).join("")}…` : start.join("");
}
