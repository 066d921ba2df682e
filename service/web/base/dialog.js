// Questions in a modal form.

import { button, h } from "./dom.js";

/** Resolves to whether `submit` succeeded. While it fails, the form stays and shows why. */
export function ask({ title, text, fields, action, danger, error, submit }) {
  const problem = h("p.problem", { role: "alert" }, error);
  const confirm = h(danger ? "button.danger" : "button.primary", action);
  const cancel = button("Cancel", () => dialog.close());
  const form = h("form", h("h2", title), text && h("p.soft", text), fields, problem);
  form.append(h("div.buttons", cancel, confirm));
  const dialog = h("dialog", { "aria-label": title }, form);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      dialog.close("done");
    } catch (failure) {
      problem.textContent = failure.message;
    }
    confirm.disabled = false;
  });
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input")?.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

/** A labelled input, which offers `choices` as the user types. */
export function field(label, attributes, choices) {
  const list = choices && `${attributes.name}-choices`;
  const options = choices?.map((value) => h("option", { value }));
  const input = h("input", { required: true, autocomplete: "off", list, ...attributes });
  return [h("label.field", label, input), choices && h("datalist", { id: list }, options)];
}
