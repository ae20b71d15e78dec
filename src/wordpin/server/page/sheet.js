// Draws each word's sentences, with the buttons that act on them.
import { ask, button, byId, element } from "./common.js";
import { changeWords, sheet } from "./store.js";
import { progress, redo } from "./writing.js";

// Splits the text so that every second part is a pinned word. The server counts characters, not UTF-16 units.
function parts({ text, pins = [] }) {
  const characters = [...text], found = [];
  let at = 0;
  for (const { start, end } of pins) {
    if (start < at) found[found.length - 1] += characters.slice(at, end).join("");
    else found.push(characters.slice(at, start).join(""), characters.slice(start, end).join(""));
    at = Math.max(at, end);
  }
  return [...found, characters.slice(at).join("")];
}

async function origin({ edited, source, receipt, tokens }) {
  const place = source && [`${source.file}, line ${source.line}`, source.credit, source.licence].filter(Boolean).join(". ");
  if (edited) return place ? `Edited by you, from a real sentence: ${place}` : "Written or edited by you.";
  if (place) return `A real sentence: ${place}`;
  const written = `Written by the model ${receipt.model.slice(0, 12)}.`, safe = byId("form").elements.safe.checked;
  try {
    const { nearest } = await ask("page/trace", { model: receipt.model, tokens, safe });
    const lines = nearest.map((near) => `${near.text} (${near.file}, line ${near.line})`);
    return lines.length ? [`${written} Nearest in its corpus:`, ...lines].join("\n") : `${written} No sentence of its corpus can be shown.`;
  } catch (error) {
    return `${written} ${error.message}`;
  }
}

// Replaces the element `shown` by an editor for the sentence with this number, or for a new one if there is no number.
function edit(shown, heading, number, sentence = {}) {
  const input = element("input", { value: sentence.text ?? "", maxLength: 500, ariaLabel: `Your sentence for ${heading}` });
  const close = () => {
    editor.replaceWith(shown);
    shown.querySelector("button").focus();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    const edited = { text: input.value.trim(), edited: true, source: sentence.source };
    close();
    if (!edited.text || edited.text === sentence.text) return draw();
    changeWords("Edit", [heading], (item) => {
      const own = item?.sentences.find(([other]) => other === number);
      if (own) own[1] = edited;
      else item?.sentences.push([++item.numbered, edited]);
    });
  };
  const editor = element(shown.tagName, { className: "editor" },
    element("form", { onsubmit }, input, element("button", {}, "Save"), button("Cancel", () => (close(), draw()))));
  shown.replaceWith(editor);
  input.focus();
}

function row({ heading }, [number, sentence]) {
  const marked = parts(sentence).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
  const shown = element("p", { className: "origin", hidden: true }, "Looking…");
  const actions = {
    async Redo({ target }) {
      if (target.ariaBusy) return;
      Object.assign(target, { ariaBusy: true, textContent: "Writing…" });
      await redo(heading, number).finally(() => Object.assign(target, { ariaBusy: null, textContent: "Redo" }));
    },
    Drop: () => changeWords("Drop", [heading], (item) => (item.sentences = item.sentences.filter(([own]) => own !== number))),
    Edit: () => edit(made, heading, number, sentence),
    async Source({ target }) {
      target.ariaExpanded = !(shown.hidden = !shown.hidden);
      if (!shown.hidden) shown.textContent = await origin(sentence);
    },
  };
  const buttons = Object.fromEntries(Object.entries(actions).map(([name, action]) => [name, button(name, action, sentence.text)]));
  buttons.Source.className = "source"; // The style sheet hides it unless the server shares its corpus.
  const tag = sentence.edited ? "edited" : sentence.real && "real";
  const made = element("li", {},
    element("span", { className: "sentence" }, ...marked, tag && element("span", { className: "tag" }, tag)),
    element("span", { className: "actions" }, ...Object.values(buttons)),
    shown);
  return made;
}

function remove(heading) {
  changeWords("Remove word", [heading], (item) => {
    sheet.items = sheet.items.filter((other) => other !== item);
    sheet.removed.push(heading);
  });
}

function section(item) {
  const { heading } = item;
  const actions = element("div", { className: "actions" },
    button("Another", () => changeWords("Another", [heading], (own) => own.missing++), heading),
    button("Type one", () => edit(actions, heading), heading),
    button("Remove word", () => remove(heading), heading));
  return element("section", { tabIndex: -1 },
    element("h2", {}, heading, item.hint && element("span", { className: "tag" }, item.hint)),
    element("p", { className: "problem" }, item.problem),
    element("ol", {}, ...item.sentences.map((own) => row(item, own))),
    item.missing > 0 && element("p", { className: "note" }, "Waiting…"),
    actions);
}

const drawn = new Map(); // This maps each heading to its section, and to the JSON of the item that it shows.

// Returns a word's section. It is drawn again only if the word has changed and the teacher is not typing in it.
function current(item) {
  const old = drawn.get(item.heading), content = JSON.stringify(item);
  if (old && (old.content === content || old.made.querySelector(".editor"))) return old.made;
  const made = section(item), focused = old ? [...old.made.querySelectorAll("button")].indexOf(document.activeElement) : -1;
  old?.made.replaceWith(made);
  const buttons = [...made.querySelectorAll("button")];
  if (focused >= 0) (buttons[focused] ?? made).focus(); // The focus stays in place, for those who work by keyboard.
  drawn.set(item.heading, { made, content });
  return made;
}

export function draw() {
  const results = byId("results"), sections = sheet.items.map(current);
  for (const old of [...results.children]) if (!sections.includes(old)) old.remove();
  sections.forEach((own, at) => results.children[at] === own || results.insertBefore(own, results.children[at] ?? null));

  const count = sheet.items.flatMap((item) => item.sentences).length, left = sheet.items.filter((item) => item.missing).length;
  const waiting = left ? `, ${left} ${left > 1 ? "words" : "word"} to go. ${progress.holdUp}` : "";
  byId("status").textContent = sheet.items.length ? `${count} ${count === 1 ? "sentence" : "sentences"}${waiting}` : "Sentences will appear here.";
  byId("print").disabled = byId("download").disabled = !count;
  byId("clear").disabled = !sheet.items.length && !sheet.name;
  byId("again").hidden = !sheet.undone.length;
  byId("undo").disabled = !sheet.undos.length;
  byId("undo").textContent = ["Undo", sheet.undos.at(-1)?.what].filter(Boolean).join(": ");
}
