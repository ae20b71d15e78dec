// The sentences on the page: each word's own, with what can be done to them.
import { ask, byId, element, save, state } from "./common.js";

const sections = new WeakMap();

// The text, cut so that every second part is pinned. The server counts characters, not UTF-16 units.
function parts({ text, pins }) {
  const characters = [...text], found = [];
  let at = 0;
  for (const { start, end } of pins) {
    if (start < at) found[found.length - 1] += characters.slice(at, end).join("");
    else found.push(characters.slice(at, start).join(""), characters.slice(start, end).join(""));
    at = Math.max(at, end);
  }
  return [...found, characters.slice(at).join("")];
}

// A pinned word that comes again would give its gap away, so it is cut out too.
function gaps(sentence) {
  const own = parts(sentence), pinned = own.filter((_, at) => at % 2).map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const again = new RegExp(`(?<![\\p{L}\\p{N}'-])(${pinned.join("|")})(?![\\p{L}\\p{N}'-])`, "iu");
  return own.flatMap((part, at) => (at % 2 || !pinned.length ? part : part.split(again)));
}

// A request always gives the same list, so new sentences are those past the ones seen.
async function next(item, count) {
  const [, word, part] = item.word.match(/^(.*?)(?: \((noun|verb|adjective|adverb)\))?$/s);
  const pos = part && { [word.replace(/\s*@\s*\d+$/, "")]: part };
  const request = { ...state.request, words: [word], pos, n: item.seen.length + count };
  const [result] = (await ask("v1/generate", { requests: [request] })).results;
  for (const value of result.sentences.flatMap(({ receipt }) => Object.values(receipt.request))) {
    if (value.sha256 && value.words) {
      state.lists[value.sha256] = value.words;
      delete value.words;
    }
  }
  const fresh = result.sentences.filter(({ text }) => !item.seen.includes(text)).slice(0, count);
  item.seen.push(...fresh.map(({ text }) => text));
  item.problem = [...(result.warnings ?? []), fresh.length < count && result.shortfall].filter(Boolean).join(" ");
  return fresh;
}

export async function fill(item) {
  try {
    item.sentences.push(...(await next(item, state.request.n)));
  } catch (error) {
    item.problem = error.message;
  }
  item.waiting = false;
  redraw(item);
}

async function redo(item, sentence, button) {
  if (item.busy) return;
  item.busy = true;
  button.textContent = "Writing…";
  try {
    const [fresh] = await next(item, 1);
    item.sentences = item.sentences.map((each) => (each === sentence ? fresh ?? each : each));
  } catch (error) {
    item.problem = error.message;
  }
  delete item.busy;
  redraw(item);
}

async function origin({ real, source, receipt, tokens }) {
  if (real) return [`A real sentence: ${source.file}, line ${source.line}`, source.credit, source.licence].filter(Boolean).join(". ");
  const written = `Written by the model ${receipt.model.slice(0, 12)}.`;
  try {
    const { nearest } = await ask("page/trace", { model: receipt.model, tokens });
    return [`${written} Nearest in its corpus:`, ...nearest.map((near) => `${near.text} (${near.file}, line ${near.line})`)].join("\n");
  } catch (error) {
    return `${written} ${error.message}`;
  }
}

function row(item, sentence) {
  const marked = parts(sentence).map((part, at) => (at % 2 ? element("mark", {}, part) : part));
  const shown = element("p", { className: "origin", hidden: true }, "Looking…");
  const button = (name, onclick) => element("button", { onclick, ariaLabel: `${name}: ${sentence.text}` }, name);
  const actions = [
    button("Redo", ({ target }) => redo(item, sentence, target)),
    button("Drop", () => {
      item.sentences = item.sentences.filter((each) => each !== sentence);
      redraw(item);
    }),
    button("Source", async ({ target }) => {
      target.ariaExpanded = !(shown.hidden = !shown.hidden);
      if (!shown.hidden) shown.textContent = await origin(sentence);
    }),
  ];
  const text = element("span", { className: "sentence" }, ...marked, sentence.real && element("span", { className: "tag" }, "real"));
  return element("li", {}, text, element("span", { className: "actions" }, ...actions), shown);
}

function section(item) {
  const made = element("section", { tabIndex: -1 },
    element("h2", {}, heading(item)),
    element("p", { className: "problem" }, item.problem),
    item.waiting && element("p", { className: "note" }, "Waiting…"),
    element("ol", {}, ...item.sentences.map((sentence) => row(item, sentence))));
  sections.set(item, made);
  return made;
}

// Focus stays on the button in the same place, for those who work by keyboard.
function redraw(item) {
  const old = sections.get(item), focused = [...old.querySelectorAll("button")].indexOf(document.activeElement);
  const made = section(item);
  old.replaceWith(made);
  const buttons = made.querySelectorAll("button");
  if (focused >= 0) (buttons[focused] ?? buttons[focused - 3] ?? made).focus();
  changed();
}

function changed() {
  const count = state.items.flatMap((item) => item.sentences).length, left = state.items.filter((item) => item.waiting).length;
  byId("status").textContent = state.items.length ? `${count} sentences${left ? `, ${left} words to go` : ""}` : "Sentences will appear here.";
  byId("print").disabled = byId("download").disabled = !count;
  save();
}

export const heading = (item) => item.word.replaceAll("|", "/");

export function draw() {
  byId("results").replaceChildren(...state.items.map(section));
  changed();
}

export function layOutWorksheet() {
  const hash = (text) => [...text].reduce((sum, character) => Math.imul(sum ^ character.codePointAt(0), 16777619), 7);
  const sentences = state.items.flatMap((item) => item.sentences).sort((a, b) => hash(a.text) - hash(b.text));
  const words = state.items.filter((item) => item.sentences.length).map(heading).sort((a, b) => a.localeCompare(b));
  const listed = (textOf) => element("ol", {}, ...sentences.map((sentence) => element("li", {}, textOf(sentence, gaps(sentence)))));
  const credit = ({ real, source }) => (real ? ` (${[`${source.file}, line ${source.line}`, source.credit, source.licence].filter(Boolean).join("; ")})` : "");
  byId("worksheet").replaceChildren(
    element("h2", {}, "Fill each gap with one of these words"),
    element("p", {}, words.join(" · ")),
    listed((_, own) => own.map((part, at) => (at % 2 ? "_".repeat(14) : part)).join("")),
    element("h2", { className: "key" }, "Key"),
    listed((sentence, own) => own.filter((_, at) => at % 2).join(", ") + credit(sentence)));
}
