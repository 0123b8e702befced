// The episodes, filtered and sorted. Only the rows in sight are in the document.
"use strict";

const ROW_HEIGHT = 38;
const COLUMNS = [
  ["status", "Status"],
  ["task", "Task"],
  ["seed", "Case"],
  ["note", "What happened"],
  ["turns", "Turns / reference"],
  ["code_actions", "GUI / code"],
  ["seconds", "Time"],
  ["cost", "Cost"],
];

/** The labels of an episode under a filter's name. */
function labelsOf(run, row, name) {
  if (name === "tag") return row.tags;
  if (name === "retries") return [row.retry ? "only retries" : "no retries"];
  if (name === "status") return [statusOf(run, row.status)];
  return name === "instruction" ? [row.instruction] : run.labels[row.task][name];
}

const filterNames = (run) => [["status", "status"], ["tag", "failure"], ["retries", "retries"], ...run.splits];

/** All that a row says, and its id. */
function textOf(run, row) {
  const figures = [`attempt ${row.attempt}`, row.quality != null && `quality ${show.quality(row.quality)}`];
  const tags = [isUnproved(run, row.task) && "unproved", row.retry && "not counted", ...row.tags.map((tag) => show.tag(run, tag))];
  return [row.id, show.case(row), statusOf(run, row.status), row.note, ...figures, ...tags].filter(Boolean).join("\n").toLowerCase();
}

/** A test for each word of a search. "seed 1" is one word, and does not find seed 10. */
function searchFor(query) {
  return [...query.toLowerCase().matchAll(/(seed|attempt|retry)\s*(\d+)(?!\S)|[^\s·]+/g)].map(([word, noun, number]) => {
    const phrase = noun && new RegExp(`\\b${noun} ${number}\\b`);
    return (text) => (phrase ? phrase.test(text) : text.includes(word));
  });
}

function matching(run, filters) {
  const words = searchFor(filters.q ?? "");
  const chosen = filterNames(run).filter(([name]) => filters[name]);
  const hasAll = (text) => words.every((isIn) => isIn(text));
  const rows = run.episodes.filter(
    (row) =>
      chosen.every(([name]) => labelsOf(run, row, name).includes(filters[name])) &&
      (!words.length || hasAll(textOf(run, row))),
  );
  if (!filters.sort) return rows;
  const [column, sign] = [filters.sort.replace("-", ""), filters.sort.startsWith("-") ? -1 : 1];
  const value = (row) => row[column] ?? -1;
  return rows.sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
}

class EpisodeList {
  static keys = [
    [["ArrowDown", "j"], "Next row", (list) => list.move(1)],
    [["ArrowUp", "k"], "Previous row", (list) => list.move(-1)],
    [["PageDown"], null, (list) => list.move(15)],
    [["PageUp"], null, (list) => list.move(-15)],
    [["Home"], "First row", (list) => list.move(-Infinity)],
    [["End"], "Last row", (list) => list.move(Infinity)],
    [["Enter"], "Play the episode", (list) => list.open()],
    [["/"], "Search", (list) => list.search.focus()],
    [["Escape"], "Clear the filters", (list) => list.clear()],
  ];

  constructor(visit) {
    this.visit = visit;
    this.search = h("input", {
      type: "search",
      placeholder: "Search  ( / )",
      "aria-label": "Search",
      oninput: () => this.filter({ q: this.search.value }),
    });
    this.search.value = visit.filters.q ?? "";
    this.selects = h("span.selects");
    this.count = h("span.count", { role: "status" });
    this.head = h("div.row.head");
    this.body = h("div.rows");
    this.scroller = h("div.scroller", { onscroll: () => this.draw() }, this.body);
    const filters = h("div.filters", {}, this.search, this.selects, this.count);
    this.node = h("div.list", {}, filters, h("div.card.table", {}, this.head, this.scroller));
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  shown() {
    this.move(0);
  }

  update(run) {
    this.run = run;
    const { filters } = this.visit;
    this.rows = matching(run, filters);
    // A menu that someone has open must not be replaced under them.
    if (!this.selects.contains(document.activeElement)) put(this.selects, filterNames(run).map((each) => this.select(...each)));
    put(this.count, `${show.number(this.rows.length)} of ${show.count(run.episodes.length, "episode")}`);
    if (!this.head.firstChild) put(this.head, COLUMNS.map(([column, title]) => h("button", { onclick: () => this.sort(column) }, title)));
    COLUMNS.forEach(([column], place) => {
      this.head.children[place].dataset.order = { [column]: "up", [`-${column}`]: "down" }[filters.sort] ?? "";
    });
    this.body.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.draw();
  }

  select(name, title) {
    const chosen = this.visit.filters[name];
    const labels = new Set([...this.run.episodes.flatMap((row) => labelsOf(this.run, row, name)), ...(chosen ? [chosen] : [])]);
    if (!chosen && (name === "task" || labels.size < (name === "tag" ? 1 : 2))) return null;
    const option = (label) => h("option", { value: label, selected: label === chosen }, name === "tag" ? show.tag(this.run, label) : label);
    // The keys then move through the rows, and not through this menu.
    const onchange = ({ target }) => (target.blur(), this.filter({ [name]: target.value }));
    return h("select", { "aria-label": title, required: true, onchange }, h("option", { value: "" }, title), [...labels].sort().map(option));
  }

  filter(changes) {
    this.visit.filters = { ...this.visit.filters, ...changes };
    remember(this.visit.link("episodes"));
    this.scroller.scrollTop = 0;
    this.update(this.run);
  }

  clear() {
    this.visit.filters = {};
    this.search.value = "";
    this.filter({});
  }

  sort(column) {
    this.filter({ sort: this.visit.filters.sort === column ? `-${column}` : column });
  }

  get place() {
    return Math.max(0, this.rows.findIndex((row) => row.id === this.visit.chosen));
  }

  move(by) {
    if (!this.rows.length) return;
    const place = clamp(this.place + by, 0, this.rows.length - 1);
    this.visit.chosen = this.rows[place].id;
    const top = place * ROW_HEIGHT;
    this.scroller.scrollTop = clamp(this.scroller.scrollTop, top + ROW_HEIGHT - this.scroller.clientHeight, top);
    if (by) document.activeElement.blur();
    this.draw();
  }

  open() {
    if (this.rows.length) location.hash = this.visit.link(`episodes/${this.rows[this.place].id}`);
  }

  draw() {
    const first = Math.max(0, Math.floor(this.scroller.scrollTop / ROW_HEIGHT) - 8);
    const visible = this.rows.slice(first, first + Math.ceil(this.scroller.clientHeight / ROW_HEIGHT) + 16);
    const chosen = this.place;
    const nothing = !this.rows.length && h("p.empty", {}, this.run.episodes.length ? "No episode matches. Esc clears the filters." : "No episode has begun.");
    put(this.body, visible.map((row, n) => this.row(row, first + n, first + n === chosen)), nothing);
  }

  row(row, place, chosen) {
    const style = { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` };
    return h(
      "a.row",
      { href: this.visit.link(`episodes/${row.id}`), "aria-current": chosen && "true", tabindex: -1, style },
      h("span", {}, statusPill(statusOf(this.run, row.status))),
      h("b", {}, row.task),
      h("span.dim", { title: show.case(row) }, show.case(row)),
      h("span.dim", { title: row.note }, cautions(this.run, row), row.quality != null && h("span.tag", {}, `quality ${show.quality(row.quality)}`), row.tags.map((tag) => h("span.tag", {}, show.tag(this.run, tag))), row.note),
      h("span", {}, row.turns, row.reference_turns && h("span.dim", {}, ` / ${row.reference_turns}`)),
      h("span", { title: show.actions(row) }, row.gui_actions != null && `${row.gui_actions} / ${row.code_actions}`),
      h("span", {}, show.duration(row.seconds)),
      h("span", {}, show.cost(row.cost)),
    );
  }
}
