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
    [["[", "]"], "Move the reference alone", (player, key) => player.seekReference(player.referenceAt + (key === "]" ? 1 : -1))],
    [["1", "2", "3", "4", "5"], "Turn, elements, checks, passages, events", (player, key) => player.choose(Object.keys(PANELS)[key - 1])],
    [["/"], "Search the elements", (player) => (player.choose("Elements"), player.panel.querySelector("input")?.focus())],
    [["j", "k"], "Next and previous episode of the list", (player, key) => player.neighbour(key === "j" ? 1 : -1)],
    [["Escape"], "Back to the list", (player) => (location.hash = link("episodes", player.visit.filters))],
  ];

  constructor(run, visit, id, turn) {
    Object.assign(this, { visit, id, at: turn - 1, lead: 0, folder: `episodes/${id}` });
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
    const save = (label, kind) => h("a.button", { href: `${this.folder}/${kind}`, download: true }, label);
    const noVideo = h("button", { disabled: true }, "No screen to make a video of");
    const controls = h(
      "div.controls",
      {},
      button("Back", "←", () => this.seek(this.at - 1)),
      button("Next", "→", () => this.seek(this.at + 1)),
      Object.values(this.buttons),
      run.live && h("span.saves", {}, run.summary.screen ? save("Save video", "video") : noVideo, save("Save ATIF", "atif")),
    );
    const side = h("aside.card", {}, h("div.tabs", { role: "tablist" }, this.tabs), this.panel);
    this.layout = [this.heading, h("div.work", {}, this.instruction, this.stages, controls), side];
    this.node = h("div.player", {}, nothingHere("Reading the episode…"));
    this.update(run);
  }

  close() {
    this.closed = true;
    clearInterval(this.timer);
  }

  async update(run) {
    const row = run.episodes.find((each) => each.id === this.id);
    this.run = run;
    if (!row) return put(this.node, nothingHere(`This run has no episode ${this.id}.`));
    this.visit.chosen = this.id;
    if (row.stamp === this.stamp) return;
    this.stamp = row.stamp;
    const episode = await load(`${this.folder}/episode.js?${row.stamp}`).catch((error) => ({ damage: error.message }));
    if (this.closed || this.stamp !== row.stamp) return;
    if (episode.damage) return put(this.node, nothingHere(episode.damage));
    const following = this.episode?.status === "unfinished" && this.at === this.episode.turns.length;
    const unchanged = this.episode?.turns[this.at] && this.at < episode.turns.length && this.node.contains(this.heading);
    this.episode = episode;
    this.at = following ? episode.turns.length : clamp(this.at, 0, episode.turns.length);
    this.drawHeading(row);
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

  play(on) {
    if (!this.episode) return;
    clearInterval(this.timer);
    const atEnd = () => this.at === this.episode.turns.length;
    if (on && atEnd()) this.seek(0);
    this.timer = on && setInterval(() => (this.seek(this.at + 1), atEnd() && this.play(false)), PLAY_MILLISECONDS);
    this.draw();
  }

  toggle(option) {
    this.visit[option] = !this.visit[option];
    this.draw();
  }

  choose(panel) {
    this.visit.panel = panel;
    if (this.episode) this.drawPanel();
  }

  neighbour(by) {
    const rows = matching(this.run, this.visit.filters);
    const row = rows[rows.findIndex((each) => each.id === this.id) + by];
    if (row) location.hash = link(`episodes/${row.id}`);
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
      h("span.tags", {}, row.tags.map((tag) => h("span.tag", {}, show.tag(this.run, tag)))),
    );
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
    this.buttons.marks.hidden = this.buttons.zoom.hidden = !this.episode.size && !(this.visit.reference && this.reference?.size);
    this.node.classList.toggle("beside", this.visit.reference);
    this.stage.draw(this.folder, this.episode, this.at, this.visit);
    const panes = [this.stage.node, this.visit.reference && this.referencePane()].filter(Boolean);
    // A transcript that left the page, if only for a moment, would lose its place.
    [...this.stages.children].filter((pane) => !panes.includes(pane)).forEach((pane) => pane.remove());
    this.stages.append(...panes.filter((pane) => !pane.parentNode));
    // Browsers refuse a page that changes its address at the pace of a key held down.
    clearTimeout(this.remembering);
    this.remembering = setTimeout(() => this.closed || remember(link(this.folder, { turn: this.at && this.at + 1 })), 150);
  }

  referencePane() {
    const folder = this.episode.reference;
    const note = (...text) => h("div.screen.absent", {}, h("p", {}, text));
    if (!folder && this.run.has_reference) return note("The reference run has not passed this version of the template.");
    if (!folder) {
      const task = this.id.slice(0, this.id.lastIndexOf("/"));
      const commands = `spiderdesk run ${task} --agent reference --out runs/reference\nspiderdesk view DIR --reference runs/reference`;
      return note("To see the reference solution here, record it first:", h("code", {}, commands));
    }
    this.referenceLoading ??= load(`${folder}/episode.js`)
      .catch((error) => ({ damage: error.message }))
      .then((reference) => ((this.reference = reference), this.draw()));
    if (!this.reference?.turns) return note(this.reference?.damage ?? "Reading the reference…");
    put(this.referenceStage.title, this.reference.seed === this.episode.seed ? "Reference" : `Reference, on seed ${this.reference.seed}`);
    this.referenceStage.draw(folder, this.reference, this.referenceAt, this.visit);
    return this.referenceStage.node;
  }

  drawPanel() {
    Object.keys(PANELS).forEach((name, n) => this.tabs[n].setAttribute("aria-selected", name === this.visit.panel));
    this.stage.point(null);
    put(this.panel, PANELS[this.visit.panel](this.stage, this.visit)).scrollTop = 0;
  }
}
