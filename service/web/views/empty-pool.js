// What Teach shows when no mail is waiting: how to bring some.

import { api } from "../base/api.js";
import { h } from "../base/dom.js";
import { count } from "../base/format.js";
import { mailbox } from "../base/mailbox.js";
import { notify } from "../base/notice.js";
import { emptyState } from "../base/states.js";
import { acceptDrops, fileButton } from "../mail/files.js";
import { fromFile } from "../mail/messages.js";

export function emptyPool(filled) {
  async function add(files) {
    let added = 0;
    try {
      for (const file of files) {
        added += (await api.post("pool", { items: [await fromFile(file)] })).ids.length;
        notify(`Added ${count(added, "mail")} of ${files.length}.`);
      }
    } finally {
      await filled();
    }
  }

  const url = new URL(".", location).href.replace(/\/$/, "");
  const command = `whytag pool inbox.mbox --mailbox=${quoted(mailbox.name)} --url=${quoted(url)}`;
  const state = emptyState(
    "No mail is waiting",
    h("p", "Drop .eml files here, or paste a mail in ", h("a", { href: "#try" }, "Try"), "."),
    fileButton("Choose .eml files", add, { multiple: true }),
    h("p", "For a whole mbox, Maildir or spreadsheet:"),
    h("code", command),
  );
  return acceptDrops(state, add);
}

/** The command is there to be pasted into a shell. */
function quoted(word) {
  return /^[\w@.:/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
