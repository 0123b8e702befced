// Several runs as a leaderboard. The address holds its order, its plot's measure and the two runs that are chosen.
"use strict";

const colourOf = (row) => (row.number - 1) % 10;
const runName = (row) => h("span.run", { "data-colour": colourOf(row), title: row.label }, row.label);

class Board {
  static keys = [[["Escape"], "Choose no runs", (board) => board.set({ a: null, b: null })]];

  constructor({ a, b, by, against }) {
    this.values = { a, b, by, against };
    this.table = h("section.card.ranking");
    this.notes = h("div.notes");
    this.plot = h("section.card");
    this.flips = h("section.card.flips");
    this.node = h("div.overview.board", {}, this.table, this.notes, h("div.below", {}, this.plot, this.flips));
  }

  update(board) {
    this.board = board;
    const chosen = chosenRows(board, this.values);
    const focused = document.activeElement.dataset.name;
    put(this.table, this.ranking(chosen));
    put(this.notes, board.caveats.map((each) => h("p.caveat", {}, each)), board.notes.map((each) => h("p.dim", {}, each)));
    this.drawPlot(chosen);
    this.drawFlips(chosen);
    if (focused) this.node.querySelector(`[data-name="${CSS.escape(focused)}"]`)?.focus();
  }

  set(changes) {
    Object.assign(this.values, changes);
    remember(link("", this.values));
    this.update(this.board);
  }

  /** A third run takes the place of the one that was chosen last, so that many can be held against one. */
  choose(row) {
    const before = chosenRows(this.board, this.values);
    const kept = before.length === 2 ? before.find((each) => each.number === this.first) ?? before[0] : before[0];
    const after = before.includes(row) ? before.filter((each) => each !== row) : [kept, row].filter(Boolean);
    this.first = after[0]?.number;
    const [a, b] = after.map((each) => each.number).sort((one, other) => one - other).map(String);
    this.set({ a, b });
  }

  ranking(chosen) {
    const { rows, categories } = this.board;
    const by = categories.includes(this.values.by) ? this.values.by : null;
    const figures = (row) => (by ? row.categories[by] : row.total ? row : null);
    const score = (row) => figures(row)?.success_rate ?? -1;
    const [isGraded, isPriced] = [rows.some((row) => row.quality), rows.some((row) => row.effort.cost != null)];
    const sorter = (name, title) =>
      h("button", { "data-name": `by ${name}`, "aria-pressed": String(name === by), title: `Rank by ${title}`, onclick: () => this.set({ by: name }) }, title);
    const line = (row) =>
      h(
        "tr",
        { "data-colour": colourOf(row), "data-run": row.number, "aria-selected": String(chosen.includes(row)), onclick: (event) => event.target.closest("a") || this.choose(row) },
        h("td", {}, h("button.pick", { "data-name": `run ${row.number}`, "aria-label": `Compare ${row.label}`, "aria-pressed": String(chosen.includes(row)) }, "AB"[chosen.indexOf(row)])),
        h("td.rank", {}, figures(row) && 1 + rows.filter((other) => score(other) > score(row)).length),
        h("td.who", {}, h("a", { href: link("", {}, `runs/${row.number}/`) }, runName(row)), h("p.dim", { title: row.folders.join("\n") }, this.facts(row))),
        h("td.success", {}, row.total ? this.success(row) : h("span.dim", {}, "No episode has finished")),
        categories.map((name) => this.cell(row, name)),
        isGraded && h("td.figure", {}, row.quality ? show.quality(row.quality.value) : "–"),
        isPriced && h("td.figure", {}, row.effort.cost == null ? h("span.dim", {}, "unknown") : show.cost(row.effort.cost)),
      );
    const head = [
      h("th", { colspan: 3 }, "Run"),
      h("th", {}, sorter(null, "Success"), h("span.hint", {}, " with its 95% interval")),
      categories.map((name) => h("th.category", {}, sorter(name, name))),
      isGraded && h("th.figure", {}, "Quality"),
      isPriced && h("th.figure", { title: "On average, for an episode" }, "Cost"),
    ];
    return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows.toSorted((one, other) => score(other) - score(one)).map(line)));
  }

  facts(row) {
    const state = row.unfinished > 0 && `${row.stopped ? "stopped with " : ""}${show.number(row.unfinished)} unfinished`;
    const parts = [`${show.number(row.passed)}/${show.number(row.total)}`, `${row.track} track`, row.folders.length > 1 && `${row.folders.length} folders`, row.set];
    return [state && [h("span.notice", { title: row.stopped && HOW_TO_RESUME }, state), " · "], parts.filter(Boolean).join(" · ")];
  }

  success({ success_rate: share, interval }) {
    const across = (value) => `${value * 100}%`;
    return h(
      "div",
      {},
      h("b", {}, show.percent(share)),
      h("span.track", {}, h("i.fill", { style: { width: across(share) } }), h("i.whisker", { style: { left: across(interval[0]), width: across(interval[1] - interval[0]) } })),
      h("span.dim", {}, show.interval(interval)),
    );
  }

  cell(row, name) {
    const found = row.categories[name];
    if (!found) return h("td.category.dim", {}, "–");
    const isBest = found.passed > 0 && this.board.rows.every((other) => (other.categories[name]?.success_rate ?? 0) <= found.success_rate);
    const attributes = {
      href: link("episodes", { category: name, ...counted(row) }, `runs/${row.number}/`),
      title: `${name}: ${found.passed}/${found.total}, 95% interval ${show.interval(found.interval)}`,
      style: { background: `color-mix(in srgb, var(--fill) ${8 + found.success_rate * 72}%, transparent)` },
    };
    return h("td.category", {}, h(isBest ? "a.best" : "a", attributes, fixed(found.success_rate * 100, 1)));
  }

  drawPlot(chosen) {
    const rows = this.board.rows.filter((row) => row.total);
    const measures = measuresOf(rows);
    const measure = measures.includes(this.values.against) ? this.values.against : measures[0];
    if (!measure) return put(this.plot, nothingHere("There is nothing to plot yet."));
    const button = (name) => h("button", { "data-name": `against ${name}`, "aria-pressed": String(name === measure), onclick: () => this.set({ against: name }) }, MEASURES[name][0]);
    put(
      this.plot,
      h("header", {}, h("h2", {}, `Success against ${MEASURES[measure][0].toLowerCase()}`), h("span.controls", {}, measures.map(button))),
      frontierPlot(rows, measure, chosen, (row) => this.choose(row)),
      h("p.legend", {}, !measures.includes("cost") && "No run has a known cost. ", "The line joins the runs that no other beats at both. Whiskers are 95% intervals."),
    );
  }

  async drawFlips(chosen) {
    const asked = [this.board.revision, ...chosen.map((row) => row.number), this.values.by, this.values.against].join();
    if (asked === this.asked) return;
    this.asked = asked;
    const heading = h("h2", {}, "Tasks that flipped");
    if (chosen.length < 2) return put(this.flips, heading, nothingHere(`Choose ${chosen.length ? "one more run" : "two runs"}, in the table or the plot, to see the tasks that only one of them passed.`));
    const flips = await loadFlips(this.board, chosen);
    if (asked === this.asked) put(this.flips, heading, flipsCard(flips, chosen, this.values));
  }
}
