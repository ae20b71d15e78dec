// Converts what earlier releases stored.
import { encoded } from "./common.js";

// Release 0.2.0 kept each word as text, such as "book (verb)", and a level list as its words.
export function fromFirstFormat({ form = {}, lists = {}, items = [], level, request }) {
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
  return { form, lists, sources, items: items.map(itemOf) };
}

// Release 0.3.0 kept a sheet that had been left for a new one only among the undos. This takes those out of `sheet`,
// and returns them as sheets of their own.
export function takeEarlierSheets(sheet) {
  const found = [];
  const add = (changes, { typed, title, uploaded, name }, undos) => {
    const items = changes.flatMap(({ words }) => words.map(([, , item]) => item)).filter(Boolean);
    found.push({
      form: { ...sheet.form, words: typed, title }, sources: { level: sheet.sources.level, uploaded }, lists: sheet.lists,
      items: items.filter((item, at) => items.findIndex(({ heading }) => heading === item.heading) === at), name, undos,
    });
  };
  for (let at; (at = sheet.undos.findIndex(({ top }) => top)) >= 0; ) {
    const undos = sheet.undos.splice(0, at + 1), last = undos.pop();
    add([last], last.top, undos);
  }
  for (let at; (at = sheet.undone.findIndex(({ top }) => top)) >= 0; ) {
    const changes = sheet.undone.splice(0, at + 1);
    add(changes, changes.at(-1).top, []);
  }
  return found.filter(({ items }) => items.length);
}
