// The leaderboard's plot: each run's success against what an episode takes, and the runs that no other beats at both.
"use strict";

const FRONTIER = { width: 620, height: 360, left: 44, right: 14, top: 22, bottom: 42, unknown: 76 };
const MEASURES = {
  cost: ["Cost", "Cost of an episode", (value) => `$${value < 0.001 ? value.toPrecision(1) : show.number(value)}`],
  tokens: ["Tokens", "Tokens of an episode", show.compact],
  turns: ["Turns", "Turns of an episode", show.compact],
  seconds: ["Time", "Seconds of an episode", show.number],
};

/** Those that some run has. A free model has a cost of 0, which says nothing when all are free. */
const measuresOf = (rows) => Object.keys(MEASURES).filter((name) => rows.some((row) => row.effort[name] > 0));

/** Round values from just under `low` to just over `high`, and where each lies from 0 to 1. */
function axisFor(low, high) {
  if (low > 0 && high / low >= 5) {
    const steps = high / low > 300 ? [1] : [1, 2, 5];
    const powers = Array.from({ length: 20 }, (_, n) => n - 7);
    const all = powers.flatMap((power) => steps.map((step) => Number(`${step}e${power}`)));
    const ticks = all.slice(Math.max(0, all.findIndex((each) => each >= low) - 1), all.findLastIndex((each) => each <= high) + 2);
    return { ticks, isLog: true, share: (value) => Math.log(value / ticks[0]) / Math.log(ticks.at(-1) / ticks[0]) };
  }
  const power = 10 ** Math.floor(Math.log10(high / 5));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => each * 6 > high);
  const ticks = Array.from({ length: Math.floor(high / step) + 2 }, (_, n) => Number((n * step).toPrecision(6)));
  return { ticks, share: (value) => value / ticks.at(-1) };
}

function frontierPlot(rows, measure, chosen, onchoose) {
  const { width, height, left, top, bottom } = FRONTIER;
  const [, title, format] = MEASURES[measure];
  const amount = (row) => row.effort[measure];
  const [known, unknown] = [rows.filter((row) => amount(row) != null), rows.filter((row) => amount(row) == null)];
  const right = width - FRONTIER.right - (unknown.length ? FRONTIER.unknown : 0);
  const axis = axisFor(Math.min(...known.map(amount)), Math.max(...known.map(amount)));
  const highest = Math.min(1, Math.ceil(Math.max(0.2, ...rows.map((row) => row.interval[1])) * 5) / 5);
  const x = (value) => left + (right - left) * axis.share(value);
  const y = (share) => top + (height - top - bottom) * (1 - share / highest);
  const across = (row) => (amount(row) == null ? right + 16 + ((FRONTIER.unknown - 16) * (unknown.indexOf(row) + 1)) / (unknown.length + 1) : x(amount(row)));
  const byAmount = known.toSorted((one, other) => amount(one) - amount(other) || other.success_rate - one.success_rate);
  const best = byAmount.filter((row, n) => byAmount.slice(0, n).every((other) => other.success_rate < row.success_rate));
  const labels = labelsFor(rows.map((row) => ({ x: across(row), y: y(row.success_rate), text: row.label, span: row.interval.map(y) })));
  const point = (row, n) =>
    svg(
      "g",
      { class: "point", "data-colour": colourOf(row), "data-run": row.number, "aria-current": chosen.includes(row) && "true", onclick: () => onchoose(row) },
      svg("title", {}, `${row.label}: ${show.percent(row.success_rate)}, 95% interval ${show.interval(row.interval)}. ${title}: ${amount(row) == null ? "unknown" : format(amount(row))}`),
      svg("path", { d: `M${across(row) - 3} ${y(row.interval[0])}h6m-3 0V${y(row.interval[1])}m-3 0h6` }),
      svg("circle", { cx: across(row), cy: y(row.success_rate), r: 6 }),
      labels[n] && svg("text", { x: labels[n].x, y: labels[n].y, "text-anchor": labels[n].anchor }, labels[n].text),
    );
  const shares = Array.from({ length: 11 }, (_, n) => n / 10).filter((share, n) => share <= highest && (highest < 0.7 || n % 2 === 0));
  return svg(
    "svg",
    { class: "plot frontier", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Success against: ${title}` },
    unknown.length > 0 && [
      svg("rect", { class: "unknown", x: right + 16, y: top, width: FRONTIER.unknown - 16, height: height - top - bottom, rx: 6 }),
      svg("text", { x: right + 8 + FRONTIER.unknown / 2, y: height - bottom + 17, "text-anchor": "middle" }, "unknown"),
    ],
    shares.map((share) => [
      svg("line", { x1: left, x2: right, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, `${Math.round(share * 100)}%`),
    ]),
    axis.ticks.map((tick) => svg("text", { x: x(tick), y: height - bottom + 17, "text-anchor": "middle" }, format(tick))),
    svg("text", { class: "axis", x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, `${title}, on average${axis.isLog ? " (log scale)" : ""}`),
    svg("polyline", { class: "best", points: best.map((row) => `${across(row)},${y(row.success_rate)}`).join(" ") }),
    rows.map(point),
  );
}

/** For each point, the first place around it that covers no point and no other label. With none, its colour must do. */
function labelsFor(points) {
  const taken = points.map(({ x, y }) => [x - 8, y - 8, x + 8, y + 8]);
  const whiskers = points.map(({ x, span }) => [x - 2, span[1], x + 2, span[0]]);
  const isClear = ({ box }, others) => !others.some((other) => box[0] < other[2] && other[0] < box[2] && box[1] < other[3] && other[1] < box[3]);
  const choices = points.map((point) => [30, 17, 10].map((most) => placesAround(point, most).filter((place) => isClear(place, taken))));
  const labels = [];
  // Those with the fewest places choose first.
  for (const n of [...points.keys()].sort((one, other) => choices[one][0].length - choices[other][0].length)) {
    const free = choices[n].map((places) => places.filter((place) => isClear(place, taken))).find((places) => places.length) ?? [];
    labels[n] = free.find((place) => isClear(place, whiskers)) ?? free[0];
    if (labels[n]) taken.push(labels[n].box);
  }
  return labels;
}

/** For a label of at most so many characters. Names differ most at their ends. */
function placesAround({ x, y, span, text: whole }, most) {
  const { width, height, left, bottom } = FRONTIER;
  const text = whole.length > most ? `…${whole.slice(1 - most)}` : whole;
  const length = text.length * 6.6;
  const place = (anchor, at, middle) => {
    const start = at - length * { start: 0, middle: 0.5, end: 1 }[anchor];
    return { text, anchor, x: at, y: middle + 4, box: [start, middle - 7, start + length, middle + 7] };
  };
  const beside = (drop) => [place("start", x + 10, y + drop), place("end", x - 10, y + drop)];
  const beyond = [span[1] - 8, span[0] + 9].map((middle) => place("middle", clamp(x, left + length / 2, width - length / 2), middle));
  const isInside = ({ box }) => box[0] >= left - 1 && box[2] <= width + 1 && box[1] > 0 && box[3] < height - bottom + 6;
  return [...[0, -12, 12].flatMap(beside), ...beyond, ...[-24, 24].flatMap(beside)].filter(isInside);
}
