// Reads the settings that are on the screen.
import { byId } from "./common.js";
import { entriesOf } from "./lists.js";
import { sheet } from "./store.js";

export const fields = byId("form").elements;
export const valueKey = (field) => (field.type === "checkbox" ? "checked" : "value");

export const formValues = () => Object.fromEntries([...fields].filter(({ name }) => name).map((field) => [field.name, field[valueKey(field)]]));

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

// Returns a hash of the settings that decide sentences. A word stores it, to notice that they have changed.
export function settingsHash() {
  const { words, title, n, ...rest } = formValues(), { name, ...level } = sheet.sources.level ?? {};
  const text = JSON.stringify([Object.entries(rest).filter(([, value]) => value), level]);
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}
