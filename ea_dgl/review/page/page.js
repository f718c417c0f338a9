// The page's state, and what each key and button does.

import * as draw from "./draw.js";

const { OTHER, element, button, text, counted, number } = draw;
const byId = (id) => document.getElementById(id);
const TITLES = { questions: "Questions", answers: "Answers", changes: "Changes", found: "Found" };
const LISTED = 500;

const state = {
  lists: { questions: [], answers: [], changes: [], found: [] },
  tab: "questions",
  pair: null, // The ids that are shown, by side. One may be null.
  pending: 0,
  isSymmetric: false, // Whether any entity may stand on either side.
  steps: [], // For undo: the pair that was skipped, or null for an answer.
  isLoading: true,
  isSaving: false,
  isApplying: false,
};

async function request(name, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const response = await fetch(`api/${name}?${new URLSearchParams(given)}`, options).catch(() => {
    throw new Error("ea-dgl review has stopped. Start it again: your earlier answers are saved.");
  });
  const body = await response.json().catch(() => ({ error: "That failed. See the terminal." }));
  if (!response.ok) throw new Error(body.error);
  return body;
}
const send = (name, body = {}) => request(name, {}, { method: "POST", body: JSON.stringify(body) });

function showFault(message) {
  byId("fault").textContent = message;
  byId("fault").hidden = !message;
}
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showFault(event.reason.message);
});

const idsOf = (row) => ({ left: row.left.id, right: row.right.id });
function keyOf(pair) {
  const ids = [pair?.left, pair?.right];
  return JSON.stringify(state.isSymmetric ? ids.sort() : ids);
}
const placeIn = (rows) => rows.findIndex((row) => keyOf(idsOf(row)) === keyOf(state.pair));
const answersByPair = () => new Map(state.lists.answers.map((row) => [keyOf(idsOf(row)), row.answer]));
const word = (answer) => (answer ? "yes" : "no");

function refresh() {
  const { pair, lists } = state;
  const answers = answersByPair();
  const isBusy = state.isLoading || state.isSaving || state.isApplying;
  for (const id of ["yes", "no"]) byId(id).disabled = isBusy || !(pair?.left && pair?.right);
  for (const id of ["skip", "undo"]) byId(id).disabled = isBusy;
  byId("apply").disabled = state.isApplying || !state.pending;
  byId("apply").textContent = state.pending ? `Apply ${counted(state.pending, "answer")}` : "Apply answers";
  byId("records").classList.toggle("loading", state.isLoading);

  const at = placeIn(lists.questions);
  const asked = at < 0 ? "" : `Question ${at + 1} of ${lists.questions.length}: ${lists.questions[at].reason}. `;
  byId("position").replaceChildren(asked);
  if (answers.has(keyOf(pair))) {
    const withdraw = button("link more", () => answer(null), "Withdraw");
    byId("position").append(`You answered ${word(answers.get(keyOf(pair)))}. `, withdraw);
  }
  drawList(answers);
}

function drawList(answers) {
  const tabs = Object.entries(state.lists).filter(([name, rows]) => rows.length || [state.tab, "questions"].includes(name));
  byId("tabs").replaceChildren(...tabs.map(([name, rows]) => {
    const tab = button("", () => { state.tab = name; refresh(); }, `${TITLES[name]} ${number(rows.length)}`);
    tab.setAttribute("aria-current", name === state.tab);
    return tab;
  }));
  const rows = state.lists[state.tab];
  const items = rows.slice(0, LISTED).map((row) => (state.tab === "found" ? foundItem(row) : pairItem(row, answers)));
  if (rows.length > LISTED) items.push(element("li", "quiet", `and ${number(rows.length - LISTED)} more`));
  const list = byId("list");
  list.replaceChildren(...(items.length ? items : [element("li", "quiet", "Nothing here.")]));
  const current = list.querySelector("[aria-current=true]");
  if (current) list.scrollTop = Math.min(current.offsetTop, Math.max(list.scrollTop, current.offsetTop + 3 * current.offsetHeight - list.clientHeight));
}

function pairItem(row, answers) {
  const key = keyOf(idsOf(row));
  const tag = row.change ?? (answers.has(key) && word(answers.get(key)));
  const opener = button("link open", () => show(idsOf(row)), text(row.left.label), text(row.right.label, "quiet"));
  const item = element("li", "", opener, tag && element("span", `tag ${tag}`, tag));
  item.setAttribute("aria-current", key === keyOf(state.pair));
  return item;
}

function foundItem({ side, source, id, label, shown_id }) {
  const opener = button("link open", () => lookUp(side, id), text(label), text(shown_id, "id"));
  const stays = state.isSymmetric ? "left" : OTHER[side];
  const canCompare = state.pair?.[stays] && !(state.isSymmetric && state.pair.left === id);
  const compare = canCompare && button("link more", () => swapIn(OTHER[stays], id), "Compare");
  if (compare) compare.title = `Compare with the ${stays} entity that is shown`;
  const item = element("li", "", opener, compare, element("span", "tag", text(source)));
  item.setAttribute("aria-current", id === state.pair?.[side]);
  return item;
}

async function show(pair) {
  Object.assign(state, { pair, isLoading: Boolean(pair) });
  byId("evidence").replaceChildren();
  refresh();
  if (!pair) {
    const next = state.pending ? "Apply your answers to get the next ones." : "You can still look up any entity.";
    byId("records").replaceChildren(element("h3", "", "No open questions"), element("p", "quiet", next));
    return;
  }
  let records = null;
  try {
    records = await request("records", pair);
  } finally {
    // A later choice wins over a slow reply.
    if (state.pair === pair) {
      Object.assign(state, { pair: records && pair, isLoading: false });
      byId("records").replaceChildren(...(records ? draw.records(records, lookUp) : []));
      refresh();
    }
  }
  if (state.pair !== pair) return;
  scrollTo(0, 0);
  byId("evidence").replaceChildren(element("h2", "", "Weighing the evidence…"));
  const evidence = await request("evidence", pair);
  if (state.pair === pair) byId("evidence").replaceChildren(...draw.evidence(evidence, swapIn));
}

const lookUp = async (side, id) => show(await request("partner", { [side]: id }));
const swapIn = (side, id) => show({ ...state.pair, [side]: id });

// After the last question come those that were skipped.
function showNext() {
  const isBrowsing = ["answers", "changes"].includes(state.tab) && placeIn(state.lists[state.tab]) >= 0;
  const rows = state.lists[isBrowsing ? state.tab : "questions"];
  const answers = answersByPair();
  const after = placeIn(rows) + 1;
  const next = [...rows.slice(after), ...rows.slice(0, after)].find((row) => isBrowsing || !answers.has(keyOf(idsOf(row))));
  if (!isBrowsing) state.tab = "questions";
  return show(next ? idsOf(next) : null);
}

async function save(name, body) {
  state.isSaving = true;
  refresh();
  try {
    const saved = await send(name, body);
    [state.lists.answers, state.pending] = [saved.answers, saved.pending];
    showFault("");
    return saved;
  } catch (error) {
    byId("saved").textContent = "Not saved.";
    throw error;
  } finally {
    state.isSaving = false;
    refresh();
  }
}

async function answer(said) {
  const pair = state.pair;
  await save("answer", { ...pair, answer: said });
  state.steps.push(null);
  byId("saved").textContent = said === null ? "Withdrawn." : `Saved: ${word(said)}.`;
  // A pair that the user looked up stays, so that they see its answer.
  const isQuestion = state.tab === "questions" && placeIn(state.lists.questions) >= 0;
  if (said !== null && isQuestion && state.pair === pair) await showNext();
}

function skip() {
  if (state.pair) state.steps.push(state.pair);
  byId("saved").textContent = "";
  return showNext();
}

async function undo() {
  const pair = state.steps.pop() ?? (await save("undo")).pair;
  byId("saved").textContent = pair ? "Undone." : "Nothing to undo.";
  if (pair) await show(pair);
}

async function load() {
  const loaded = await request("state");
  Object.assign(state.lists, { questions: loaded.questions, answers: loaded.answers });
  Object.assign(state, { pending: loaded.pending, isSymmetric: loaded.symmetric, pair: null, tab: "questions" });
  byId("title").textContent = loaded.title;
  byId("notices").replaceChildren(...loaded.notices.map((notice) => element("li", "", notice)));
  byId("notices").hidden = !loaded.notices.length;
  return loaded;
}

async function follow(progress) {
  const status = byId("status");
  state.isApplying = true;
  refresh();
  try {
    while (progress.running) {
      const bar = Object.assign(element("progress"), progress.share ? { value: progress.share } : {});
      status.replaceChildren(`Applying your answers: ${progress.stage}`, bar);
      status.hidden = false;
      await new Promise((resolve) => setTimeout(resolve, 250));
      progress = await request("progress");
    }
  } finally {
    [state.isApplying, status.hidden] = [false, true];
    refresh();
  }
  if (progress.error) throw new Error(`Your answers are saved, but not applied. ${progress.error}`);
  const { found, questions } = await load();
  const { appeared = 0, vanished = 0, rows = [], go_back } = progress.changes ?? {};
  state.lists.changes = rows;
  const said = `Applied. ${counted(appeared, "link")} appeared and ${number(vanished)} vanished. ` +
    `There are now ${found} and ${counted(questions.length, "question")}. `;
  const see = rows.length && button("link more", () => { state.tab = "changes"; show(idsOf(rows[0])); }, "See what changed");
  const notes = [...progress.notices, go_back].filter((note) => note);
  status.replaceChildren(element("p", "", said, see), ...notes.map((note) => element("p", "quiet", note)));
  status.hidden = false;
  byId("saved").textContent = "";
  await showNext();
}

async function find() {
  const typed = byId("search").value;
  const found = await request("search", { text: typed });
  if (typed !== byId("search").value) return [];
  state.lists.found = found;
  state.tab = typed.trim() ? "found" : "questions";
  refresh();
  return found;
}

const actions = {
  yes: () => answer(true),
  no: () => answer(false),
  skip,
  undo,
  apply: async () => { showFault(""); await follow(await send("apply")); },
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);

let typing;
byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(find, 150);
});

const KEYS = { y: "yes", n: "no", s: "skip", u: "undo" };
addEventListener("keydown", async (event) => {
  const search = byId("search");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  if (event.target === search) {
    if (["Enter", "Escape"].includes(event.key)) search.blur();
    const [first] = event.key === "Enter" ? await find() : [];
    if (first) await lookUp(first.side, first.id);
  } else if (event.key === "/") {
    event.preventDefault();
    search.select();
  } else {
    // On a keyboard without Latin letters, the key's place counts.
    const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
    byId(KEYS[letter.toLowerCase()])?.click();
  }
});

async function start() {
  const [progress] = await Promise.all([request("progress"), load()]);
  await Promise.all([showNext(), progress.running && follow(progress)]);
}
start();
