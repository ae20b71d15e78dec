// Word lists are read by the server, as the command line reads them.
import { ask, element, reporting } from "./common.js";

export function encoded(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

// Reads a list. For a table it shows in `box` a choice of column and of rows, and reads again on each change.
export async function readList(box, name, blob, onWords) {
  box.querySelector(".choice")?.remove();
  const upload = { name, content: await encoded(blob), keeps_parts: box.id === "word-list" };
  const { columns, words } = await ask("page/words", upload);
  if (!columns.length) return onWords(words);

  const options = columns.map((column, at) => element("option", { value: at + 1 }, column.name || `Column ${at + 1}`));
  const select = element("select", {}, element("option", { value: "" }, "Choose…"), ...options);
  const filters = columns.map((column, at) => ({ ...column, number: at + 1 })).filter((column) => column.values.length > 1);
  for (const filter of filters) {
    filter.boxes = filter.values.map((value) => element("input", { type: "checkbox", value }));
  }
  const fieldsets = filters.map(({ name, boxes }) =>
    element("fieldset", {}, element("legend", {}, `Only rows whose ${name} is`), ...boxes.map((box) => element("label", {}, box, ` ${box.value}`))));
  const header = element("input", { type: "checkbox", checked: columns.some(({ name }) => /word|term|level|english/i.test(name)) });
  const choice = element("div", { className: "choice" }, element("label", {}, `${name} is a table. Its column of words`, select),
    element("label", {}, header, " Its first row is a header"), ...fieldsets);
  let latest = 0;
  choice.onchange = reporting(async () => {
    const ticked = filters.map(({ number, boxes }) => [number, boxes.filter((box) => box.checked).map((box) => box.value)]);
    const where = ticked.filter(([, values]) => values.length).map(([number, values]) => `${number}=${values}`);
    const turn = ++latest;
    const found = select.value ? (await ask("page/words", { ...upload, column: select.value, where, has_header: header.checked })).words : [];
    if (turn === latest) onWords(found);
  });
  box.append(choice);
  select.focus();
  onWords([]);
}
