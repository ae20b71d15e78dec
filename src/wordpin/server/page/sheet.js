// Draws each word's sentences, with the buttons that act on them.
import { button, byId, counted, element } from "./common.js";
import { editorOf, isOpen, NEW, opener, showDrafts, TRANSLATION } from "./editors.js";
import { chooser, gapsOf, marked } from "./gaps.js";
import { origin } from "./sources.js";
import { changeWord, isSaved, notify, sheet } from "./store.js";
import { placeOf, progress, redo } from "./writing.js";

const origins = new Map(); // This has the text that Source shows, for each sentence where it is open.
const originKey = ({ heading }, { text }) => placeOf(heading, text);

async function toggleOrigin(key, sentence) {
  if (!origins.delete(key)) origins.set(key, "Looking…");
  notify();
  const text = origins.has(key) && (await origin(sentence));
  if (origins.has(key)) origins.set(key, text);
  notify();
}

function drop(heading, number) {
  changeWord("Drop", heading, (item) => {
    item.sentences = item.sentences.filter(([own]) => own !== number);
    delete sheet.drafts[placeOf(heading, number)];
  });
}

function row(item, [number, sentence]) {
  const { heading } = item, { text } = sentence, gaps = gapsOf(item, sentence), key = originKey(item, sentence);
  const again = button("Redo", () => redo(heading, number), text);
  if (progress.redoing.has(placeOf(heading, number))) Object.assign(again, { ariaBusy: true, textContent: "Writing…" });
  // The style sheet hides Source unless the server shares its corpus.
  const source = Object.assign(button("Source", () => toggleOrigin(key, sentence), text), { className: "source", ariaExpanded: origins.has(key) });
  const tag = sentence.edited ? "edited" : sentence.real && "real";
  return element("li", {},
    element("span", { className: "sentence" }, ...marked(text, gaps), tag && element("span", { className: "tag" }, tag)),
    element("span", { className: "actions" }, again, button("Drop", () => drop(heading, number), text), opener("Edit", heading, number, text), source),
    editorOf(heading, number),
    sentence.edited && gaps && chooser(heading, number, text, gaps),
    origins.has(key) && element("p", { className: "origin" }, origins.get(key)));
}

function remove(heading) {
  changeWord("Remove word", heading, (item) => {
    sheet.items = sheet.items.filter((other) => other !== item);
    sheet.removed.push(heading);
  });
}

function section(item) {
  const { heading } = item;
  const another = button("Another", () => changeWord("Another", heading, (own) => (own.missing = (own.missing ?? 0) + 1)), heading);
  return element("section", { tabIndex: -1 },
    element("h2", {}, heading, item.hint && element("span", { className: "tag" }, item.hint)),
    editorOf(heading, TRANSLATION),
    element("p", { className: "problem" }, item.problem),
    element("ol", {}, ...item.sentences.map((own) => row(item, own))),
    item.missing > 0 && element("p", { className: "note" }, "Waiting…"),
    editorOf(heading, NEW),
    element("div", { className: "actions" },
      Object.assign(another, { className: "repeatable" }),
      opener("Type one", heading, NEW, heading),
      opener("Translation", heading, TRANSLATION, heading),
      button("Remove word", () => remove(heading), heading)));
}

// Returns everything that a word's section shows, except for the text in its editors.
function viewOf(item) {
  const rows = item.sentences.map(([number, sentence]) =>
    [gapsOf(item, sentence), isOpen(item.heading, number), progress.redoing.has(placeOf(item.heading, number)), origins.get(originKey(item, sentence))]);
  return JSON.stringify([sheet.id, item, rows, isOpen(item.heading, NEW), isOpen(item.heading, TRANSLATION)]);
}

let drawn = new Map(); // This maps each heading to its section, and to the view that it shows.

// Returns a word's section, which is drawn again only if its view has changed. The focus stays in place.
function current(item) {
  const old = drawn.get(item.heading), view = viewOf(item), focused = document.activeElement;
  if (old?.view === view) return old;
  const buttonsOf = (own) => [...own.querySelectorAll(".actions button")];
  const hadFocus = old?.made.contains(focused), at = old && buttonsOf(old.made).indexOf(focused), made = section(item);
  old?.made.replaceWith(made);
  const same = hadFocus && focused.ariaLabel && buttonsOf(made).find(({ ariaLabel }) => ariaLabel === focused.ariaLabel);
  if (hadFocus) (made.contains(focused) ? focused : same || buttonsOf(made)[at] || made).focus({ preventScroll: true });
  return { made, view };
}

export function draw() {
  drawn = new Map(sheet.items.map((item) => [item.heading, current(item)]));
  showDrafts();
  const results = byId("results"), sections = [...drawn.values()].map(({ made }) => made);
  for (const old of [...results.children]) if (!sections.includes(old)) old.remove();
  sections.forEach((own, at) => results.children[at] === own || results.insertBefore(own, results.children[at] ?? null));

  const count = sheet.items.flatMap((item) => item.sentences).length, left = sheet.items.filter((item) => item.missing).length;
  const waiting = left ? `, ${counted(left, "word")} to go. ${progress.holdUp}` : "";
  byId("status").textContent = sheet.items.length ? counted(count, "sentence") + waiting : "Sentences will appear here.";
  byId("unfinished").hidden = !results.querySelector(".editor");
  byId("unsaved").hidden = isSaved;
  byId("print").disabled = byId("download").disabled = !count;
  byId("again").hidden = !sheet.undone.length;
  byId("undo").disabled = !sheet.undos.length;
  byId("undo").textContent = ["Undo", sheet.undos.at(-1)?.what].filter(Boolean).join(": ");
}

// The second click of a double click would hit the button that has moved into the first one's place.
byId("sheet").addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.matches("button:not(.repeatable)")) event.stopPropagation();
}, true);
