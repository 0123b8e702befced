// Everything that comes from a task, a model or a guest is set as text, never as markup.
import RFB from "./novnc/core/rfb.js";

const $ = (id) => document.getElementById(id);
const address = (path) => new URL(path, location.href.replace(/^http/, "ws")).href;
const news = new WebSocket(address("state"));
const buttons = document.querySelectorAll("aside button");
const QUESTIONS = {
  done: "End this task and have it graded? Unsaved work does not count, and it cannot be played again.",
  fail: "Give this task up? It cannot be played again.",
};
const MARKS = { passed: "✓", failed: "✗" };
let verdictsDrawn = "";
let state = { screens: [] };
let shown = null;

function connect(name) {
  if (shown?.name === name) return;
  shown?.client.disconnect();
  shown = null;
  if (!name) return;
  const client = new RFB($("screen"), address(`screen/${name}`));
  Object.assign(client, { scaleViewport: true, viewOnly: Boolean(state.viewOnly), background: "none", qualityLevel: 9 });
  client.addEventListener("connect", focusDesktop);
  client.addEventListener("disconnect", () => {
    if (shown?.client !== client) return;
    shown = null;
    setTimeout(draw, 1000);
  });
  shown = { name, client };
}

function focusDesktop() {
  if (!state.viewOnly) shown?.client.focus();
}

function fill(list, tag, items) {
  list.replaceChildren(...items.map((facts) => Object.assign(document.createElement(tag), facts)));
}

function drawVerdicts() {
  $("ended").hidden = !state.tally;
  // Drawing them again at each turn would undo a selection of their text.
  const verdicts = JSON.stringify([state.tally, state.verdicts]);
  if (verdictsDrawn === verdicts) return;
  verdictsDrawn = verdicts;
  $("tally").textContent = state.tally ?? "";
  $("verdicts").replaceChildren(...(state.verdicts ?? []).map(({ title, status, turns, quality, faults }) => {
    const item = Object.assign(document.createElement("li"), { className: status });
    fill(item, "p", faults.map((textContent) => ({ textContent })));
    const graded = quality == null ? "" : `, quality ${quality.toFixed(2)}`;
    item.prepend(`${MARKS[status] ?? "!"} ${title}: ${status}${graded}, after ${turns} turn${turns === 1 ? "" : "s"}`);
    return item;
  }));
}

function draw(wanted = shown?.name) {
  const screen = state.screens.find((each) => each.name === wanted) ?? state.screens[0] ?? {};
  connect(screen.name);
  for (const part of ["progress", "title", "instruction", "reply"]) {
    if ($(part).textContent !== (screen[part] ?? "")) $(part).textContent = screen[part] ?? "";
  }
  $("status").textContent = state.status ?? "";
  const names = state.screens.map((each) => each.name).join();
  if ($("choice").dataset.names !== names) {
    $("choice").dataset.names = names;
    fill($("choice"), "option", state.screens.map((each) => ({ value: each.name, textContent: each.title })));
  }
  Object.assign($("choice"), { value: screen.name, hidden: state.screens.length < 2 });
  for (const button of buttons) button.hidden = !state.buttons?.includes(button.id);
  if ($("done").hidden) $("ending").close();
  fill($("hints"), "li", (state.hints ?? []).map((textContent) => ({ textContent })));
  fill($("checks"), "li", (state.checks ?? []).map(({ name, passed, reason }) => ({
    className: passed ? "passed" : "failed",
    textContent: `${passed ? "✓" : "✗"} ${name}${!passed && reason ? `: ${reason}` : ""}`,
  })));
  drawVerdicts();
}

news.onmessage = ({ data }) => {
  state = JSON.parse(data);
  draw();
};
news.onclose = () => {
  const { checks, tally, verdicts } = state;
  state = { screens: [], checks, tally, verdicts, status: `${checks ? state.status : ""} spiderdesk has ended.` };
  draw();
};
$("choice").onchange = () => draw($("choice").value);
for (const button of buttons) {
  button.onclick = () => {
    if (!(button.id in QUESTIONS)) return news.send(button.id);
    $("question").textContent = QUESTIONS[button.id];
    $("end").value = button.id;
    $("ending").showModal();
  };
}
$("stay").onclick = () => $("ending").close();
$("end").onclick = () => {
  news.send($("end").value);
  $("ending").close();
};
$("ending").onclose = focusDesktop;
// Keys go back to the desktop after any click, unless it selected text to copy.
addEventListener("click", ({ target }) => {
  if (target.closest("button") || getSelection().isCollapsed) focusDesktop();
});
