// Manages the three word lists: typed words, uploaded words and the level list. The server parses them, with the same
// code as the command line.
import { ask, button, byId, element, encoded, reporting } from "./common.js";
import { change, sheet } from "./store.js";

// A file of more characters would leave no room for the sheet in storage, so it is kept only in memory, until a reload.
const LARGEST_STORED = 1_000_000;
const SHOWN_LINES = 300;
const readings = {}, held = {};

// Returns the server's reading of a list. The answer is cached until the file or the choice of cells changes.
export function read(kind) {
  const source = sheet.sources[kind], key = JSON.stringify(source);
  if (!source) return Promise.resolve(null);
  if (readings[kind]?.key !== key) {
    const { name, content = held[source.key], column, ticked = {}, has_header } = source;
    if (content === undefined) return Promise.reject(new Error(`${name} was too large to keep. Choose it again.`));
    const where = Object.entries(ticked).filter(([, values]) => values.length).map(([number, values]) => `${number}=${values}`);
    const answer = ask("page/words", { name, content, column, where, has_header, for_pins: kind !== "level" });
    answer.catch(() => readings[kind]?.answer === answer && delete readings[kind]);
    readings[kind] = { key, answer };
  }
  return readings[kind].answer;
}

export async function entriesOf(kind) {
  const found = await read(kind), source = sheet.sources[kind];
  if (found?.columns.length && !source.column) throw Object.assign(new Error(`${source.name} has columns. Choose the one with the words.`), { kind });
  return found?.entries;
}

export function setTyped(text) {
  change(({ sources }) => {
    // The choice of columns is kept only while the list keeps its first word or an early line, since
    // another list has other columns.
    const top = text.trim().split("\n")[0], start = (line) => line?.match(/\p{L}+/u)?.[0];
    const isSame = start(sources.typed?.top) === start(top) || text.split("\n").slice(1).some((line) => line.trim() && sources.typed?.lines?.includes(line));
    const choice = isSame && sources.typed, lines = text.split("\n").slice(0, 3);
    sources.typed = text.trim() ? { ...choice, top, lines, name: "Your list", content: encoded(text) } : null;
  });
}

// Builds the controls that choose a table's column of words and filter its rows.
function tableControls(kind, { columns, has_header }) {
  const source = sheet.sources[kind], set = (changes) => change(({ sources }) => Object.assign(sources[kind], changes));
  const options = columns.map(({ name }, at) => element("option", { value: at + 1 }, name || `Column ${at + 1}`));
  const select = element("select", { onchange: () => set({ column: select.value || null }) }, element("option", { value: "" }, "Choose…"), ...options);
  select.ariaInvalid = !source.column;
  select.value = source.column ?? "";
  const header = element("input", { type: "checkbox", checked: source.has_header ?? has_header, onchange: () => set({ has_header: header.checked }) });
  const filter = ({ name, values }, at) => {
    const boxes = values.map((value) => element("input", { type: "checkbox", value, checked: source.ticked?.[at + 1]?.includes(value) }));
    const onchange = () => set({ ticked: { ...sheet.sources[kind].ticked, [at + 1]: boxes.filter((box) => box.checked).map((box) => box.value) } });
    return values.length > 1 && element("fieldset", { onchange },
      element("legend", {}, `Only rows whose ${name} is`), ...boxes.map((box) => element("label", {}, box, ` ${box.value}`)));
  };
  return element("div", { className: "choice" },
    element("label", {}, `${source.name} has columns. Its column of words`, select),
    element("label", {}, header, " Its first row is a header"), ...columns.map(filter));
}

// Lists the lines that were left out, or that are read differently from how they were typed.
function readingReport(kind, { entries, left_out }) {
  const isChanged = ({ typed, reading }, at) => typed !== reading || entries[at + 1]?.line === entries[at].line || entries[at - 1]?.line === entries[at].line;
  const changed = kind === "level" ? [] : entries.filter(isChanged).map(({ line, typed, reading }) => [line, `“${typed}” is read as: ${reading}`]);
  const lines = [...changed, ...left_out.map(([line, text]) => [line, `“${text}” is left out.`])].sort(([a], [b]) => a - b);
  const more = lines.length > SHOWN_LINES && element("li", {}, `And ${lines.length - SHOWN_LINES} more lines.`);
  return element("ul", { className: "note" }, ...lines.slice(0, SHOWN_LINES).map(([line, text]) => element("li", {}, `Line ${line}: ${text}`)), more);
}

function remove(kind) {
  const input = byId(`${kind}-list`).querySelector("input[type=file]");
  input.value = "";
  input.focus();
  change(({ sources }) => delete sources[kind]);
}

const shown = {};

async function show(kind) {
  const box = byId(`${kind}-list`).querySelector(".reading"), source = sheet.sources[kind], key = JSON.stringify(source);
  if (shown[kind] === key) return;
  shown[kind] = key;
  let parts = [];
  try {
    const found = await read(kind);
    const count = found && kind !== "typed" && element("p", { className: "note" }, `${source.name}: ${found.entries.length} words`);
    if (found) parts = [found.columns.length > 0 && tableControls(kind, found), count, readingReport(kind, found)];
  } catch (error) {
    const again = button("Read again", () => delete shown[kind] && show(kind));
    parts = [box.querySelector(".choice"), element("p", { className: "problem" }, error.message), again];
  }
  if (shown[kind] !== key) return;
  const controls = () => [...box.querySelectorAll("input, select")], focused = controls().indexOf(document.activeElement);
  box.replaceChildren(...parts.filter(Boolean), ...(source && kind !== "typed" ? [button("Remove", () => remove(kind), source.name)] : []));
  controls()[focused]?.focus();
}

// Takes the teacher to the choice that an error of `entriesOf` asks for, which may be far above its message.
export async function showChoice({ kind }) {
  if (!kind) return;
  await new Promise(requestAnimationFrame);
  byId(`${kind}-list`).querySelector("select")?.focus();
}

export const showLists = () => ["typed", "uploaded", "level"].forEach(show);

for (const kind of ["uploaded", "level"]) {
  byId(`${kind}-list`).querySelector("input").onchange = reporting(async ({ target: { files: [file] } }) => {
    const content = file && encoded(await file.arrayBuffer());
    if (!file) return;
    const key = `${kind} ${Date.now()}`, source = content.length > LARGEST_STORED ? { key } : { content };
    if (source.key) held[key] = content;
    change(({ sources }) => (sources[kind] = { name: file.name, ...source }));
  });
}
