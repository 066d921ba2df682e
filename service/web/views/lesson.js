// An earlier lesson, opened to be corrected or forgotten.

import { api, pathOf } from "../base/api.js";
import { ask } from "../base/dialog.js";
import { button, fill, h } from "../base/dom.js";
import { refreshTags, verdict } from "../base/mailbox.js";
import { attempt, notify } from "../base/notice.js";
import { whileBusy } from "../base/states.js";
import { Draft } from "../editor/draft.js";
import { Editor } from "../editor/editor.js";
import { fromLesson, predict, teach, unteach } from "../mail/messages.js";

export async function lessonView(root, signal, query) {
  const lesson = await api.get(pathOf("feedback", query.get("id") ?? ""), { offsets: "utf16" });
  const [message, draft] = [fromLesson(lesson), new Draft(lesson)];
  const [reply] = await Promise.all([predict(message), refreshTags()]);

  function leave(...news) {
    notify(news);
    location.hash = "tags";
  }

  async function correct() {
    await teach(message, draft);
    leave("Corrected: ", verdict(draft.toLesson()));
  }

  function forget() {
    ask({
      title: "Forget this lesson?",
      text: "Its tags and highlights are lost, and the mail goes back into the pool.",
      action: "Forget",
      danger: true,
      submit: () => unteach(message).then(() => leave("The lesson is forgotten.")),
    });
  }

  const save = () => attempt(() => whileBusy(root, correct));
  const actions = { saveLabel: "Save", save, buttons: button("Forget…", forget) };
  const editor = new Editor({ message, reply, draft }, actions, signal);
  const taught = h("p.soft", `Taught ${new Date(lesson.time).toLocaleString()}`);
  const back = h("a", { href: "#tags" }, "Back to the tags");
  fill(root, h("header.heading", h("h1", "Correct a lesson"), taught, back), editor.element);
  editor.text.focus();
}
