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

const show = {
  percent: (share) => `${(share * 100).toFixed(1)}%`,
  interval: ([low, high]) => `${(low * 100).toFixed(1)} to ${(high * 100).toFixed(1)}%`,
  quality: (value) => value.toFixed(3),
  number: (value) => Number(value).toLocaleString("en"),
  compact: (value) => Number(value).toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 }),
  count: (value, noun) => `${show.number(value)} ${noun}${value === 1 ? "" : "s"}`,
  cost(dollars) {
    const places = dollars < 0.1 ? 3 : 2;
    const format = { minimumFractionDigits: places, maximumFractionDigits: places };
    return dollars == null ? "" : `$${Number(dollars).toLocaleString("en", format)}`;
  },
  duration(seconds) {
    if (seconds == null) return "";
    if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
    return seconds < 7200 ? `${(seconds / 60).toFixed(0)} min` : `${(seconds / 3600).toFixed(1)} h`;
  },
  actions: ({ gui_actions: gui, code_actions: code }) => gui != null && `${show.number(gui)} GUI and ${show.count(code, "code action")}`,
  tag: (run, tag) => run.tags[tag] ?? tag,
  case: (row) => `seed ${row.seed} · ${row.instruction}${row.attempt > 1 ? ` · attempt ${row.attempt}` : ""}`,
};

/** What a reply says before its first block of code. */
const wordsOf = (reply) => reply.split("```")[0].trim();

const statusPill = (status) => h("span.pill", { "data-status": status }, status);

/** The address of a view. Empty values are left out. */
function link(path, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return `#/${path}${query && `?${query}`}`;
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
