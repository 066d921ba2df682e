// Which mailbox the page is about, and with which key.

import { api, forgetKey, hasKey } from "./base/api.js";
import { ask, field } from "./base/dialog.js";
import { button, h } from "./base/dom.js";
import { mailbox } from "./base/mailbox.js";
import { attempt } from "./base/notice.js";

export async function openMailbox() {
  try {
    Object.assign(mailbox, await api.get("mailbox"));
  } catch (error) {
    // The key is for all mailboxes, or for another one.
    if (["mailbox_missing", "key_mailbox"].includes(error.code)) await switchMailbox(error.message);
    throw error;
  }
  document.title = `${mailbox.name} · whytag`;
}

export function accountButtons() {
  const name = [h("span.soft", "Mailbox"), " ", h("bdi.clipped", mailbox.name ?? "…")];
  const switcher = button(name, () => attempt(switchMailbox), { class: "switcher" });
  return hasKey() ? [switcher, button("Forget key", signOut, { class: "quiet" })] : [switcher];
}

async function switchMailbox(reason = "A new name starts an empty mailbox.") {
  const { items } = await api.getGlobal("mailboxes", { limit: 1000 });
  const names = items.map((item) => item.name);
  await ask({
    title: "Open a mailbox",
    text: reason,
    fields: [field("Mailbox", { name: "mailbox", value: names.length === 1 && names[0] }, names)],
    action: "Open",
    submit: (values) => (location.search = new URLSearchParams(values)),
  });
}

function signOut() {
  forgetKey();
  location.reload();
}
