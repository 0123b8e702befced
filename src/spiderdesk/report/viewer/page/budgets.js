// A plot for each measure of effort: what the run achieves if each episode is stopped at a budget.
"use strict";

const PLOT = { width: 400, height: 190, left: 42, right: 22, top: 10, bottom: 26 };

function budgetPlot(measure, points) {
  const { width, height, left, right, top, bottom } = PLOT;
  const [first, last] = [points[0], points.at(-1)].map(({ budget }) => Math.log(budget));
  const x = ({ budget }) => left + (width - left - right) * (last > first ? (Math.log(budget) - first) / (last - first) : 0.5);
  const y = (share) => top + (height - top - bottom) * (1 - share);
  const path = (some, share) => some.map((point) => `${x(point)},${y(share(point))}`).join(" ");
  const amount = ({ budget }) => (measure === "cost" ? `$${budget}` : show.compact(budget));
  const curve = (kind, share, title) => [
    svg("polyline", { class: kind, points: path(points, share) }),
    points.map((point) => svg("circle", { class: kind, cx: x(point), cy: y(share(point)), r: 3.5 }, svg("title", {}, `Within ${amount(point)}: ${title(point)}`))),
  ];
  const isGraded = points[0].quality != null;
  const plot = svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Success against the budget of ${measure}` },
    [0, 0.5, 1].map((share) => [
      svg("line", { x1: left, x2: width - right, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 8, y: y(share) + 4, "text-anchor": "end" }, `${share * 100}%`),
    ]),
    points.map((point) => svg("text", { x: x(point), y: height - 6, "text-anchor": "middle" }, amount(point))),
    svg("polygon", { points: `${path(points, ({ interval }) => interval[0])} ${path([...points].reverse(), ({ interval }) => interval[1])}` }),
    curve("success", (point) => point.success_rate, (point) => `${show.percent(point.success_rate)} passed, 95% interval ${show.interval(point.interval)}`),
    isGraded && curve("quality", (point) => point.quality, (point) => `a mean quality of ${show.quality(point.quality)}`),
  );
  const heading = `Success${isGraded ? ", and quality (dashed)," : ""} within a budget of ${measure}`;
  return h("section.card", { "data-budget": measure }, h("h2", {}, heading), plot);
}
