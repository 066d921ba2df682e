// Taking .eml files, chosen or dropped.

import { button, h } from "../base/dom.js";
import { attempt } from "../base/notice.js";

// The service's own limits on a mail's headers, and on a request.
const HEADER_BYTES = 2 ** 19;
const BODY_BYTES = 50 * 2 ** 20;
// An mbox's "From " line, which some programs also put at the top of an .eml.
const ENVELOPE = /^From (?![ \t]*:).*\r?\n/;
const NEXT_MAIL = /\nFrom \S+ .*\d:\d\d.*\r?\n[\w-]+:/;
const FIELD = /^[\w-]+[ \t]*:/;
const MAIL_FIELD = /^(from|to|subject|received|message-id|content-type|mime-version)[ \t]*:/im;

export function fileButton(label, take, { multiple = false } = {}) {
  const input = h("input", { type: "file", accept: ".eml,message/rfc822", hidden: true, multiple });
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // So that the same file can be chosen again.
    if (files.length) offer(files, take);
  });
  return [button(label, () => input.click()), input];
}

export function acceptDrops(element, take) {
  element.addEventListener("dragover", () => element.classList.add("dropping"));
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dropping");
    const files = [...event.dataTransfer.files];
    if (files.length) offer(files, take);
  });
  return element;
}

/** The service would read any bytes as one mail, so nothing is taken unless all are mails. */
function offer(files, take) {
  attempt(async () => {
    for (const file of files) {
      const fault = await faultOf(file).catch(() => "is a folder, or could not be read");
      if (!fault) continue;
      const advice = "For an mbox, a Maildir or a spreadsheet, run “whytag pool FILE”.";
      throw new Error(`${file.name} ${fault}. This page takes .eml files. ${advice}`);
    }
    await take(files);
  });
}

async function faultOf(file) {
  const start = (await file.slice(0, HEADER_BYTES).text()).trimStart();
  const [headers] = start.replace(ENVELOPE, "").split(/\n\r?\n/, 1);
  if (!FIELD.test(headers) || !MAIL_FIELD.test(headers)) return "is not a mail";
  const isMbox = ENVELOPE.test(start) && NEXT_MAIL.test(await file.slice(0, BODY_BYTES).text());
  return isMbox ? "holds several mails" : null;
}
