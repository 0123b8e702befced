// Plays one episode, turn by turn, with the reference solution beside it on request.
"use strict";

const PLAY_MILLISECONDS = 1200;

class Player {
  static keys = [
    [["ArrowRight", "l"], "Next turn", (player) => player.seek(player.at + 1)],
    [["ArrowLeft", "h"], "Previous turn", (player) => player.seek(player.at - 1)],
    [["Home"], "First turn", (player) => player.seek(0)],
    [["End"], "The last screen, which follows a live episode", (player) => player.seek(Infinity)],
    [[" "], "Play or pause", (player) => player.play(!player.timer)],
    [["m"], "Marks", (player) => player.toggle("marks")],
    [["z"], "Zoom to the pointer", (player) => player.toggle("zoom")],
    [["r"], "The reference solution", (player) => player.toggle("reference")],
    [["[", "]"], "Move the second episode alone", (player, key) => player.seekReference(player.referenceAt + (key === "]" ? 1 : -1))],
    [["1", "2", "3", "4", "5"], "Turn, elements, checks, passages, events", (player, key) => player.choose(Object.keys(PANELS)[key - 1])],
    [["/"], "Search the elements", (player) => (player.choose("Elements"), player.panel.querySelector("input")?.focus())],
    [["j", "k"], "Next and previous episode of the list", (player, key) => player.neighbour(key === "j" ? 1 : -1)],
    [["Escape"], "Back to the list", (player) => player.leave()],
  ];

  /** `lead` is how many turns the second episode is ahead. */
  constructor(visit, id, { turn, lead }) {
    Object.assign(this, { visit, id, at: (parseInt(turn) || 1) - 1, lead: parseInt(lead) || 0 });
    this.stage = new Stage("Agent", (at) => this.seek(at));
    this.referenceStage = new Stage("Reference", (at) => this.seekReference(at));
    this.heading = h("div.heading");
    this.instruction = h("p.instruction.prose", { tabindex: 0 });
    this.stages = h("div.stages");
    this.panel = h("div.panel", { role: "tabpanel", tabindex: 0 });
    this.tabs = Object.keys(PANELS).map((name, n) => h("button", { role: "tab", title: `Key ${n + 1}`, onclick: () => this.choose(name) }, name));
    const button = (label, key, onclick) => h("button", { onclick }, label, h("kbd", {}, key));
    this.buttons = {
      play: button("Play", "space", () => this.play(!this.timer)),
      marks: button("Marks", "m", () => this.toggle("marks")),
      zoom: button("Zoom", "z", () => this.toggle("zoom")),
      reference: button("Reference", "r", () => this.toggle("reference")),
    };
    this.saves = h("span.saves");
    this.message = h("p.message", { role: "alert" });
    const controls = h(
      "div.controls",
      {},
      button("Back", "←", () => this.seek(this.at - 1)),
      button("Next", "→", () => this.seek(this.at + 1)),
      Object.values(this.buttons),
      this.saves,
      this.message,
    );
    const side = h("aside.card", {}, h("div.tabs", { role: "tablist" }, this.tabs), this.panel);
    this.layout = [this.heading, h("div.work", {}, this.instruction, this.stages, controls), side];
    this.node = h("div.player", {}, nothingHere("Reading the episode…"));
  }

  close() {
    this.closed = true;
    clearInterval(this.timer);
  }

  async update(run) {
    const row = run.episodes.find((each) => each.id === this.id);
    Object.assign(this, { run, folder: `${run.scope}episodes/${this.id}` });
    if (!row) return put(this.node, nothingHere(`This run has no episode ${this.id}.`));
    this.visit.chosen = this.id;
    const stamp = [row.stamp, run.stopped, run.reference].join("-");
    if (stamp === this.stamp) return;
    this.stamp = stamp;
    const episode = await loadEpisode(this.folder, stamp);
    if (this.closed || this.stamp !== stamp) return;
    if (episode.damage) return put(this.node, nothingHere(episode.damage));
    episode.status = statusOf(run, episode.status);
    const following = this.episode?.status === "unfinished" && this.at === this.episode.turns.length;
    const unchanged = this.episode?.turns[this.at] && this.at < episode.turns.length && this.node.contains(this.heading);
    this.episode = episode;
    this.at = following ? episode.turns.length : clamp(this.at, 0, episode.turns.length);
    this.drawHeading(row);
    this.drawTabs();
    this.drawSaves();
    if (!this.node.contains(this.heading)) put(this.node, this.layout);
    this.draw();
    // Someone who is reading an earlier turn of a live episode keeps their place in it.
    if (!unchanged || episode.status !== "unfinished") this.drawPanel();
  }

  seek(at) {
    if (!this.episode) return;
    this.at = clamp(at, 0, this.episode.turns.length);
    this.draw();
    if (["Turn", "Elements"].includes(this.visit.panel)) this.drawPanel();
  }

  get referenceAt() {
    return clamp(this.at + this.lead, 0, this.reference?.turns?.length ?? 0);
  }

  seekReference(at) {
    if (!this.reference?.turns) return;
    this.lead = clamp(at, 0, this.reference.turns.length) - this.at;
    this.draw();
  }

  get atEnd() {
    return this.at === this.episode.turns.length;
  }

  play(on) {
    if (!this.episode) return;
    clearInterval(this.timer);
    if (on && this.atEnd) this.seek(0);
    this.timer = on && setInterval(() => (this.seek(this.at + 1), this.atEnd && this.play(false)), PLAY_MILLISECONDS);
    this.draw();
  }

  toggle(option) {
    this.visit[option] = !this.visit[option];
    remember(this.address);
    this.draw();
  }

  choose(panel) {
    this.visit.panel = panel;
    remember(this.address);
    if (this.episode) this.drawPanel();
  }

  neighbour(by) {
    const rows = matching(this.run, this.visit.filters);
    const row = rows[rows.findIndex((each) => each.id === this.id) + by];
    if (row) location.hash = this.visit.link(`episodes/${row.id}`);
  }

  leave() {
    location.hash = this.visit.link("episodes");
  }

  get place() {
    return { turn: this.at && this.at + 1, lead: this.lead };
  }

  get address() {
    return this.visit.link(`episodes/${this.id}`, this.place);
  }

  get isBeside() {
    return this.visit.reference;
  }

  drawSaves() {
    const save = (label, kind) => h("button", { onclick: (event) => this.save(kind, event.currentTarget) }, label);
    const lack = !this.episode.size ? "No screen" : !this.episode.screens[0].plain && "No screenshots";
    const video = lack ? h("button", { disabled: true }, `${lack} to make a video of`) : save("Save video", "video");
    put(this.saves, this.run.live && [video, save("Save ATIF", "atif")]);
  }

  /** By a plain link, the server's reason for having no file would be lost in a failed download. */
  async save(kind, button) {
    button.disabled = true;
    put(this.message);
    try {
      const response = await fetch(`${this.folder}/${kind}`);
      if (!response.ok) throw new Error(await response.text());
      const href = URL.createObjectURL(await response.blob());
      h("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      put(this.message, `Nothing was saved: ${error instanceof TypeError ? "the server does not answer" : error.message}.`);
    }
    button.disabled = false;
  }

  drawHeading(row) {
    const { episode } = this;
    const turns = row.turns != null && `${show.count(row.turns, "turn")}${episode.turn_limit ? ` of ${episode.turn_limit} allowed` : ""}`;
    const facts = [show.case(row), row.quality != null && `quality ${show.quality(row.quality)}`, turns, show.actions(row), show.duration(row.seconds), show.cost(row.cost)].filter(Boolean).join(" · ");
    put(
      this.heading,
      statusPill(episode.status),
      h("h1", {}, row.task),
      h("span.dim", {}, facts),
      h("span.tags", {}, cautions(this.run, row), row.tags.map((tag) => h("span.tag", {}, show.tag(this.run, tag)))),
    );
  }

  drawTabs() {
    const { episode } = this;
    if (this.instruction.textContent !== episode.instruction) put(this.instruction, episode.instruction);
    const passed = episode.checks.filter((check) => check.passed).length;
    const passages = episode.searches.reduce((sum, search) => sum + search.passages.length, 0);
    put(this.tabs[2], episode.error ? "Error" : "Checks", episode.checks.length > 0 && h("small", {}, `${passed}/${episode.checks.length}`));
    put(this.tabs[3], "Passages", passages > 0 && h("small", {}, passages));
    const events = episode.turns.flatMap((turn) => turn.events).length;
    put(this.tabs[4], "Events", events > 0 && h("small", {}, events));
  }

  draw() {
    if (!this.episode || this.closed) return;
    const pressed = { ...this.visit, play: Boolean(this.timer) };
    for (const [name, button] of Object.entries(this.buttons)) button.setAttribute("aria-pressed", pressed[name]);
    this.buttons.marks.hidden = this.buttons.zoom.hidden = !this.episode.size && !(this.isBeside && this.reference?.size);
    this.node.classList.toggle("beside", this.isBeside);
    this.stage.draw(this.folder, this.episode, this.at, this.visit);
    const panes = [this.stage.node, this.isBeside && this.referencePane()].filter(Boolean);
    // A transcript that left the page, if only for a moment, would lose its place.
    [...this.stages.children].filter((pane) => !panes.includes(pane)).forEach((pane) => pane.remove());
    this.stages.append(...panes.filter((pane) => !pane.parentNode));
    // Browsers refuse a page that changes its address at the pace of a key held down.
    clearTimeout(this.remembering);
    this.remembering = setTimeout(() => this.closed || remember(this.address), 150);
  }

  referencePane() {
    const folder = this.episode.reference;
    if (!folder && isUnproved(this.run, this.id.slice(0, this.id.lastIndexOf("/")))) return absent(UNPROVED);
    if (!folder && this.run.reference) return absent("The reference run has not passed this version of the template.");
    if (!folder) {
      const task = this.id.slice(0, this.id.lastIndexOf("/"));
      const commands = `spiderdesk run ${task} --agent reference --out runs/reference\nspiderdesk view DIR --reference runs/reference`;
      return absent("To see the reference solution here, record it first:", h("code", {}, commands));
    }
    return this.secondPane(folder, ({ seed }) => (seed === this.episode.seed ? "Reference" : `Reference, on seed ${seed}`));
  }

  secondPane(folder, title) {
    if (folder !== this.referenceFolder) {
      [this.referenceFolder, this.reference] = [folder, null];
      loadEpisode(folder).then((episode) => folder === this.referenceFolder && this.receive(episode));
    }
    if (!this.reference?.turns) return absent(this.reference?.damage ?? "Reading the episode…");
    put(this.referenceStage.title, title(this.reference));
    this.referenceStage.draw(folder, this.reference, this.referenceAt, this.visit);
    return this.referenceStage.node;
  }

  receive(second) {
    this.reference = second;
    this.draw();
  }

  drawPanel() {
    Object.keys(PANELS).forEach((name, n) => this.tabs[n].setAttribute("aria-selected", name === this.visit.panel));
    this.stage.point(null);
    put(this.panel, this.panelContents(PANELS[this.visit.panel])).scrollTop = 0;
  }

  panelContents(panel) {
    return panel(this.stage, this.visit);
  }
}

const absent = (...text) => h("div.screen.absent", {}, h("p", {}, text));
const loadEpisode = (folder, stamp = "") => load(`${folder}/episode.js?${stamp}`).catch((error) => ({ damage: error.message }));
