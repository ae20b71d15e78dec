// Asks the server for sentences, always with the settings that are on the screen.
// An answer is applied to the sheet as it is on arrival, and only if the question still stands.
import { ask, randomId, Unavailable } from "./common.js";
import { settings, settingsHash } from "./settings.js";
import { change, itemNamed, notify, remember, sentenceOf, sheet } from "./store.js";

const PAUSE = 2000, WRITER_KEY = "wordpin-writer", TAB = randomId();
export const progress = { holdUp: "", redoing: new Set() };

// This is what the server last said about itself and its model. It is empty until the server has answered.
export const facts = {};

export async function refreshFacts() {
  Object.assign(facts, await ask("page/model", {}));
}

// Removes the long word lists from the receipts and returns them, so that they are stored once for the whole sheet.
function takeLists(sentences) {
  const values = sentences.flatMap(({ receipt }) => Object.values(receipt.request)).filter((value) => value.sha256 && value.words);
  const lists = Object.fromEntries(values.map(({ sha256, words }) => [sha256, words]));
  for (const value of values) delete value.words;
  return lists;
}

// Fetches sentences that the word has not had yet, with the clearest gaps first. The same request always gives the same
// sentences, so it asks for more and skips those already seen.
async function newSentences(item, count, shared) {
  await refreshFacts(); // The server may have been restarted with other flags, or may have a new champion.
  const request = { ...shared, ...item.request, min_sense: facts.min_sense, n: item.seen.length + count + facts.spare };
  if (!facts.has_real) request.real = null;
  const [result] = (await ask("v1/generate", { requests: [request] })).results;
  const lists = takeLists(result.sentences), fresh = result.sentences.filter(({ text }) => !item.seen.includes(text)).slice(0, 100);
  const rivals = sheet.items.filter(({ heading }) => heading !== item.heading).map((other) => other.request.words[0]);
  const { order } = await ask("page/clearest", { sentences: fresh, rivals });
  const sentences = order.slice(0, count).map((at) => fresh[at]);
  const advice = result.shortfall?.includes("time limit") ? "The server ran out of time; try again." : "Try other lengths, or allow more words.";
  const wanted = request.min_sense ? "sentence that makes sense" : "sentence";
  const none = `No ${item.seen.length || sentences.length ? "further " : ""}${wanted} was found. ${advice}`;
  return { sentences, lists, problem: [...(result.warnings ?? []), sentences.length < count && none].filter(Boolean).join(" ") };
}

function keep(item, { sentences, lists, problem }) {
  Object.assign(sheet.lists, lists);
  item.seen.push(...sentences.map(({ text }) => text));
  item.problem = problem;
}

let queue = Promise.resolve();

// Runs the actions one at a time, so that each knows which sentences the earlier ones have taken.
function inTurn(action) {
  const turn = queue.then(action);
  queue = turn.catch(() => {});
  return turn;
}

export const placeOf = (heading, part) => JSON.stringify([heading, part]);

export async function redo(heading, number) {
  const place = placeOf(heading, number), { id } = sheet, before = JSON.stringify(sentenceOf(heading, number));
  const stands = () => sheet.id === id && JSON.stringify(sentenceOf(heading, number)) === before; // An edit always wins.
  if (progress.redoing.has(place)) return;
  progress.redoing.add(place);
  notify();
  await inTurn(async () => {
    const asked = async () => newSentences(itemNamed(heading), 1, await settings());
    const answer = stands() && (await asked().catch(failed));
    progress.redoing.delete(place);
    change(() => {
      if (!answer || !stands()) return;
      const item = itemNamed(heading), [fresh] = answer.sentences;
      if (fresh) remember("Redo", [heading]);
      keep(item, answer);
      item.sentences = item.sentences.map(([own, sentence]) => [own, (own === number && fresh) || sentence]);
    });
  });
}

const failed = (error) => ({ sentences: [], lists: {}, problem: error.message });

const fill = (heading) => inTurn(async () => {
  const shared = await settings(), hash = settingsHash(), { id } = sheet, before = itemNamed(heading);
  if (!before?.missing) return;
  const { missing: wanted, answers } = before;
  const answer = await newSentences(before, wanted, shared).catch((error) => {
    if (error instanceof Unavailable) throw error;
    return failed(error);
  });
  change(() => {
    const item = itemNamed(heading);
    if (sheet.id !== id || !item?.missing || item.answers !== answers) return; // It was removed, rewritten or filled.
    if (item.sentences.every(([, { edited }]) => edited)) item.settings = hash;
    answer.sentences = answer.sentences.slice(0, item.missing);
    keep(item, answer);
    item.sentences.push(...answer.sentences.map((sentence) => [++item.numbered, sentence]));
    item.missing = Math.max(item.missing - wanted, 0);
    item.answers = (answers ?? 0) + 1;
  });
});

// Storage has no transactions. So only the tab that was used last fetches sentences, and the others write nothing.
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // It is switched off or full.
  }
}
const isWriter = () => (withStorage((storage) => storage.getItem(WRITER_KEY)) ?? TAB) === TAB;
function becomeWriter() {
  withStorage((storage) => storage.setItem(WRITER_KEY, TAB));
  if (facts.lengths) fillAll();
}
becomeWriter();
for (const name of ["focus", "click", "keydown"]) addEventListener(name, becomeWriter, true);
addEventListener("pagehide", () => isWriter() && withStorage((storage) => storage.removeItem(WRITER_KEY)));

let isFilling = false;

// Fetches sentences until no word is waiting. It keeps trying while the server is unreachable or the form is invalid.
export async function fillAll() {
  if (isFilling) return;
  isFilling = true;
  for (let item; isWriter() && (item = sheet.items.find(({ missing }) => missing)); ) {
    try {
      await fill(item.heading);
      progress.holdUp = "";
      notify();
    } catch (error) {
      progress.holdUp = `${error.message} Trying again…`;
      notify();
      await new Promise((resume) => setTimeout(resume, PAUSE));
    }
  }
  isFilling = false;
}
