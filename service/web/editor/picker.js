// A field that finds a tag among many, or names a new one.

import { fill, h } from "../base/dom.js";
import { chip, folded, mailbox } from "../base/mailbox.js";

const MATCHES_SHOWN = 6;

/** Calls `done` with the chosen name, or with nothing on Escape. */
export function tagPicker(draftNames, done) {
  const names = [...new Set([...mailbox.tags.map((tag) => tag.name), ...draftNames])];
  const list = h("ul.options", { id: "tag-options", role: "listbox", "aria-label": "Tags" });
  const input = h("input", {
    role: "combobox",
    "aria-label": "Tag name",
    "aria-controls": list.id,
    "aria-expanded": "true",
    placeholder: mailbox.closed ? "Find a tag" : "Type a name, then Enter",
    autocomplete: "off",
  });
  let options = [];
  let active = 0;

  function draw() {
    options = optionsFor(input.value, names);
    active = (active + options.length) % options.length || 0;
    const item = (name, index) => {
      const id = `tag-option-${index}`;
      const state = { id, role: "option", "aria-selected": String(index === active) };
      const label = names.includes(name) ? chip(name) : ["Create ", h("q", name)];
      return h("li", { ...state, onclick: () => done(name) }, label);
    };
    fill(list, options.map(item));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  const keys = {
    ArrowDown: () => (active++, draw()),
    ArrowUp: () => (active--, draw()),
    Enter: () => done(options[active]),
    Escape: () => done(),
  };
  input.addEventListener("input", () => ((active = 0), draw()));
  input.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.isComposing) return;
    event.preventDefault();
    keys[event.key]();
  });
  return h("div", input, list);
}

/** The closest matches first; then the name itself, if it may be a new tag. */
function optionsFor(typed, names) {
  const wanted = folded(typed);
  if (!wanted) return [];
  const matches = names.filter((name) => folded(name).includes(wanted));
  matches.sort((one, other) => one.length - other.length);
  const isNew = !mailbox.closed && !matches.some((name) => folded(name) === wanted);
  return [...matches.slice(0, MATCHES_SHOWN), ...(isNew ? [typed.normalize().trim()] : [])];
}
