// Changes to a tag. Each resolves to whether it was made.

import { api, pathOf } from "../base/api.js";
import { ask, field } from "../base/dialog.js";
import { count } from "../base/format.js";
import { folded, mailbox } from "../base/mailbox.js";
import { notify } from "../base/notice.js";

const DESCRIPTION_HELP = "A description lets a tag start before it has lessons.";

export function createTag() {
  return ask({
    title: "New tag",
    text: DESCRIPTION_HELP,
    fields: [field("Name", { name: "name", pattern: ".*\\S.*" }), descriptionField()],
    action: "Create",
    submit({ name, description }) {
      if (named(name)) throw new Error("That tag exists already.");
      return api.put(pathOf("tags", name), { description: description.trim() || null });
    },
  });
}

export function describeTag(tag) {
  return ask({
    title: `Describe “${tag.name}”`,
    text: DESCRIPTION_HELP,
    fields: descriptionField(tag.description),
    action: "Save",
    submit: ({ description }) => api.put(path(tag), { description: description.trim() || null }),
  });
}

export function renameTag(tag) {
  return ask({
    title: `Rename “${tag.name}”`,
    fields: field("New name", { name: "name", value: tag.name }),
    action: "Rename",
    submit({ name }) {
      // The service would merge them, which cannot be undone.
      if ((named(name) ?? tag) !== tag) throw new Error("That tag exists. Use Merge to join them.");
      return api.patch(path(tag), { name });
    },
  });
}

export function mergeTag(tag) {
  const others = mailbox.tags.filter((other) => other !== tag).map((other) => other.name);
  return ask({
    title: `Merge “${tag.name}”`,
    text: `The other tag will take over ${count(tag.lessons, "lesson")}. This cannot be undone.`,
    fields: field("Into", { name: "name" }, others),
    action: "Merge",
    danger: true,
    submit({ name }) {
      if ((named(name) ?? tag) === tag) throw new Error("Name another of this mailbox's tags.");
      return api.patch(path(tag), { name });
    },
  });
}

export function deleteTag(tag) {
  return ask({
    title: `Delete “${tag.name}”?`,
    text: `It will leave ${count(tag.lessons, "lesson")}, with its highlights. This cannot be undone.`,
    action: "Delete",
    danger: true,
    submit: () => api.delete(path(tag)),
  });
}

/** An empty field resets it. */
export async function setThreshold(tag, typed) {
  const { threshold } = await api.put(path(tag), { threshold: typed ? Number(typed) : null });
  notify(threshold === 1 ? "The tag is never given." : `The tag is given from ${threshold}.`);
  return true;
}

function descriptionField(value) {
  return field("Description (optional)", { name: "description", required: false, value });
}

function named(name) {
  return mailbox.tags.find((tag) => folded(tag.name) === folded(name));
}

function path(tag) {
  return pathOf("tags", tag.name);
}
