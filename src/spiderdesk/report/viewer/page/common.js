// What every view shares. Nodes are made only here, and a string only ever becomes a text node.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

/** Replace a node's children. Lists are flattened, and false, null and undefined are left out. */
function put(node, ...children) {
  const made = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) made.append(child);
  node.replaceChildren(made);
  return node;
}

/** An element, from "tag.class.class". */
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = fill(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Each data file is a script that calls this, since a page on a disk cannot fetch. */
function deliver(value) {
  document.currentScript.delivered = value;
}

function load(address) {
  return new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.onload = script.onerror = () => {
      script.remove();
      if ("delivered" in script) resolve(script.delivered);
      else reject(new Error(`${address.split("?")[0]} could not be read.`));
    };
    script.src = address;
    document.head.append(script);
  });
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** As Python prints it, so that a figure is the report's. `toFixed` rounds an exact half up, and Python to even. */
function fixed(value, places) {
  const isHalf = Math.abs((value * 2 ** (places + 1)) % 2) === 1;
  return (isHalf ? (2 * Math.round((value * 10 ** places) / 2)) / 10 ** places : value).toFixed(places);
}

const show = {
  percent: (share) => `${fixed(share * 100, 1)}%`,
  interval: ([low, high]) => `${fixed(low * 100, 1)} to ${fixed(high * 100, 1)}%`,
  points: (change) => `${change < 0 ? "" : "+"}${fixed(change * 100, 1)}`,
  quality: (value) => fixed(value, 3),
  number: (value) => Number(value).toLocaleString("en"),
  compact: (value) => Number(value).toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 }),
  count: (value, noun) => `${show.number(value)} ${noun}${value === 1 ? "" : "s"}`,
  cost(dollars) {
    const places = dollars < 0.1 ? 3 : 2;
    const format = { minimumFractionDigits: places, maximumFractionDigits: places };
    return dollars == null ? "" : `$${Number(fixed(dollars, places)).toLocaleString("en", format)}`;
  },
  duration(seconds) {
    if (seconds == null) return "";
    if (seconds < 120) return `${fixed(seconds, seconds < 10 ? 1 : 0)} s`;
    return seconds < 7200 ? `${fixed(seconds / 60, 0)} min` : `${fixed(seconds / 3600, 1)} h`;
  },
  actions: ({ gui_actions: gui, code_actions: code }) => gui != null && `${show.number(gui)} GUI and ${show.count(code, "code action")}`,
  tag: (run, tag) => run.tags[tag] ?? tag,
  case: (row) => `seed ${row.seed} · ${row.instruction}${row.attempt > 1 ? ` · attempt ${row.attempt}` : ""}${row.retry ? ` · retry ${row.retry}` : ""}`,
};

/** What a reply says before its first block of code. */
const wordsOf = (reply) => reply.split("```")[0].trim();

const statusPill = (status) => h("span.pill", { "data-status": status }, status);

const nothingHere = (text) => h("p.empty", {}, text);

const UNPROVED = "This task has no solution, so nothing shows that it can be passed.";
const RETRY = "A failed episode that was run again. It is in no success rate.";
const isUnproved = (run, task) => run.unproved.includes(task);
const unprovedTag = () => h("span.tag.caution", { title: UNPROVED }, "unproved");

/** What sets an episode apart from those that a score can rest on. */
const cautions = (run, row) => [isUnproved(run, row.task) && unprovedTag(), row.retry > 0 && h("span.tag.caution", { title: RETRY }, "not counted")];

/** The filter that leaves the episodes that a run's figures count. */
const counted = ({ retries }) => (retries ? { retries: "no retries" } : {});

/** An unfinished episode of a run that has stopped will not go on. */
const statusOf = (run, status) => (status === "unfinished" && run.stopped ? "stopped" : status);

const HOW_TO_RESUME = "To resume it, repeat the command that was running, with the same --out. Finished episodes are kept.";

/** Among several runs, the start of the addresses and the files of the one that is shown, such as "runs/2/". */
let scope = "";

/** The address of a view. Empty values are left out. */
function link(path, values = {}, within = scope) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return `#/${within}${path}${query && `?${query}`}`;
}

/** The address of the view that is on the screen. */
let shownAt = null;

/** Keep the address in step with a view, without a new entry in the history. */
function remember(address) {
  // The browser tells of a new address a moment late, and until then the view before it must not take it back.
  if (location.hash !== shownAt) return;
  history.replaceState(null, "", address);
  shownAt = location.hash;
}

/** Such a run takes its track and its other settings from the first episode that comes. */
const isEmpty = ({ summary }) => !summary.total && !summary.unfinished;
