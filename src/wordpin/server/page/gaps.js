// Shows which words of a sentence will be blanked, and lets the teacher choose them in their own sentences.
import { ask, element } from "./common.js";
import { changeWord, notify, sentenceOf } from "./store.js";

const WORD = /[\p{L}\p{N}\p{M}]+(?:['’][\p{L}]+)*/gu, PAUSE = 2000;
const found = new Map();

// Returns the gaps as [start, end] in characters, as the server counts them, or undefined until it has answered.
export function gapsOf({ request: { words } }, { text, pins, edited, gaps }) {
  if (!edited) return pins.map(({ start, end }) => [start, end]);
  const key = JSON.stringify([text, words]);
  if (!gaps && !found.has(key)) {
    found.set(key, undefined);
    const again = () => setTimeout(() => found.delete(key) && notify(), PAUSE);
    ask("page/gaps", { text, words }).then((answer) => found.set(key, answer.gaps) && notify(), again);
  }
  return gaps ?? found.get(key);
}

// Returns the gaps that the teacher chose, at their places in the sentence's new text, if it still has their words.
export function movedGaps({ text: before, gaps }, text) {
  const moved = [], starts = [...text.matchAll(WORD)].map(({ index }) => index), ends = [...text.matchAll(WORD)].map((word) => word.index + word[0].length);
  let from = 0;
  for (const [start, end] of gaps ?? []) {
    const words = [...before].slice(start, end).join("");
    const at = starts.find((index) => index >= from && text.startsWith(words, index) && ends.includes(index + words.length));
    if (at === undefined) return undefined;
    from = at + words.length;
    moved.push([at, from].map((index) => [...text.slice(0, index)].length));
  }
  return moved.length ? moved : undefined;
}

export function marked(text, gaps = []) {
  const characters = [...text], parts = [];
  let at = 0;
  for (const [start, end] of gaps) {
    if (end <= at) continue; // Phrases may overlap.
    parts.push(characters.slice(at, start).join(""), element("mark", {}, characters.slice(Math.max(start, at), end).join("")));
    at = end;
  }
  return [...parts, characters.slice(at).join("")];
}

// Returns the gaps that these words make. Words that stand next to each other share one.
function joined(text, words) {
  const gaps = [];
  for (const [start, end] of words) {
    if (gaps.length && /^[\s-]*$/.test([...text].slice(gaps.at(-1)[1], start).join(""))) gaps.at(-1)[1] = end;
    else gaps.push([start, end]);
  }
  return gaps;
}

// Returns a button for each word of the sentence, which puts it into the gap or takes it out.
export function chooser(heading, number, text, gaps) {
  const length = (part) => [...part].length;
  const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => [length(text.slice(0, index)), length(text.slice(0, index) + word), word]);
  const isBlanked = ([start, end]) => gaps.some(([from, to]) => from < end && start < to);
  const toggle = (word) => changeWord("Gap", heading, () => {
    const sentence = sentenceOf(heading, number);
    if (sentence?.text === text) sentence.gaps = joined(text, words.filter((other) => isBlanked(other) !== (other === word)));
  });
  const lack = "This sentence has no gap, so it is in no exercise or deck. Choose the words to blank:";
  return element("div", { className: "actions gap", role: "group", ariaLabel: `Words to blank in: ${text}` },
    element("span", { className: gaps.length ? "note" : "problem" }, gaps.length ? "Blanked:" : lack),
    ...words.map((word) => element("button", { type: "button", ariaPressed: isBlanked(word), onclick: () => toggle(word) }, word[2])));
}
