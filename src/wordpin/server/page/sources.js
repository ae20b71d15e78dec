// Says where a sentence came from.
import { ask, counted } from "./common.js";
import { fields } from "./settings.js";

function learning({ learned_by }) {
  if (!learned_by) return "";
  return learned_by.some((part) => part !== "discriminators") ? "; the writer learned from it" : "; the writer did not learn from it";
}

export async function origin({ edited, source, receipt, tokens }) {
  const place = source && [`${source.file}, line ${source.line}`, source.credit, source.licence].filter(Boolean).join(". ");
  if (edited) return place ? `Edited by you, from a real sentence: ${place}` : "Written or edited by you.";
  if (place) return `A real sentence: ${place}`;
  const written = `Written by the model ${receipt.model.slice(0, 12)}.`;
  try {
    const { nearest, unsafe, removed } = await ask("page/trace", { model: receipt.model, tokens, safe: fields.safe.checked });
    return [
      nearest.length ? `${written} Nearest in its corpus:` : written,
      ...nearest.map((near) => `• ${near.text} (${near.file.split("/").slice(-2).join("/")}, line ${near.line}${learning(near)})`),
      unsafe && `Hidden for obscene, violent or hateful words: ${counted(unsafe, "near sentence")}.`,
      removed && `Hidden as removed from the corpus: ${counted(removed, "near sentence")}.`,
    ].filter(Boolean).join("\n");
  } catch (error) {
    return `${written} ${error.message}`;
  }
}
