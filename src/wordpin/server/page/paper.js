// Prepares the printed exercise and the downloads. The server lays out both, so that they agree.
import { ask, byId, element, post } from "./common.js";
import { sheet, sheetName } from "./store.js";

const ENDINGS = { text: "txt", cloze: "txt", csv: "csv", anki: "apkg", jsonl: "jsonl" };

function content() {
  const items = sheet.items.map(({ heading, name, hint, request, sentences }) => ({ heading, name, hint, words: request.words, sentences }));
  return { title: (sheet.form.title ?? "").trim(), items, lists: sheet.lists };
}

export async function download() {
  const format = byId("format").value, own = content(), name = own.title || sheetName();
  const blob = await (await post("page/export", { ...own, name, format })).blob();
  element("a", { href: URL.createObjectURL(blob), download: `${name}.${ENDINGS[format]}` }).click();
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
  byId("gapless").textContent = exercise.without_gap.map((text) => `“${text}” lacks its word, so it is in no exercise or deck.`).join(" ");
  laidOut = key;
}
