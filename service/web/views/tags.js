// Tags: the mailbox's tags, its lessons and its models.

import { fill, h } from "../base/dom.js";
import { refreshTags } from "../base/mailbox.js";
import { LessonList } from "./lesson-list.js";
import { ModelPanel } from "./models.js";
import { TagTable } from "./tag-table.js";

export async function tagsView(root, signal) {
  const lessons = new LessonList(signal);
  const models = new ModelPanel(signal);
  const table = new TagTable({ changed: refresh, showLessons: (tag) => lessons.showOnly(tag) });

  async function refresh({ lessonsToo }) {
    await refreshTags();
    table.draw();
    models.refresh();
    if (lessonsToo) lessons.refresh();
  }

  await refresh({ lessonsToo: true });
  const about = h("p.soft", "Quality is estimated from your own lessons.");
  const heading = h("header.heading", h("h1", "Tags"), about);
  fill(root, heading, table.element, h("div.columns", lessons.element, models.element));
}
