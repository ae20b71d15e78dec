// Keeps the sheet in the browser's storage. Every change starts from what is stored, so all tabs share one sheet.
import { byId } from "./common.js";

const KEY = "wordpin-2", FORMER_KEY = "wordpin-1", MOST_UNDOS = 50;
const listeners = [];

const empty = () => ({ form: {}, sources: {}, items: [], lists: {}, removed: [], undos: [], undone: [] });

// Converts a sheet that release 0.2.0 stored. It kept each word as text, such as "book (verb)", and a level list as its
// words.
function migrated({ form = {}, lists = {}, items = [], level, request }) {
  const itemOf = ({ word, sentences, seen, waiting }) => {
    const [, pin, part] = word.match(/^(.*?)(?: \((noun|verb|adjective|adverb)\))?$/s), heading = word.replaceAll("|", "/");
    return {
      heading, name: heading, hint: "", seen,
      request: { words: [pin], pos: part && { [pin.replace(/\s*@\s*\d+$/, "")]: part } },
      sentences: sentences.map((sentence, at) => [at + 1, sentence]),
      numbered: sentences.length, missing: waiting ? request.n : 0,
    };
  };
  const sources = level?.words.length ? { level: { name: level.name, content: encoded(level.words.join("\n")) } } : {};
  return { ...empty(), form, lists, sources, items: items.map(itemOf) };
}

export function encoded(content) {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : new Uint8Array(content);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

function stored() {
  try {
    const [own, former] = [KEY, FORMER_KEY].map((key) => JSON.parse(localStorage.getItem(key)));
    return own ?? (former && migrated(former));
  } catch {
    return null; // Storage is switched off.
  }
}

export let sheet = stored() ?? empty();
let isSaved = true;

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
    byId("problem").textContent = "The browser cannot store this sheet. Download it before you reload.";
  }
}

function refresh() {
  if (isSaved) sheet = stored() ?? sheet;
}

export const onChange = (listener) => listeners.push(listener);
const notify = () => listeners.forEach((listener) => listener());

export function change(action) {
  refresh();
  action(sheet);
  save();
  notify();
}

export const itemNamed = (heading) => sheet.items.find((item) => item.heading === heading);

function newName() {
  const date = new Date().toLocaleDateString("sv"); // Swedish dates have the form YYYY-MM-DD.
  const [random] = crypto.getRandomValues(new Uint32Array(1));
  return `sentences-${date}-${random.toString(16).padStart(8, "0")}`;
}

// Returns the name that an untitled sheet's files and Anki deck get. It is made when first needed, and then kept.
export function sheetName() {
  change((own) => (own.name ??= newName()));
  return sheet.name;
}

// Copies the state of these words for an undo, with null for a word that the sheet lacks. With `whole`, it also copies
// the lists, the title and the name.
function snapshot(what, headings, whole) {
  const words = headings.map((heading) => [heading, sheet.items.indexOf(itemNamed(heading)), itemNamed(heading) ?? null]);
  const { form: { words: typed = "", title = "" }, sources: { uploaded = null }, name } = sheet;
  return structuredClone({ what, words, top: whole && { typed, title, uploaded, name } });
}

// Makes a change to these words that the teacher can undo.
export function changeWords(what, headings, action, whole = false) {
  change(() => {
    sheet.undos = [...sheet.undos, snapshot(what, headings, whole)].slice(-MOST_UNDOS);
    sheet.undone = [];
    action(...headings.map(itemNamed));
  });
}

// Sets the parts of the sheet that belong to no single word: the lists, the title and the name.
export function setTop({ typed, title, uploaded, name }) {
  sheet.name = name;
  Object.assign(sheet.form, { words: typed, title });
  Object.assign(sheet.sources, { typed: null, uploaded });
}

// Undoes the last change, or takes an undo back. It restores the last snapshot of the stack `from`, and pushes the
// present state on the stack `to`, so that an undo loses nothing.
export function step(from, to) {
  change(() => {
    const { what, words, top } = sheet[from].pop() ?? {};
    if (!what) return;
    sheet[to].push(snapshot(what, words.map(([heading]) => heading), Boolean(top)));
    for (const [heading, at, item] of words) {
      const now = sheet.items.indexOf(itemNamed(heading));
      if (now < 0 && item) sheet.items.splice(at, 0, item);
      else if (now >= 0) sheet.items.splice(now, 1, ...(item ? [restored(item, sheet.items[now])] : []));
    }
    if (top) setTop(top);
  });
}

// Returns a word's earlier state. If the word was still waiting then, the sentences that have arrived since are kept.
function restored(item, now) {
  const later = now.sentences.filter(([number]) => number > item.numbered).slice(0, item.missing);
  const sentences = [...item.sentences, ...later], seen = [...new Set([...item.seen, ...now.seen])];
  return { ...item, sentences, seen, missing: item.missing - later.length, numbered: Math.max(item.numbered, now.numbered) };
}

addEventListener("storage", ({ key }) => {
  if (key !== KEY) return;
  refresh();
  notify();
});
