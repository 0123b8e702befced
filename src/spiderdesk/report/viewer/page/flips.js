// Two runs of the leaderboard compared: the difference, and the tasks that only one of them passed.
"use strict";

const FLIPS_OF_A_TASK = 12;

/** The rows that the address names, in the order in which the runs were given. */
const chosenRows = (board, { a, b }) => board.rows.filter((row) => [a, b].includes(String(row.number)));

const loadFlips = (board, rows) =>
  load(flipsFile(board, rows)).then(
    (flips) => (lastFlips = { file: flipsFile(board, rows), flips }).flips,
    (error) => ({ problem: error.message }),
  );
const flipsFile = (board, [a, b]) => `flips/${a.number}-${b.number}.js?${board.revision}`;
let lastFlips = {};
/** With no wait, so that a key which follows at once finds the next flip. */
const loadedFlips = (board, rows) => (lastFlips.file === flipsFile(board, rows) ? lastFlips.flips : null);

function flipsCard(flips, [a, b], values) {
  if (flips.problem) return nothingHere(flips.problem);
  const { difference, interval, p_value: p, pairs } = flips;
  const finding = p >= 0.05 ? "No clear difference" : [runName(difference > 0 ? b : a), " is better"];
  const passedOnly = (side, row) => {
    const tasks = flips.only[side];
    const count = tasks.reduce((sum, [, pairs]) => sum + pairs.length, 0);
    return h(
      "section",
      { "data-only": side },
      h("h3", {}, `Only ${side.toUpperCase()} passed`, h("span.count", {}, show.number(count))),
      h("p", {}, runName(row)),
      h("div.flipped", {}, tasks.length ? tasks.map(([task, pairs]) => flippedTask(task, pairs, isUnproved(flips, task), values)) : h("p.dim", {}, "No episode.")),
    );
  };
  return [
    h("p.verdict", {}, h("b", {}, finding)),
    h("p.difference.dim", {}, `B − A is ${show.points(difference)} points over ${show.count(pairs, "pair")} (95% interval ${interval.map(show.points).join(" to ")}; p ${p < 0.001 ? "< 0.001" : fixed(p, 3)}).`),
    h("div.onlies", {}, passedOnly("a", a), passedOnly("b", b)),
    flips.warnings.length > 0 && h("details", {}, h("summary.dim", {}, `What else differs (${flips.warnings.length})`), flips.warnings.map((each) => h("p.dim", {}, each))),
  ];
}

function flippedTask(task, pairs, unproved, values) {
  const to = ({ a }) => link(`flips/${a.id}`, values);
  const chip = (pair) => h("a.chip", { href: to(pair), title: show.case(pair.a) }, pair.a.seed);
  const more = pairs.length - FLIPS_OF_A_TASK;
  return h(
    "div.flip",
    {},
    h("a.label", { href: to(pairs[0]), title: task }, task),
    unproved && unprovedTag(),
    h("span.chips", {}, h("span.dim", {}, "seed"), pairs.slice(0, FLIPS_OF_A_TASK).map(chip), more > 0 && h("span.dim", {}, `+${show.number(more)}`)),
  );
}
