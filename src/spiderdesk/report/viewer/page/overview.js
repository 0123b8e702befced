// The run's figures, and a chart of each split. Every bar leads to its episodes.
"use strict";

class Overview {
  static keys = [];

  node = h("div.overview");

  update(run) {
    if (isEmpty(run)) return put(this.node, h("p.empty", {}, "This run has no episodes yet.", run.live && " They will appear here as they come."));
    const open = this.node.querySelector("details")?.open;
    const focused = this.node.contains(document.activeElement) && document.activeElement.getAttribute("href");
    const { summary } = run;
    this.linkTo = (filters) => link("episodes", { ...filters, ...counted(summary) });
    const varied = run.splits.filter(([split, , groups]) => split !== "task" && groups.length > 1);
    const tasks = run.splits.find(([split]) => split === "task");
    put(
      this.node,
      run.stopped && summary.unfinished > 0 && h("p.card.stopped", {}, h("b", {}, `This run has stopped, with ${show.count(summary.unfinished, "episode")} unfinished. `), HOW_TO_RESUME),
      h("p.conditions", {}, run.track_in_words),
      this.remarks(run).map((remark) => h("p.remark", {}, remark)),
      summary.total
        ? [
            this.headline(summary),
            h("p.legend", {}, "Bars are success rates. Whiskers are 95% intervals, clustered by template or family."),
            h("div.charts", {}, varied.map((split) => this.chart(run, ...split)), this.failures(run), this.attempts(summary)),
            h("div.pairs", {}, ["family", "level"].map((name) => this.qualities(...run.splits.find(([split]) => split === name)))),
            h("div.pairs", {}, Object.entries(summary.budgets).map((curve) => budgetPlot(...curve))),
            this.chart(run, ...tasks),
          ]
        : h("p.empty", {}, "No episode has finished yet. ", h("a", { href: link("episodes") }, "See those begun.")),
      this.settings(run, open),
    );
    [...this.node.querySelectorAll("a")].find((each) => each.getAttribute("href") === focused)?.focus();
  }

  remarks({ unproved, summary: { notes, retries } }) {
    const to = (filters, text) => h("a", { href: link("episodes", filters) }, text);
    return [
      ...notes,
      unproved.length > 0 && [to({ q: "unproved" }, `Unproved tasks: ${show.number(unproved.length)}.`), " They have no solution, so nothing shows that they can be passed."],
      retries && [to({ retries: "only retries" }, `Failed episodes that were run again: ${show.number(retries.retried)}, of which ${show.number(retries.recovered)} then passed.`), " Retries are in none of these figures."],
    ].filter(Boolean);
  }

  headline(summary) {
    const tile = (name, value, note) => h("div.card.tile", {}, h("h2", {}, name), h("b", {}, value), h("p", {}, note));
    const statuses = ["passed", "failed", "error"].filter((status) => summary[status]);
    const ratio = summary.turns_against_reference;
    const price = summary.unpriced ? `and ${show.count(summary.unpriced, "episode")} of unknown price` : `${show.cost(summary.cost / summary.total)} an episode`;
    const earned = [
      summary.passed && summary.track === "hybrid" && `${show.number(summary.passed_with_code)} of ${show.number(summary.passed)} passed with code`,
      summary.uncounted && `${show.count(summary.uncounted, "episode")} not counted`,
    ];
    return h(
      "section.tiles",
      {},
      h(
        "div.card.tile.lead",
        {},
        h("h2", {}, "Success rate"),
        h("div", {}, h("b", {}, show.percent(summary.success_rate)), h("span", {}, `95% interval ${show.interval(summary.interval)}`)),
        h("div.stack", {}, statuses.map((status) => h("i", { "data-status": status, style: { flexGrow: summary[status] } }))),
        h(
          "p",
          {},
          statuses.map((status) =>
            h("a.key", { "data-status": status, href: this.linkTo({ status }) },
              status === "error" ? show.count(summary.error, "error") : `${show.number(summary[status])} ${status}`),
          ),
          `from ${show.count(summary.templates, "template")}`,
        ),
      ),
      summary.quality && tile("Mean quality", show.quality(summary.quality.value), `95% interval ${summary.quality.interval.map(show.quality).join(" to ")}`),
      tile("Mean turns", fixed(summary.mean_turns, 1), ratio != null && `${fixed(ratio, 2)}× the reference's, where passed`),
      tile("GUI / code actions", `${show.compact(summary.gui_actions)} / ${show.compact(summary.code_actions)}`, earned.filter(Boolean).join("; ")),
      tile("Median time", show.duration(summary.median_seconds), `${show.duration(summary.seconds)} in all`),
      summary.input_tokens > 0 && tile("Tokens read", show.compact(summary.input_tokens), `${show.compact(summary.output_tokens)} written`),
      summary.cost != null && tile("Cost", show.cost(summary.cost), price),
    );
  }

  bar({ label, tag, href, share, interval, count, title, status, figure = show.percent(share) }) {
    const across = (value) => `${value * 100}%`;
    return h(
      href ? "a.bar" : "div.bar",
      { href, title: title ?? `${label}: 95% interval ${show.interval(interval)}` },
      h("span.label", {}, tag, label),
      h(
        "span.track",
        {},
        h("i.fill", { "data-status": status, style: { width: across(share) } }),
        interval && h("i.whisker", { style: { left: across(interval[0]), width: across(interval[1] - interval[0]) } }),
      ),
      h("b", {}, figure),
      h("span.count", {}, count),
    );
  }

  chart(run, split, title, groups) {
    const bars = groups.map(([label, group]) =>
      this.bar({
        label,
        tag: split === "task" && isUnproved(run, label) && unprovedTag(),
        href: this.linkTo({ [split]: label }),
        share: group.success_rate,
        interval: group.interval,
        count: `${group.passed}/${group.total}`,
      }),
    );
    const heading = split === "application_count" ? "By number of applications" : `By ${title}`;
    return h("section.card", { "data-split": split }, h("h2", {}, heading), h("div.bars", {}, bars));
  }

  qualities(split, title, groups) {
    const bars = groups
      .filter(([, group]) => group.quality)
      .map(([label, { quality: { value, interval, episodes } }]) =>
        this.bar({ label, href: this.linkTo({ [split]: label }), share: value, interval, figure: show.quality(value), count: `of ${episodes}` }),
      );
    return bars.length > 0 && h("section.card", { "data-quality": split }, h("h2", {}, `Mean quality by ${title}`), bars);
  }

  failures(run) {
    const bars = Object.entries(run.summary.failures).map(([tag, count]) =>
      this.bar({
        label: show.tag(run, tag),
        href: this.linkTo({ tag }),
        share: count / run.summary.failed,
        count: show.number(count),
        title: show.tag(run, tag),
        status: "failed",
      }),
    );
    return bars.length > 0 && h("section.card.wordy", {}, h("h2", {}, "What happened in the failed episodes"), bars);
  }

  attempts({ attempts }) {
    const bars = (name, sign) =>
      attempts.map(({ k, cases, [name]: { value, interval } }) =>
        this.bar({ label: `pass${sign}${k}`, share: value, interval, count: `of ${cases}` }),
      );
    const heading = h("h2", {}, "Passed in any of k attempts (@), and in all (^)");
    return attempts.length > 1 && h("section.card", {}, heading, bars("pass_at_k", "@"), bars("pass_all_k", "^").slice(1));
  }

  settings(run, open) {
    const given = Object.entries({ started: run.started, ...run.settings }).filter(([, value]) => value != null);
    const entry = ([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, typeof value === "string" ? value : JSON.stringify(value)));
    return h("details.card", { open }, h("summary", {}, "Settings and versions"), h("dl.settings", {}, given.map(entry)));
  }
}
