// Building elements. A string always becomes a text node, so no mail or name is ever markup.

/** `h("p.note", { title: "…", onclick, "--hue": 40 }, "text", element)`; attributes are optional. */
export function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (!isShown(value)) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value);
  }
  element.classList.add(...classes);
  fill(element, children);
  return element;
}

/** Replaces the children. Focus passes to the new element with the same `data-focus`. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  element.replaceChildren();
  for (const child of children.flat(Infinity).filter(isShown)) element.append(child);
  if (focused) element.querySelector(`[data-focus="${CSS.escape(focused)}"]`)?.focus();
}

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** A button that shows the key which does the same. */
export function keyButton(label, key, onclick, attributes = {}) {
  const hint = h("kbd", { "aria-hidden": "true" }, key);
  const marks = { "aria-keyshortcuts": key, "data-focus": key };
  return button([label, hint], onclick, { ...marks, ...attributes });
}

export function meter(share) {
  return h("span.meter", { "--share": share, "aria-hidden": "true" });
}

function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}
