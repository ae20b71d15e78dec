// The sheet as a document in the browser's storage. Every change starts from what is stored, so tabs share one sheet.
import { byId } from "./common.js";

const KEY = "wordpin-2", FORMER_KEY = "wordpin-1", MOST_UNDOS = 50;
const listeners = [];

const empty = () => ({ form: {}, sources: {}, items: [], lists: {}, undos: [] });

// The page of release 0.2.0 kept each word as text, such as "book (verb)", and a level list as its words.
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
    return null; // storage is switched off
  }
}

export let sheet = stored() ?? empty();
let isSaved = true;

function save() {
  try {
    localStorage.setItem(KEY, JSON.stringify(sheet));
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
const tell = () => listeners.forEach((listener) => listener());

export function change(action) {
  refresh();
  action(sheet);
  save();
  tell();
}

export const itemNamed = (heading) => sheet.items.find((item) => item.heading === heading);

// For a change of these words that the teacher made, and may want back.
export function changeWords(what, headings, action) {
  change(() => {
    const before = sheet.items.map((item, at) => [at, structuredClone(item)]).filter(([, item]) => headings.includes(item.heading));
    sheet.undos = [...sheet.undos, { what, before }].slice(-MOST_UNDOS);
    action(...before.map(([at]) => sheet.items[at]));
  });
}

export function undo() {
  change(() => {
    for (const [at, item] of sheet.undos.pop()?.before ?? []) {
      const now = sheet.items.findIndex(({ heading }) => heading === item.heading);
      if (now < 0) sheet.items.splice(at, 0, item);
      else sheet.items[now] = restored(item, sheet.items[now]);
    }
  });
}

// Sentences that were written since, for a word that was still waiting, stay.
function restored(item, now) {
  const later = now.sentences.filter(([number]) => number > item.numbered).slice(0, item.missing);
  const sentences = [...item.sentences, ...later];
  return { ...item, sentences, missing: item.missing - later.length, seen: now.seen, numbered: Math.max(item.numbered, now.numbered) };
}

addEventListener("storage", ({ key }) => {
  if (key !== KEY) return;
  refresh();
  tell();
});
