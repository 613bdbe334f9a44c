// Text from the user or the corpus only ever becomes a text node, never markup.
const byId = (id) => document.getElementById(id);
const text = byId("text");
const section = byId("section");

let ghost = null; // What Tab would insert: {insert, replaces}.
let latest = 0; // Answers can arrive out of order. Only the newest request's is shown.

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function call(path, body) {
  const headers = { "Content-Type": "application/json" };
  if (byId("token").value) headers.Authorization = `Bearer ${byId("token").value}`;
  const response = await fetch(`v1/${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  byId("unlock").hidden = response.status !== 401;
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail[0].msg ?? answer.detail);
  return answer;
}

const showingProblems = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action();
    byId("problem").textContent = "";
  } catch (error) {
    byId("problem").textContent = error instanceof TypeError ? "The server does not answer." : error.message;
  }
};

function showGhost(next) {
  ghost = next;
  byId("typed").textContent = text.value;
  byId("ghost").textContent = next ? next.insert.slice(next.replaces.length) : "";
}

function accept({ insert, replaces }) {
  const endsInWord = /[\p{L}\p{M}\p{N}']$/u.test(insert);
  text.focus();
  text.setSelectionRange(text.selectionStart - replaces.length, text.selectionStart);
  // Unlike setting the value, this keeps the browser's undo history, and fires an input event.
  document.execCommand("insertText", false, endsInWord ? `${insert} ` : insert);
}

const suggest = showingProblems(async () => {
  const mine = ++latest;
  showGhost(null);
  for (const chip of byId("chips").children) chip.onclick = null;
  if (!section.value) return;
  const asked = { section: section.value, text: text.value.slice(0, text.selectionStart) };
  const [{ suggestions, replaces }, { phrase }] = await Promise.all([call("suggest", asked), call("complete", asked)]);
  if (mine !== latest) return;

  const chips = suggestions.map(({ word, probability }) => {
    const chip = element("button", element("span", word), element("small", `${Math.round(100 * probability)}%`));
    chip.onclick = () => accept({ insert: word, replaces });
    return chip;
  });
  byId("chips").replaceChildren(...chips);
  const insert = phrase?.text ?? suggestions[0]?.word ?? "";
  if (asked.text === text.value && insert.trimEnd().length > replaces.length) showGhost({ insert, replaces });
});

async function compare() {
  const prompt = byId("prompt").value;
  const temperature = byId("vary").checked ? 0.8 : 0;
  const asked = [...section.options].map(({ value }) => call("generate", { section: value, text: prompt, temperature }));
  const cards = (await Promise.all(asked)).map((answer) =>
    element("article", element("h3", answer.section), prompt, element("mark", answer.continuation)),
  );
  byId("cards").replaceChildren(...cards);
}

const start = showingProblems(async () => {
  const sections = await call("sections");
  if (!sections.length) throw new Error("No model is promoted yet. Train one, then reload this page.");
  section.replaceChildren(...sections.map((own) => new Option(own.section, own.section)));
  await Promise.all([suggest(), compare()]);
});

text.addEventListener("keydown", (event) => {
  if (event.key === "Escape") showGhost(null);
  if (event.key === "Tab" && !event.shiftKey && ghost) {
    event.preventDefault();
    accept(ghost);
  }
});
text.addEventListener("keyup", (event) => /^(Arrow|Home|End|Page)/.test(event.key) && suggest());
text.addEventListener("input", suggest);
text.addEventListener("click", suggest);
section.addEventListener("change", suggest);
byId("compare").addEventListener("submit", showingProblems(compare));
byId("unlock").addEventListener("submit", start);
start();
