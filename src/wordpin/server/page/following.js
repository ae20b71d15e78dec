// Makes the sheet follow the list and the settings, when the teacher presses Write.
import { button, byId, counted } from "./common.js";
import { isOpen } from "./editors.js";
import { entriesOf, setTyped } from "./lists.js";
import { fields, settings, settingsHash } from "./settings.js";
import { change, itemNamed, remember, sheet } from "./store.js";
import { facts } from "./writing.js";

const MOST_WORDS = 200, MOST_NAMED = 5;
let report = null; // This says what the last Write did, for as long as that is the last change.

const stateOfHistory = () => JSON.stringify([sheet.id, sheet.undos.length, sheet.undos.at(-1), sheet.undone.length, sheet.form]);

// Returns the heading under which a word is already on the sheet. The server may read a word's capital differently as
// its list grows, so case is ignored, unless the list has both forms, such as "May" and "may".
function headingOnSheet(heading, entries) {
  const isListed = (item) => entries.some((entry) => entry.heading === item.heading);
  const former = sheet.items.find((item) => item.heading.toLowerCase() === heading.toLowerCase() && !isListed(item));
  return former && !itemNamed(heading) ? former.heading : heading;
}

// Returns what a word becomes, and adds its heading to the lists in `done` of what has happened to it.
function followed({ heading, name, hint, request }, names, done) {
  const count = +fields.n.value, old = itemNamed(heading);
  if (!old) {
    done.Added.push(heading);
    // "book (noun)" and "book (verb)" have the same name.
    const own = names.has(name) ? heading : name;
    names.add(own);
    return { heading, name: own, hint, listedHint: hint, request, sentences: [], seen: [], numbered: 0, missing: count, asked: count };
  }
  const item = { ...old };
  // A translation that was edited on the sheet stays until the list's own changes.
  if (hint !== (old.listedHint ?? (hint && old.hint))) {
    if (hint !== old.hint) done["Changed the translation of"].push(heading);
    Object.assign(item, { hint, listedHint: hint });
  }
  const more = old.sentences.length || old.missing ? count - (old.asked ?? old.sentences.length) : count;
  if (more > 0) {
    done["Asked for more sentences for"].push(heading);
    Object.assign(item, { missing: (old.missing ?? 0) + more, asked: count, problem: "" });
  }
  return item;
}

function named(headings) {
  const rest = headings.length - MOST_NAMED;
  return headings.slice(0, MOST_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export async function write(event) {
  event.preventDefault();
  const { id } = sheet;
  setTyped(fields.words.value);
  await settings();
  const entries = [...((await entriesOf("typed")) ?? []), ...((await entriesOf("uploaded")) ?? [])];
  if (!entries.length) throw new Error("Type or upload some words first.");
  const total = new Set(entries.map(({ heading }) => heading)).size;
  if (total > MOST_WORDS) throw new Error(`A sheet may have ${MOST_WORDS} words, and this would have ${total}.`);
  change((own) => {
    if (own.id !== id) return;
    // A word that was removed stays out for as long as it stays in the list.
    own.removed = own.removed.filter((removed) => !itemNamed(removed) && entries.some(({ heading }) => heading === removed));
    const listed = entries.map((entry) => ({ ...entry, heading: headingOnSheet(entry.heading, entries) }));
    const wanted = listed.filter(({ heading }, at) => listed.findIndex((other) => other.heading === heading) === at && !own.removed.includes(heading));
    const isWanted = (item) => wanted.some(({ heading }) => heading === item.heading);
    const gone = own.items.filter((item) => !isWanted(item)).map(({ heading }) => heading);
    const done = { Added: [], Removed: gone, "Changed the translation of": [], "Asked for more sentences for": [] };
    const names = new Set(own.items.filter(isWanted).map(({ name }) => name));
    const items = wanted.map((entry) => followed(entry, names, done));
    const lines = Object.entries(done).filter(([, headings]) => headings.length).map(([what, headings]) => `${what} ${named(headings)}.`);
    if (!lines.length && items.some(({ heading }, at) => heading !== own.items[at].heading)) lines.push("Put the words in the list's order.");
    if (lines.length) remember("Write", [...new Set([...own.items, ...items].map(({ heading }) => heading))]);
    const lost = own.items.filter((item) => !isWanted(item)).flatMap(({ sentences }) => sentences).filter(([, { edited }]) => edited);
    if (lost.length) lines.push(`That took away ${counted(lost.length, "sentence")} of your own, which Undo brings back.`);
    if (own.removed.length) lines.push(`Left out ${named(own.removed)}, which you removed.`);
    own.items = items;
    report = { text: lines.join(" ") || "The sheet has these words already.", isIdle: !lines.length, state: stateOfHistory() };
  });
  byId("notice").scrollIntoView({ block: "nearest" });
}

// Replaces these words' sentences, except for those that the teacher has written, has edited or is editing.
function rewrite(headings) {
  change(() => {
    const hash = settingsHash(), count = +fields.n.value;
    remember("Rewrite", headings);
    for (const item of headings.map(itemNamed).filter(Boolean)) {
      const sentences = item.sentences.filter(([number, { edited }]) => edited || isOpen(item.heading, number));
      // A replaced sentence may come back if it suits the new settings. One that was dropped never does.
      const replaced = item.sentences.filter((own) => !sentences.includes(own)).map(([, { text }]) => text);
      const seen = item.settings === hash && item.asked === count ? item.seen : item.seen.filter((text) => !replaced.includes(text));
      const missing = Math.max(count - sentences.length, 0), answers = (item.answers ?? 0) + 1;
      Object.assign(item, { sentences, seen, missing, answers, asked: count, settings: hash, problem: "" });
    }
  });
}

function putBack() {
  change((own) => (own.removed = []));
  byId("form").requestSubmit();
}

let shown;

// Says what the last Write did, and offers to rewrite the words that do not match the settings.
export function showNotice() {
  if (report?.state !== stateOfHistory()) report = null;
  const hash = settingsHash(), count = +fields.n.value;
  const isOutdated = (item) => (item.settings ?? hash) !== hash || (count && item.asked > count && item.sentences.length > count);
  const outdated = facts.lengths && fields.n.checkValidity() ? sheet.items.filter(isOutdated) : [];
  const offered = (outdated.length || !report?.isIdle ? outdated : sheet.items).map(({ heading }) => heading);
  const stale = outdated.length && `The sentences of ${counted(outdated.length, "word")} were written with other settings.`;
  const text = [report?.text, stale].filter(Boolean).join(" "), content = JSON.stringify([text, offered]);
  if (content === shown) return;
  shown = content;
  const offer = offered.length ? [" ", button(`Rewrite ${counted(offered.length, "word")}`, () => rewrite(offered))] : [];
  const back = report && sheet.removed.length ? [" ", button("Put back", putBack)] : [];
  byId("notice").replaceChildren(...(text ? [text, ...back, ...offer] : []));
}
