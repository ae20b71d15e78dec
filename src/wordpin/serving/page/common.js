// Text only ever becomes text nodes here, so nothing in a corpus or a list can be markup.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const byId = (id) => document.getElementById(id);

export const state = { form: {}, lists: {}, items: [], level: null };
try {
  Object.assign(state, JSON.parse(localStorage.getItem("wordpin-1")));
} catch {} // storage is switched off, and the page starts empty

export function save() {
  try {
    localStorage.setItem("wordpin-1", JSON.stringify(state));
  } catch {
    byId("problem").textContent = "The browser cannot store this sheet. Download it before you reload.";
  }
}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value.trim()}`;
  for (let tries = 1; ; tries++) {
    const reply = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
      throw new Error("The server does not answer.");
    });
    if (reply.ok) return reply;
    if (reply.headers.has("Retry-After") && tries < 10) {
      await new Promise((resume) => setTimeout(resume, 1000 * Math.max(2, reply.headers.get("Retry-After"))));
      continue;
    }
    if (reply.status === 401) {
      byId("token-field").hidden = false;
      throw new Error("Enter this server's token.");
    }
    throw new Error((await reply.json().catch(() => ({}))).error ?? `The server answered ${reply.status}.`);
  }
}

export const ask = async (path, body) => (await post(path, body)).json();

// Shows a failure under the form.
export const reporting = (action) => async (event) => {
  byId("problem").textContent = "";
  try {
    await action(event);
  } catch (error) {
    byId("problem").textContent = error.message;
  }
};
