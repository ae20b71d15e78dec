// Starts the page, and connects the form and the buttons to their actions.
import { byId, element, reporting, Unavailable } from "./common.js";
import { showNotice, write } from "./following.js";
import { showChoice, showLists } from "./lists.js";
import { download, layOut } from "./paper.js";
import { fields, valueKey } from "./settings.js";
import { draw } from "./sheet.js";
import { isBlank, newSheet, showShelf } from "./shelf.js";
import { change, onChange, sheet, step } from "./store.js";
import { facts, fillAll, refreshFacts } from "./writing.js";

const LAYOUT_DELAY = 400, PAUSE = 2000;
const form = byId("form"), inTools = (action) => reporting(action, "tools-problem");
let isReady = false, timer;

function show() {
  for (const field of fields) {
    const stored = sheet.form[field.name];
    if (stored !== undefined && field[valueKey(field)] !== stored) field[valueKey(field)] = stored;
  }
  byId("real-field").hidden = !facts.has_real;
  byId("results").classList.toggle("shares-corpus", Boolean(facts.shares_corpus));
  byId("clear").disabled = byId("save-sheet").disabled = isBlank();
  showLists();
  showShelf();
  showNotice();
  draw();
  if (isReady) fillAll();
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
  byId("problem").textContent = "";
  if (target.name) change((own) => (own.form[target.name] = value));
};
form.onsubmit = reporting((event) => write(event).catch((error) => {
  showChoice(error);
  throw error;
}));
byId("undo").onclick = () => step("undos", "undone");
byId("again").onclick = () => step("undone", "undos");
byId("clear").onclick = inTools(newSheet);
byId("download").onclick = inTools(download);
byId("print").onclick = inTools(() => layOut().then(() => print()));
byId("token").value = sessionStorage.getItem("token") ?? "";
byId("token").oninput = () => sessionStorage.setItem("token", byId("token").value);
byId("token").onkeydown = (event) => event.key !== "Enter";

onChange(show);
show();
reporting(start)();
