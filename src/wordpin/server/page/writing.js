// Asks the server for sentences, always with the settings that are on the screen.
import { ask, byId, Unavailable } from "./common.js";
import { entriesOf } from "./lists.js";
import { change, changeWords, itemNamed, sheet } from "./store.js";

const PAUSE = 2000, fields = byId("form").elements;
export const progress = { holdUp: "" };

// This is what the server last said about itself and its model. It is empty until the server has answered.
export const facts = {};

export async function refreshFacts() {
  Object.assign(facts, await ask("page/model", {}));
}

export async function settings() {
  if (![fields.n, fields.shortest, fields.longest].every((field) => field.checkValidity())) {
    throw new Error("Sentences, Shortest and Longest each need a whole number.");
  }
  if (+fields.shortest.value > +fields.longest.value) throw new Error("Shortest is above Longest.");
  const allow = await entriesOf("level");
  const labels = [...byId("labels").querySelectorAll("select")].filter((select) => select.value);
  return {
    count: "words",
    length: [+fields.shortest.value, +fields.longest.value],
    labels: Object.fromEntries(labels.map((select) => [select.name.slice("label:".length), select.value])),
    allow,
    inflect: fields.inflect.checked,
    safe: fields.safe.checked,
    real: fields.real.checked ? "first" : null,
  };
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

export const redo = (heading, number) => inTurn(async () => {
  const answer = await newSentences(itemNamed(heading), 1, await settings());
  changeWords("Redo", [heading], (item) => {
    if (!item) return;
    keep(item, answer);
    item.sentences = item.sentences.map(([own, sentence]) => [own, own === number ? answer.sentences[0] ?? sentence : sentence]);
  });
});

const fill = (heading) => inTurn(async () => {
  const shared = await settings(), waiting = itemNamed(heading), wanted = waiting?.missing;
  if (!wanted) return;
  const answer = await newSentences(waiting, wanted, shared).catch((error) => {
    if (error instanceof Unavailable) throw error;
    return { sentences: [], lists: {}, problem: error.message };
  });
  change(() => {
    const item = itemNamed(heading);
    if (!item?.missing) return; // The word was removed, or another tab has filled it.
    answer.sentences = answer.sentences.filter(({ text }) => !item.seen.includes(text)).slice(0, item.missing);
    keep(item, answer);
    item.sentences.push(...answer.sentences.map((sentence) => [++item.numbered, sentence]));
    item.missing = Math.max(item.missing - wanted, 0);
  });
});

let isFilling = false;

// Fetches sentences until no word is waiting. It keeps trying while the server is unreachable or the form is invalid.
export async function fillAll(onHoldUp) {
  if (isFilling) return;
  isFilling = true;
  for (let item; (item = sheet.items.find(({ missing }) => missing)); ) {
    try {
      await fill(item.heading);
      progress.holdUp = "";
    } catch (error) {
      progress.holdUp = `${error.message} Trying again…`;
      await new Promise((resume) => setTimeout(resume, PAUSE));
    }
    onHoldUp();
  }
  isFilling = false;
}
