// Keeps the open sheet in the browser's storage. Every change starts from what is stored, so all tabs share one sheet.
// The screen is drawn from the sheet alone, which holds even the text of open editors.
import { randomId } from "./common.js";
import { fromFirstFormat } from "./migrations.js";

const KEY = "wordpin-2", FORMER_KEY = "wordpin-1", MOST_UNDOS = 50;
const listeners = [];

// Returns a sheet with these parts, and with an empty value for any that it lacks.
export const completed = (parts) =>
  ({ id: "", form: {}, sources: {}, items: [], lists: {}, removed: [], drafts: {}, undos: [], undone: [], ...parts });

function stored() {
  try {
    const [own, former] = [KEY, FORMER_KEY].map((key) => JSON.parse(localStorage.getItem(key)));
    return (own || former) && completed(own ?? fromFirstFormat(former));
  } catch {
    return null; // Storage is switched off.
  }
}

export let sheet = stored() ?? completed();
export let isSaved = true;

// A long word list is kept only while a receipt names it.
function withoutUnusedLists() {
  const rest = JSON.stringify({ ...sheet, lists: null });
  return Object.fromEntries(Object.entries(sheet.lists).filter(([sha256]) => rest.includes(sha256)));
}

function save() {
  try {
    sheet.lists = withoutUnusedLists();
    localStorage.setItem(KEY, JSON.stringify(sheet));
    localStorage.removeItem(FORMER_KEY);
    isSaved = true;
  } catch {
    if (sheet.undos.length > 1 && sheet.undos.shift()) return save();
    isSaved = false;
  }
}

export function refresh() {
  if (isSaved) sheet = stored() ?? sheet;
}

export const onChange = (listener) => listeners.push(listener);
export const notify = () => listeners.forEach((listener) => listener());

export function change(action) {
  refresh();
  action(sheet);
  save();
  notify();
}

// Opens another sheet. It gets a new id, so that answers which are on their way for the last one are not added to it.
export const replaceSheet = (parts) => change(() => (sheet = completed({ ...parts, id: randomId() })));

export const itemNamed = (heading) => sheet.items.find((item) => item.heading === heading);

export const sentenceOf = (heading, number) => itemNamed(heading)?.sentences.find(([own]) => own === number)?.[1];

// Returns the name that an untitled sheet's files and Anki deck get. It is made when first needed, and then kept.
export function sheetName() {
  const date = new Date().toLocaleDateString("sv"); // Swedish dates have the form YYYY-MM-DD.
  change((own) => (own.name ??= `sentences-${date}-${randomId()}`));
  return sheet.name;
}

// Copies the state of these words for an undo, with null for a word that the sheet lacks.
function snapshot(what, headings) {
  const words = headings.map((heading) => [heading, sheet.items.indexOf(itemNamed(heading)), itemNamed(heading) ?? null]);
  return structuredClone({ what, words });
}

// Within a change, this lets the teacher undo what is about to happen to these words.
export function remember(what, headings) {
  sheet.undos = [...sheet.undos, snapshot(what, headings)].slice(-MOST_UNDOS);
  sheet.undone = [];
}

// Makes a change to one word that the teacher can undo. Nothing happens if the word has gone meanwhile.
export function changeWord(what, heading, action) {
  change(() => {
    const item = itemNamed(heading);
    if (!item) return;
    remember(what, [heading]);
    item.problem = "";
    action(item);
  });
}

// Undoes the last change, or takes an undo back. It restores the last snapshot of the stack `from`, and pushes the
// present state on the stack `to`, so that an undo loses nothing.
export function step(from, to) {
  change(() => {
    const { what, words } = sheet[from].pop() ?? {};
    if (!what) return;
    const headings = words.map(([heading]) => heading);
    sheet[to].push(snapshot(what, headings));
    const earlier = words.filter(([, , item]) => item).map(([heading, at, item]) => [at, restored(item, itemNamed(heading))]);
    sheet.items = sheet.items.filter(({ heading }) => !headings.includes(heading));
    for (const [at, item] of earlier.sort(([a], [b]) => a - b)) sheet.items.splice(at, 0, item);
  });
}

// Returns a word's earlier state. If the word was still waiting then, the sentences that have arrived since are kept.
function restored(item, now = item) {
  const later = now.sentences.filter(([number]) => number > item.numbered).slice(0, item.missing);
  const sentences = [...item.sentences, ...later], seen = [...new Set([...item.seen, ...now.seen])];
  return { ...item, sentences, seen, missing: item.missing - later.length, numbered: Math.max(item.numbered, now.numbered) };
}

addEventListener("storage", () => {
  refresh();
  notify();
});
