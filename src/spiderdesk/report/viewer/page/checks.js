// An episode's checks. A failed one shows what was found beside what was expected, with the differences marked.
"use strict";

function checksPanel({ episode, folder }) {
  if (episode.error) return section("Error", h("pre.problem", {}, episode.error));
  if (episode.status === "stopped") return nothingHere(`The run stopped before this episode ended, so it will begin again. ${HOW_TO_RESUME}`);
  if (!episode.checks.length) return nothingHere(episode.status === "unfinished" ? "The checks run when the episode ends." : "No checks were recorded.");
  const check = (each) => {
    const evidence = h("div", {}, previews(each, folder, {}));
    if (!each.passed && each.found.length) {
      episode.differences ??= load(`${folder}/differences.js?${Date.now()}`).catch(() => []);
      episode.differences.then((all) => drawDifferences(evidence, each, folder, new Map(all).get(each.name) ?? {}));
    }
    return h(
      "details.check",
      { "data-status": each.passed ? "passed" : "failed", open: !each.passed },
      h("summary", {}, h("span.sign", { "aria-label": each.passed ? "passed" : "failed" }, each.passed ? "✓" : "✗"), h("b", {}, each.name), h("span.reason", {}, each.reason)),
      each.wrong_items.length > 0 && section("Wrong items", h("pre.preview", {}, each.wrong_items.join("\n"))),
      evidence,
    );
  };
  return episode.checks.map(check);
}

const download = (folder, { name, link: file, bytes }) =>
  [h("a", { href: `${folder}/${file}`, download: name }, name), h("span.dim", {}, ` ${show.count(bytes, "byte")}`)];

/** Both as they are, with nothing marked. */
function previews({ expected, found }, folder, { sheet, problem }) {
  const table = ({ columns, rows, more }) => [
    h("div.preview", {}, plainTable(columns, rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell)))))),
    more > 0 && h("p.dim", {}, `and ${show.count(more, "more row")}`),
  ];
  const file = (each) => [each.text && h("pre.preview", {}, each.text), sheet && table(sheet), h("p", {}, download(folder, each))];
  return [
    h(
      "div.versus",
      {},
      expected && section("Expected", expected.columns ? table(expected) : h("pre.preview", {}, expected.text)),
      found.length > 0 && section("Found", found.map(file)),
    ),
    problem && h("section", {}, h("p.dim", {}, `No differences are marked: ${problem}.`)),
  ];
}

function drawDifferences(node, check, folder, differences) {
  if (!differences.sides) return put(node, previews(check, folder, differences));
  const doubt = !differences.is_exact && " The check may allow some of what is marked, or ask for more.";
  put(node, differences.sides.map(sideBySide), h("section", {}, h("p.dim", {}, check.found.map((each) => download(folder, each)), ".", doubt)));
  for (const side of node.querySelectorAll(".side:last-child")) {
    const first = side.querySelector("mark") ?? side.querySelector("th.marked");
    const beyond = first ? first.getBoundingClientRect().right - side.getBoundingClientRect().right : 0;
    if (beyond > 0) side.scrollLeft = Math.min(beyond + 40, first.getBoundingClientRect().left - side.getBoundingClientRect().left - 80);
  }
}

function sideBySide({ title, columns, more_columns: moreColumns, lacking, rows, noun, differing }) {
  const side = (name, other, status) => {
    const isOdd = (n) => lacking[name].includes(n) || lacking[other].includes(n);
    const heading = (column, n) => h(lacking[name].includes(n) ? "th.marked.lacking" : isOdd(n) ? "th.marked" : "th", {}, column);
    const across = (kind, text) => h("tr", {}, h("td.place"), h(`td.${kind}`, { colspan: columns.length }, text));
    const row = (each) => {
      if (typeof each === "number") return across("gap", show.count(each, `more ${noun}`));
      if (!each[name]) return across("none", name === "found" ? "missing" : "not expected");
      const [place, ...cells] = each[name];
      const cell = (text, n) => (each.marked.includes(n) ? h("td.marked", {}, each[other] ? markedIn(text, each[other][n + 1]) : text) : h("td", {}, text));
      return h("tr", {}, h("td.place", {}, place), cells.map(cell));
    };
    const head = columns.some(Boolean) && h("thead", {}, h("tr", {}, h("th.place"), columns.map(heading)));
    return h("div.side", { "data-side": name, "data-status": status, tabindex: 0 }, h("table", {}, head, h("tbody", {}, rows.map(row))));
  };
  const both = [side("expected", "found", "passed"), side("found", "expected", "failed")];
  both.forEach((each, n) => each.addEventListener("scroll", () => scrollAlike(each, both[1 - n])));
  const odd = lacking.expected.length + lacking.found.length;
  const counts = [odd && show.count(odd, "column"), differing && show.count(differing, noun)].filter(Boolean);
  const finding = `${counts.join(" and ")} ${odd + differing === 1 ? "differs" : "differ"}`;
  return h(
    "section",
    {},
    h("p.finding", {}, h("b", {}, title), `: ${finding}.`, moreColumns > 0 && ` Not shown: ${show.count(moreColumns, "column")}.`),
    h("div.sides", {}, h("h3", {}, "Expected"), h("h3", {}, "Found"), both),
  );
}

/** The follower may be the narrower, and must not pull the leader back. */
function scrollAlike(leader, follower) {
  const place = (side) => `${side.scrollLeft} ${side.scrollTop}`;
  if (leader.followed === place(leader)) return;
  leader.followed = null;
  follower.scrollTo(leader.scrollLeft, leader.scrollTop);
  follower.followed = place(follower);
}

/** The text, with a mark on the words between the start and the end that it shares with the other. */
function markedIn(text, other) {
  const [ours, theirs] = [text, other].map((each) => each.match(/[\p{L}\p{N}.-]+|[^]/gu) ?? []);
  const most = Math.min(ours.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && ours[start] === theirs[start]) start++;
  while (start + end < most && ours.at(-1 - end) === theirs.at(-1 - end)) end++;
  const part = (from, to) => ours.slice(from, to).join("");
  return [part(0, start), h("mark", {}, part(start, ours.length - end)), part(ours.length - end)];
}
