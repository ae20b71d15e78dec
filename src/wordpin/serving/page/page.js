// The form, and what its buttons do.
import { ask, byId, element, post, reporting, save, state } from "./common.js";
import { readList } from "./lists.js";
import { draw, fill, heading, layOutWorksheet } from "./sheet.js";

const MOST_WORDS = 200, ENDINGS = { text: "txt", cloze: "txt", csv: "csv", anki: "apkg", jsonl: "jsonl" };
const form = byId("form"), fields = form.elements;
const named = () => [...fields].filter((field) => field.name);
const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");

function remember() {
  for (const field of named()) state.form[field.name] = field[valueKey(field)];
  save();
}

function showLevel() {
  byId("level-list").querySelector(".note")?.remove();
  if (!state.level) return;
  const remove = element("button", { type: "button" }, "Remove");
  remove.onclick = () => {
    const input = byId("level-list").querySelector("input");
    byId("level-list").querySelector(".choice")?.remove();
    input.value = "";
    input.focus();
    setLevel(null);
  };
  byId("level-list").append(element("p", { className: "note" }, `${state.level.name}: ${state.level.words.length} words `, remove));
}

function setLevel(level) {
  state.level = level;
  save();
  showLevel();
}

function setWords(words) {
  if (words.length) fields.words.value = words.join("\n");
  remember();
}

async function fillAll(items) {
  for (const item of items) if (item.waiting && items === state.items) await fill(item);
}

async function write(event) {
  event.preventDefault();
  if (!fields.words.value.trim()) throw new Error("Type or upload some words first.");
  if (state.level && !state.level.words.length) throw new Error("Choose the level list's column of words.");
  let words = [];
  await readList(byId("word-list"), "Your list", new Blob([fields.words.value]), (found) => setWords((words = found)));
  if (words.length > MOST_WORDS) throw new Error(`A sheet may have ${MOST_WORDS} words, and this has ${words.length}.`);
  if (!words.length) return;
  const labels = [...byId("labels").querySelectorAll("select")].filter((select) => select.value);
  state.request = {
    n: +fields.n.value,
    length: [+fields.shortest.value, +fields.longest.value],
    labels: Object.fromEntries(labels.map((select) => [select.name.slice("label:".length), select.value])),
    allow: state.level?.words,
    inflect: fields.inflect.checked,
    safe: fields.safe.checked,
    real: fields.real.checked && !byId("real-field").hidden ? "first" : null,
  };
  state.lists = {};
  state.items = words.map((word) => ({ word, sentences: [], seen: [], waiting: true }));
  draw();
  byId("sheet").scrollIntoView({ block: "nearest" });
  await fillAll(state.items);
}

async function download() {
  const format = byId("format").value, groups = state.items.map((item) => [heading(item), item.sentences]);
  const blob = await (await post("page/export", { format, groups, lists: state.lists })).blob();
  element("a", { href: URL.createObjectURL(blob), download: `sentences.${ENDINGS[format]}` }).click();
}

function restore() {
  for (const field of named()) if (field.name in state.form) field[valueKey(field)] = state.form[field.name];
}

async function start() {
  const model = await ask("page/model", {});
  byId("corpus").textContent = model.corpus ? `, in the style of the corpus “${model.corpus}”` : "";
  byId("real-field").hidden = !model.has_real;
  byId("labels").replaceChildren(...Object.entries(model.attributes).map(([name, values]) =>
    element("label", {}, name, element("select", { name: `label:${name}` },
      element("option", { value: "" }, "any"), ...values.map((value) => element("option", { value }, value))))));
  restore();
  fields.shortest.value ||= model.lengths[0];
  fields.longest.value ||= model.lengths[1];
  await fillAll(state.items);
}

const onFile = (id, onWords) => {
  byId(id).querySelector("input").onchange = reporting(({ target: { files: [file] } }) =>
    file && readList(byId(id), file.name, file, (words) => onWords(words, file.name)));
};
onFile("word-list", setWords);
onFile("level-list", (words, name) => setLevel({ name, words }));
form.oninput = remember;
form.onsubmit = reporting(write);
byId("download").onclick = reporting(download);
byId("print").onclick = () => print();
addEventListener("beforeprint", layOutWorksheet);
byId("token").value = sessionStorage.getItem("token") ?? "";
byId("token").onchange = reporting(() => {
  sessionStorage.setItem("token", byId("token").value);
  return start();
});

for (const item of state.items) delete item.busy;
restore();
showLevel();
draw();
reporting(start)();
