// Chooses the view from the address, hands it the keys, and follows a live run.
"use strict";

const POLL_MILLISECONDS = 2000;
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc", " ": "space" };
const byId = (id) => document.getElementById(id);

/** What stays the same from view to view. The address holds it, so that it outlasts a reload. */
class Visit {
  filters = {};
  chosen = null;
  marks = false;
  zoom = false;
  reference = false;
  panel = "Turn";

  read({ panel, marks, zoom, reference, turn, lead, ...filters }) {
    const known = Object.keys(PANELS).find((name) => name.toLowerCase() === panel) ?? "Turn";
    Object.assign(this, { filters, panel: known, marks: Boolean(marks), zoom: Boolean(zoom), reference: Boolean(reference) });
  }

  link(path, more = {}, within = scope) {
    const options = { panel: this.panel !== "Turn" && this.panel.toLowerCase(), marks: +this.marks, zoom: +this.zoom, reference: +this.reference };
    return link(path, { ...this.filters, ...options, ...more }, within);
  }
}

class App {
  static keys = [
    [["b"], "The leaderboard, of several runs", (app) => app.board && (location.hash = app.boardAddress)],
    [["o"], "The overview", (app) => app.run && (location.hash = link(""))],
    [["e"], "The episodes", (app) => app.run && (location.hash = app.visit.link("episodes"))],
    [["t"], "Light or dark", (app) => app.switchTheme()],
    [["?"], "These keys", () => byId("keys").showModal()],
  ];

  visit = new Visit();
  boardAddress = "#/";
  /** What has been read, by its scope. */
  known = new Map();

  async start() {
    this.setTheme(this.stored((storage) => storage.getItem("spiderdesk-theme")));
    this.listKeys();
    byId("theme").onclick = () => this.switchTheme();
    byId("help").onclick = () => byId("keys").showModal();
    try {
      this.root = await this.read("");
    } catch (error) {
      return put(byId("main"), nothingHere(error.message));
    }
    addEventListener("hashchange", () => this.route());
    addEventListener("keydown", (event) => this.press(event));
    // After a click, the space bar should still play, and not press that button again.
    addEventListener("click", (event) => event.detail && event.target.closest("button, a, summary")?.blur());
    byId("to-list").onclick = (event) => (event.currentTarget.href = this.visit.link("episodes"));
    this.route();
    if (this.root.live) this.follow();
  }

  get board() {
    return this.root.rows ? this.root : null;
  }

  /** A run, or the leaderboard. */
  async read(within) {
    const data = { ...(await load(`${within}run.js?${Date.now()}`)), scope: within };
    this.known.set(within, data);
    return data;
  }

  async route() {
    if (location.hash === shownAt) return;
    const address = location.hash;
    const [, within = "", path, query] = address.match(/^#?\/?(runs\/\d+\/)?([^?]*)\??(.*)$/);
    const values = Object.fromEntries(new URLSearchParams(query));
    const isPair = this.board && !within && path.startsWith("flips/");
    const source = !this.board ? "" : isPair ? `runs/${parseInt(values.a)}/` : within;
    if (!this.known.has(source)) await this.read(source).catch(() => {});
    if (address !== location.hash || address === shownAt) return;
    if (this.view instanceof Board) this.boardAddress = shownAt || "#/";
    else if (isPair) this.boardAddress = link("", { a: values.a, b: values.b, by: values.by, against: values.against }, "");
    if (source !== this.source) this.visit.filters = {};
    [shownAt, scope, this.source] = [address, this.board ? within : "", source];
    this.view?.close?.();
    const data = this.known.get(source);
    this.run = data?.episodes && !isPair ? data : null;
    this.view = data ? this.viewOf(data, path, values, isPair) : new Lost();
    this.view.update(data);
    put(byId("main"), this.view.node);
    scrollTo(0, 0);
    this.view.shown?.();
    this.drawBar(true);
  }

  viewOf(data, path, values, isPair) {
    if (data.rows) return new Board(values);
    if (!isPair && path.split("/")[0] !== "episodes") return new Overview();
    this.visit.read(values);
    if (path === "episodes") return new EpisodeList(this.visit);
    const typed = path.slice(path.indexOf("/") + 1);
    const id = data.episodes.find((row) => encodeURI(row.id) === typed)?.id ?? typed;
    return isPair ? new PairPlayer(this.visit, id, values, this.board) : new Player(this.visit, id, values);
  }

  press(event) {
    const { key, target } = event;
    // AltGr, which some layouts need for the brackets, counts as Ctrl and Alt on Windows.
    const held = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (held || byId("keys").open) return;
    if (target.matches("input")) {
      if (!["Escape", "Enter", "ArrowDown"].includes(key)) return;
      target.blur();
      return event.preventDefault();
    }
    if (["Enter", " "].includes(key) && target.matches("a, button, summary, select")) return;
    // A menu that is closed leaves the arrows to the list.
    if (target.matches("select")) {
      if (!["Escape", "ArrowDown", "ArrowUp"].includes(key)) return;
      target.blur();
      if (key === "Escape") return;
    }
    // The key before this one may have changed the address.
    this.route();
    for (const owner of [this.view, this]) {
      const binding = owner?.constructor.keys.find(([keys]) => keys.includes(key));
      if (!binding) continue;
      event.preventDefault();
      return binding[2](owner, key);
    }
  }

  async follow() {
    const began = Date.now();
    try {
      const { source } = this;
      const shown = this.known.get(source);
      if (!document.hidden && shown && (await load(`${source}revision.js?${began}`)) !== shown.revision) {
        const data = await this.read(source);
        if (!source) this.root = data;
        if (source === this.source) {
          this.run &&= data;
          this.view.update(data);
        }
      }
      this.drawBar(true);
    } catch {
      this.drawBar(false);
    }
    // A large run takes long to look through, and must not keep the server busy.
    setTimeout(() => this.follow(), Math.max(POLL_MILLISECONDS, 3 * (Date.now() - began)));
  }

  drawBar(connected) {
    const { run, board, view } = this;
    const current = !run ? "to-board" : view instanceof Overview ? "to-overview" : "to-list";
    for (const id of ["to-board", "to-overview", "to-list"]) {
      byId(id).hidden = !(id === "to-board" ? board : run);
      byId(id).ariaCurrent = id === current ? "page" : null;
    }
    [byId("to-board").href, byId("to-overview").href, byId("to-list").href] = [this.boardAddress, link(""), link("episodes")];
    document.title = [view?.id, run?.name ?? "Leaderboard", "spiderdesk"].filter(Boolean).join(" · ");
    put(byId("run-name"), run ? this.nameOf(run) : board && show.count(board.rows.length, "run"));
    const text = !connected ? "The server does not answer" : run ? this.progressOf(run) : "";
    if (byId("progress").textContent !== text) put(byId("progress"), text);
    byId("progress").dataset.status = !connected ? "failed" : run?.stopped ? "stopped" : "unfinished";
    byId("progress").title = run?.stopped ? HOW_TO_RESUME : "";
  }

  nameOf(run) {
    const { summary } = run;
    const track = summary.track_given ? `in the ${summary.track} track` : "with no track";
    return [h("b", {}, run.name), [summary.agent, summary.model, summary.set && `on the set ${summary.set}`, !isEmpty(run) && track].filter(Boolean).join(" ")];
  }

  progressOf(run) {
    const { live, stopped, summary } = run;
    const done = isEmpty(run) ? "no episodes yet" : `${show.number(summary.total)} of ${show.number(summary.total + summary.unfinished)} finished`;
    if (stopped && summary.unfinished) return `Stopped: ${done}. Repeat its command to resume.`;
    return summary.unfinished || (live && summary.open_ended) ? `${live ? "Following: " : ""}${done}` : "";
  }

  listKeys() {
    const row = ([keys, meaning]) =>
      meaning && h("div", {}, h("dt", {}, keys.map((key) => h("kbd", {}, KEY_NAMES[key] ?? key))), h("dd", {}, meaning));
    const group = (title, owner) => h("section", {}, h("h2", {}, title), h("dl", {}, owner.keys.map(row)));
    put(byId("keys"), h("div", {}, group("In an episode", Player), h("div", {}, group("In the list", EpisodeList), group("On the leaderboard", Board), group("Anywhere", App))));
    byId("keys").onclick = () => byId("keys").close();
  }

  switchTheme() {
    const dark = document.documentElement.dataset.theme === "dark";
    this.setTheme(dark ? "light" : "dark");
    this.stored((storage) => storage.setItem("spiderdesk-theme", dark ? "light" : "dark"));
  }

  setTheme(theme) {
    document.documentElement.dataset.theme = theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  }

  /** A browser may forbid storage, and the page does without it. */
  stored(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }
}

class Lost {
  static keys = [];
  node = nothingHere("There is no such run, or it could not be read.");
  update() {}
}

new App().start();
