// Taking .eml files, chosen or dropped.

import { button, h } from "../base/dom.js";
import { attempt } from "../base/notice.js";

export function fileButton(label, take, { multiple = false } = {}) {
  const input = h("input", { type: "file", accept: ".eml,message/rfc822", hidden: true, multiple });
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // So that the same file can be chosen again.
    if (files.length) attempt(() => take(files));
  });
  return [button(label, () => input.click()), input];
}

export function acceptDrops(element, take) {
  element.addEventListener("dragover", () => element.classList.add("dropping"));
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dropping");
    const files = [...event.dataTransfer.files];
    if (files.length) attempt(() => take(files));
  });
  return element;
}
