// Starts the page, and connects the form and the buttons to their actions.
import { byId, element, reporting, Unavailable } from "./common.js";
import { entriesOf, setTyped, showLists } from "./lists.js";
import { download, layOut } from "./paper.js";
import { draw } from "./sheet.js";
import { change, changeWords, itemNamed, onChange, setTop, sheet, step } from "./store.js";
import { facts, fillAll, refreshFacts, settings } from "./writing.js";

const MOST_WORDS = 200, LAYOUT_DELAY = 400, PAUSE = 2000;
const form = byId("form"), fields = form.elements;
const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");
let isReady = false, timer;

// Returns the heading under which a word is already on the sheet. The server may read a word's capital differently as
// its list grows, so case is ignored, unless the list has both forms, such as "May" and "may".
function headingOnSheet(heading, entries) {
  const isListed = (item) => entries.some((entry) => entry.heading === item.heading);
  const former = sheet.items.find((item) => item.heading.toLowerCase() === heading.toLowerCase() && !isListed(item));
  return former && !itemNamed(heading) ? former.heading : heading;
}

function add({ heading, name, hint, request }) {
  if (!itemNamed(heading)) {
    // "book (noun)" and "book (verb)" have the same name.
    const isTaken = sheet.items.some((item) => item.name === name);
    sheet.items.push({ heading, name: isTaken ? heading : name, request, sentences: [], seen: [], numbered: 0 });
  }
  const item = itemNamed(heading);
  item.hint ||= hint;
  if (!item.numbered) item.missing = +fields.n.value; // The word is new, or no sentence was found for it.
}

function clear() {
  changeWords("New sheet", sheet.items.map(({ heading }) => heading), () => {
    Object.assign(sheet, { items: [], removed: [] });
    setTop({ typed: "", title: "", uploaded: null, name: null });
  }, true);
}

// Adds the listed words that the sheet lacks, and leaves the others as they are.
async function write(event) {
  event.preventDefault();
  setTyped(fields.words.value);
  await settings();
  const entries = [...((await entriesOf("typed")) ?? []), ...((await entriesOf("uploaded")) ?? [])];
  if (!entries.length) throw new Error("Type or upload some words first.");
  const total = new Set([...sheet.items, ...entries].map(({ heading }) => heading)).size;
  if (total > MOST_WORDS) throw new Error(`A sheet may have ${MOST_WORDS} words, and this would have ${total}.`);
  change((own) => {
    // A word that was removed stays out for as long as it stays in the list.
    own.removed = own.removed.filter((removed) => entries.some(({ heading }) => heading === removed));
    for (const entry of entries) {
      const heading = headingOnSheet(entry.heading, entries);
      if (!own.removed.includes(entry.heading) || itemNamed(heading)) add({ ...entry, heading });
    }
  });
  byId("sheet").scrollIntoView({ block: "nearest" });
}

function show() {
  for (const field of fields) {
    const stored = sheet.form[field.name];
    if (stored !== undefined && field[valueKey(field)] !== stored) field[valueKey(field)] = stored;
  }
  byId("real-field").hidden = !facts.has_real;
  byId("results").classList.toggle("shares-corpus", Boolean(facts.shares_corpus));
  showLists();
  draw();
  if (isReady) fillAll(draw);
  clearTimeout(timer);
  // An error is shown only when the teacher presses Print.
  timer = setTimeout(() => layOut().catch(() => {}), LAYOUT_DELAY);
}

async function start() {
  await refreshFacts().catch((error) => {
    if (error instanceof Unavailable) setTimeout(reporting(start), PAUSE);
    throw error;
  });
  byId("corpus").textContent = facts.corpus ? `, in the style of the corpus “${facts.corpus}”` : "";
  byId("labels").replaceChildren(...Object.entries(facts.attributes).map(([name, values]) =>
    element("label", {}, name, element("select", { name: `label:${name}` },
      element("option", { value: "" }, "any"), ...values.map((value) => element("option", { value }, value))))));
  fields.shortest.value ||= facts.lengths[0];
  fields.longest.value ||= facts.lengths[1];
  isReady = true;
  show();
}

// Only the field that was touched is stored, so an older tab overwrites nothing else.
form.oninput = ({ target }) => {
  const value = target[valueKey(target)];
  if (target.name) change((own) => (own.form[target.name] = value));
};
form.onsubmit = reporting(write);
byId("undo").onclick = () => step("undos", "undone");
byId("again").onclick = () => step("undone", "undos");
byId("clear").onclick = clear;
byId("download").onclick = reporting(download);
byId("print").onclick = reporting(() => layOut().then(() => print()));
byId("token").value = sessionStorage.getItem("token") ?? "";
byId("token").oninput = () => sessionStorage.setItem("token", byId("token").value);
byId("token").onkeydown = (event) => event.key !== "Enter";

onChange(show);
show();
reporting(start)();
