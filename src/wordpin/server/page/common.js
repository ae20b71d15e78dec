// Creates an element. Strings become text nodes, so nothing in a corpus or a list can be read as markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

export const button = (name, onclick, about) =>
  element("button", { type: "button", onclick, ariaLabel: about ? `${name}: ${about}` : name }, name);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const saveAs = (blob, name) => element("a", { href: URL.createObjectURL(blob), download: name }).click();

export function encoded(content) {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : new Uint8Array(content);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export const randomId = () => crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0");

// This error means that the same call may work later.
export class Unavailable extends Error {}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Unavailable("The server does not answer.");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) {
    byId("token-field").hidden = false;
    throw new Unavailable("Enter this server's token.");
  }
  const message = (await reply.json().catch(() => ({}))).error ?? `The server answered ${reply.status}.`;
  throw [429, 502, 503, 504].includes(reply.status) ? new Unavailable(message) : new Error(message);
}

export async function ask(path, body) {
  const reply = await post(path, body);
  return reply.json().catch(() => {
    throw new Unavailable("The server's answer was cut off.");
  });
}

// Wraps an event handler, so that its error is shown in the element with the id `place`, until the next try.
export const reporting = (action, place = "problem") => async (event) => {
  byId(place).textContent = "";
  try {
    await action(event);
  } catch (error) {
    byId(place).textContent = error.message;
  }
};
