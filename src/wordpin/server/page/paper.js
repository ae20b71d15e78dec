// Prepares the printed exercise and the downloads. The server lays out both, so that they agree.
import { ask, byId, element, post, saveAs } from "./common.js";
import { sheet, sheetName } from "./store.js";

const ENDINGS = { text: ".txt", cloze: "-gaps.txt", csv: ".csv", anki: ".apkg", jsonl: ".jsonl" };

export function contentOf({ form, items: words, lists }) {
  const items = words.map(({ heading, name, hint, request, sentences }) => ({ heading, name, hint, words: request.words, sentences }));
  return { title: (form.title ?? "").trim(), items, lists };
}

const content = () => contentOf(sheet);

export async function download() {
  const format = byId("format").value, own = content(), name = own.title || sheetName();
  const blob = await (await post("page/export", { ...own, name, format })).blob();
  saveAs(blob, `${name}${ENDINGS[format]}`);
}

let laidOut, latest = 0;

export async function layOut() {
  const key = JSON.stringify(content());
  if (key === laidOut) return;
  const turn = ++latest;
  // The browser's own Print cannot wait for the server, and must not give an earlier sheet.
  byId("worksheet").replaceChildren("This sheet is not ready. Press “Print worksheet” on the page.");
  laidOut = null;
  const exercise = await ask("page/exercise", content());
  if (turn < latest && laidOut) return; // A later layout has already arrived.
  const listed = (lines, className) => element("ol", { className }, ...lines.map((line) => element("li", {}, line)));
  byId("worksheet").replaceChildren(
    element("h1", {}, exercise.title),
    element("p", { className: "name" }, exercise.name_and_date),
    element("h2", {}, exercise.instruction),
    element("p", {}, exercise.bank.join(" · ")),
    listed(exercise.tasks, "tasks"),
    element("h2", { className: "key" }, ["Key", exercise.title].filter(Boolean).join(": ")),
    listed(exercise.key, "answers"),
    element("p", { className: "credit" }, exercise.credit));
  laidOut = key;
}
