// What the player shows beside the screen: the turn, the elements, the checks, the passages and the events.
"use strict";

const section = (title, ...content) => h("section", {}, h("h3", {}, title), content);

function plainTable(columns, rows) {
  return h("table", {}, h("thead", {}, h("tr", {}, columns.map((name) => h("th", {}, name)))), h("tbody", {}, rows));
}

/** The text as it was written, with its fenced blocks in another face. */
const withCode = (text) => text.split(/(```[^]*?```)/).map((part, n) => (n % 2 ? h("code", {}, part) : part));

/** An action with what came of it. A command's exit status takes the place of the error, which only repeats it. */
function actionItem({ text, error, output, exit_status: status, ran }) {
  return h(
    "li",
    { "data-status": error ? "failed" : ran ? "passed" : "unfinished" },
    h("pre", {}, text),
    Boolean(output) && h("pre.output", {}, output),
    status == null ? error && h("pre.problem", {}, error) : h(error ? "p.exit.problem" : "p.exit.dim", {}, `Exit status ${status}`),
    !ran && h("p.dim", {}, "No result was recorded."),
  );
}

const eventItem = ({ notice, question, text }) =>
  h(
    "article.passage.event",
    {},
    h("b", {}, notice),
    Boolean(question) && h("p.prose.dim", {}, `The agent had asked: ${question}`),
    Boolean(text) && h("p.prose", {}, text),
  );

function eventsPanel({ episode }) {
  const turns = episode.turns.map(({ events }, n) => events.length > 0 && section(`After turn ${n + 1}`, events.map(eventItem)));
  return turns.some(Boolean) ? turns : nothingHere("Nothing happened in mid-episode, and no question was answered.");
}

function turnPanel(stage) {
  const { episode, at } = stage;
  const turn = episode.turns[at];
  if (!turn) return episode.status === "unfinished" ? nothingHere("The agent has not answered yet.") : checksPanel(stage);
  const facts = [
    ...Object.entries(turn.seconds).map(([who, seconds]) => `${who} ${show.duration(seconds)}`),
    turn.usage && `${show.number(turn.usage.input_tokens)} tokens read, ${show.number(turn.usage.output_tokens)} written`,
    show.cost(turn.usage?.cost),
  ];
  return [
    turn.thinking && section("Thinking", h("p.prose.dim", {}, turn.thinking)),
    section("Reply", turn.reply ? h("p.prose.reply", {}, withCode(turn.reply)) : h("p.dim", {}, "It has no text.")),
    episode.size && section("Actions", h("ol.actions", {}, turn.actions.map(actionItem)), turn.idle && h("p.notice", {}, "The click changed nothing.")),
    turn.events.length > 0 && section("What happened then", turn.events.map(eventItem)),
    h("p.dim.facts", {}, facts.filter(Boolean).map((fact) => h("span", {}, fact))),
    turn.details && h("details", {}, h("summary", {}, "Details"), h("pre", {}, turn.details)),
  ];
}

function elementsPanel(stage, memory) {
  if (!stage.episode.size) return nothingHere("The shell track has no screen, and so no elements.");
  const table = h("div.elements");
  const search = h("input", { type: "search", placeholder: "Search the elements  ( / )", "aria-label": "Search the elements" });
  search.value = memory.elementQuery ?? "";
  const points = (stage.episode.turns[stage.at]?.gestures ?? []).map((gesture) => gesture.point);
  const draw = async () => {
    const listed = await stage.elements();
    if (!listed) return;
    if (listed.problem) return put(table, nothingHere(listed.problem));
    const query = (memory.elementQuery = search.value).toLowerCase();
    const hits = points.map((point) => smallestAt(listed.rows, point));
    const row = (element, n) => {
      const [role, name, text, box, states] = element;
      if (![n + 1, role, name, text, ...states].join(" ").toLowerCase().includes(query)) return null;
      return h(
        hits.includes(element) ? "tr.hit" : "tr",
        { title: `x ${box[0]}, y ${box[1]}, ${box[2]} by ${box[3]}`, onmouseenter: () => stage.point(box), onmouseleave: () => stage.point(null) },
        h("td.dim", {}, n + 1),
        h("td.dim", {}, role),
        h("td", {}, name, states.map((state) => h("span.tag", {}, state))),
        h("td.text", {}, text),
      );
    };
    const partial = listed.partial && h("p.notice", {}, "The list is partial: an application did not answer in time.");
    put(table, partial, plainTable(["Mark", "Role", "Name", "Text"], listed.rows.map(row)));
    const hit = table.querySelector(".hit");
    if (hit && !query) table.parentElement?.scrollTo(0, hit.offsetTop - 120);
  };
  search.addEventListener("input", draw);
  draw();
  return [search, table];
}

function smallestAt(elements, [x, y]) {
  const area = ([, , , box]) => box[2] * box[3];
  const under = elements.filter(([, , , [left, top, width, height]]) => x >= left && x < left + width && y >= top && y < top + height);
  return under.sort((a, b) => area(a) - area(b))[0];
}

function passagesPanel({ episode }) {
  const passage = ({ title, source, text }) =>
    h("article.passage", {}, h("b", {}, String(title ?? "")), h("p.dim", {}, String(source ?? "")), h("p.prose", {}, String(text ?? "")));
  const search = ({ turn, query, passages }) => section(query ? `Turn ${turn}: ${query}` : "Retrieved for the instruction", passages.map(passage));
  return episode.searches.length ? episode.searches.map(search) : nothingHere("No passages were retrieved.");
}

const PANELS = { Turn: turnPanel, Elements: elementsPanel, Checks: checksPanel, Passages: passagesPanel, Events: eventsPanel };
