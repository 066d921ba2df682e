// The open mailbox: its settings, its tags, and how a tag looks.

import { api } from "./api.js";
import { h } from "./dom.js";

// Neighbours differ widely, and none is the yellow of the model's own shading.
const HUES = [255, 130, 320, 25, 185, 290, 220, 355];
const places = new Map();

export const mailbox = { tags: [] };

export async function refreshTags() {
  mailbox.tags = (await api.get("tags")).tags;
  for (const tag of mailbox.tags) placeOf(tag.name);
}

export function findTag(name) {
  return mailbox.tags.find((tag) => tag.name === name);
}

/** Names that differ only in case or normal form are one tag to the service. */
export function folded(name) {
  return name.normalize().trim().toLowerCase();
}

/** Tags stand in the order in which the page met them, so a new one moves no key or colour. */
export function placeOf(name) {
  if (!places.has(name)) places.set(name, places.size);
  return places.get(name);
}

export function hueOf(name) {
  return HUES[placeOf(name) % HUES.length];
}

export function chip(name) {
  return h("bdi.chip.tinted.clipped", { "--hue": hueOf(name), title: name }, name);
}

/** What a lesson says, in chips. */
export function verdict({ tags, not_tags }) {
  if (tags?.length) return tags.map(chip);
  return tags ? h("span.chip.none", "no tag") : not_tags.map((name) => [" not ", chip(name)]);
}
