// Edits a sentence or a translation. An open editor is an entry in the sheet's `drafts`, so it survives a reload.
import { button, element } from "./common.js";
import { movedGaps } from "./gaps.js";
import { change, itemNamed, remember, sentenceOf, sheet } from "./store.js";
import { placeOf } from "./writing.js";

export const NEW = "new", TRANSLATION = "translation"; // These are the parts of a word besides its numbered sentences.
const editors = new Map(); // An editor's elements are reused, so that drawing its word again disturbs no typing.

const savedText = (heading, part) => (part === TRANSLATION ? itemNamed(heading)?.hint : sentenceOf(heading, part)?.text) ?? "";

export function openEditor(heading, part) {
  const place = placeOf(heading, part);
  change(({ drafts }) => (drafts[place] ??= savedText(heading, part)));
  editors.get(place)?.querySelector("input").focus();
}

function save(heading, part, text) {
  const item = itemNamed(heading);
  if (!item || text === savedText(heading, part) || (!text && part !== TRANSLATION)) return;
  remember("Edit", [heading]);
  item.problem = "";
  const own = item.sentences.find(([number]) => number === part);
  if (part === TRANSLATION) Object.assign(item, { listedHint: item.listedHint ?? item.hint, hint: text });
  else if (own) own[1] = { text, edited: true, source: own[1].source, gaps: movedGaps(own[1], text) };
  else item.sentences.push([++item.numbered, { text, edited: true }]);
}

function newEditor(heading, part) {
  const place = placeOf(heading, part);
  const close = (action) => {
    change(({ drafts }) => {
      action?.();
      delete drafts[place];
    });
    [...document.querySelectorAll("#results button")].find((opener) => opener.opens === place)?.focus();
  };
  const input = element("input", {
    maxLength: 500,
    ariaLabel: `Your ${part === TRANSLATION ? "translation" : "sentence"} for ${heading}`,
    oninput: () => change(({ drafts }) => (drafts[place] = input.value)),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    close(() => save(heading, part, input.value.trim()));
  };
  const onkeydown = ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing) close();
  };
  return element("form", { className: "editor", onsubmit, onkeydown }, input, element("button", {}, "Save"), button("Cancel", () => close()));
}

export const isOpen = (heading, part) => placeOf(heading, part) in sheet.drafts;

// Returns the editor of this part of a word, or false if it is not open.
export function editorOf(heading, part) {
  const place = placeOf(heading, part);
  if (isOpen(heading, part) && !editors.has(place)) editors.set(place, newEditor(heading, part));
  return isOpen(heading, part) && editors.get(place);
}

export const opener = (name, heading, part, about) =>
  Object.assign(button(name, () => openEditor(heading, part), about), { opens: placeOf(heading, part) });

// Gives each editor its draft, which another tab may have changed.
export function showDrafts() {
  for (const [place, editor] of editors) {
    const input = editor.querySelector("input"), draft = sheet.drafts[place];
    if (draft === undefined) editors.delete(place);
    else if (input.value !== draft) input.value = draft;
  }
}
