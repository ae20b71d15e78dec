// Keeps the sheets that are not open, lists them, and saves any sheet to a file or opens one.
import { ask, button, byId, counted, element, randomId, reporting, saveAs } from "./common.js";
import { takeEarlierSheets } from "./migrations.js";
import { contentOf } from "./paper.js";
import { formValues } from "./settings.js";
import { change, completed, isSaved, notify, refresh, replaceSheet, sheet, sheetName } from "./store.js";

const PREFIX = "wordpin-saved:", FILE_VERSION = 1, LARGEST_FILE = 16 * 2 ** 20;
const inShelf = (action) => reporting(action, "shelf-problem");

function keys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).sort().reverse();
  } catch {
    return []; // Storage is switched off.
  }
}

const saved = (key) => JSON.parse(localStorage.getItem(key));

function shelve(own) {
  try {
    localStorage.setItem(`${PREFIX}${Date.now()}-${randomId()}`, JSON.stringify(own));
  } catch {
    if (own.undos.length || own.undone?.length) return shelve({ ...own, undos: [], undone: [] });
    throw new Error("The browser has no room to keep this sheet. Save some sheets to files, and delete them here.");
  }
}

export const isBlank = () => !sheet.items.length && !sheet.name && !sheet.form.words && !sheet.form.title && !sheet.sources.uploaded;

const withForm = () => ({ ...sheet, form: { ...sheet.form, ...formValues() } });

function leaveFor(parts) {
  refresh();
  try {
    if (!isBlank()) shelve(withForm());
  } catch (error) {
    if (!confirm("The browser has no room to keep this sheet. Save it to a file, and go on?")) throw error;
    saveToFile(withForm());
  }
  replaceSheet({ ...parts, form: { words: "", title: "", ...parts.form } });
}

// A new sheet keeps the settings and the level list.
export const newSheet = () => leaveFor({ form: { ...withForm().form, words: "", title: "" }, sources: { level: sheet.sources.level } });

function open(key) {
  const content = localStorage.getItem(key);
  if (!content) return; // Another tab has opened it.
  localStorage.removeItem(key); // This makes room for the open sheet.
  let isOpen = false;
  try {
    leaveFor(JSON.parse(content));
    isOpen = isSaved;
  } finally {
    if (!isOpen) localStorage.setItem(key, content);
    notify();
  }
}

const titleOf = ({ form, items }) => form.title?.trim() || items.slice(0, 4).map(({ heading }) => heading).join(", ") || "No words";

function saveToFile(own) {
  const content = JSON.stringify({ wordpin_sheet: FILE_VERSION, sheet: { ...own, undos: [], undone: [] } });
  saveAs(new Blob([content], { type: "application/json" }), `${own.form.title?.trim() || own.name || "sheet"}.wordpin.json`);
}

const isMapping = (value) => value?.constructor === Object;
const isItem = ({ seen, numbered, missing = 0 }) => Array.isArray(seen) && [numbered, missing].every(Number.isInteger);

// Returns the sheet in a file. The server checks its sentences, so that a damaged file cannot break the page.
async function sheetIn(file) {
  const refusal = new Error(`${file.name} is not a sheet that this page has saved, or is damaged.`);
  let content, own, printed;
  try {
    content = file.size <= LARGEST_FILE && JSON.parse(await file.text());
    own = completed({ ...content.sheet, undos: [], undone: [] });
    printed = contentOf(own);
  } catch {
    throw refusal;
  }
  if (content.wordpin_sheet > FILE_VERSION) throw new Error(`${file.name} was saved by a later release of wordpin.`);
  const isWhole = [content.sheet, own.form, own.sources, own.drafts].every(isMapping) && Array.isArray(own.removed) && own.items.every(isItem);
  if (content.wordpin_sheet !== FILE_VERSION || !isWhole) throw refusal;
  await ask("page/exercise", printed).catch((error) => {
    throw error.constructor === Error ? refusal : error;
  });
  return own;
}

function row(key) {
  const own = saved(key), title = titleOf(own), date = new Date(parseInt(key.slice(PREFIX.length))).toLocaleDateString();
  const remove = () => confirm(`Delete “${title}”? This cannot be undone.`) && (localStorage.removeItem(key), notify());
  const actions = { Open: () => open(key), "Save to a file": () => saveToFile(own), Delete: remove };
  return element("li", {},
    element("span", { className: "text" }, title, element("span", { className: "tag" }, `${counted(own.items.length, "word")}, ${date}`)),
    element("span", { className: "actions" }, ...Object.entries(actions).map(([name, action]) => button(name, inShelf(action), title))));
}

let shown;

export function showShelf() {
  const own = keys();
  if (shown === own.join()) return;
  shown = own.join();
  byId("shelf-count").textContent = own.length;
  byId("saved").replaceChildren(...own.map(row));
}

byId("save-sheet").onclick = inShelf(() => (sheetName(), saveToFile(withForm())));
byId("open-sheet").onchange = inShelf(async ({ target }) => {
  const [file] = target.files;
  const own = file && (await sheetIn(file).finally(() => (target.value = "")));
  if (own) leaveFor(own);
});

// The undos are changed only once the earlier sheets are safe.
if ([...sheet.undos, ...sheet.undone].some(({ top }) => top)) {
  inShelf(() => change((own) => {
    const rest = structuredClone(own);
    takeEarlierSheets(rest).forEach((earlier) => shelve(completed(earlier)));
    Object.assign(own, rest);
  }))();
}
