// One episode's screen, with the turn's pointer work and the marks drawn over it, or its transcript, and its timeline.
"use strict";

// The pointer's work is sized for this screen, and scaled to look the same on any other.
const USUAL_SCREEN = [1920, 1080];
const ZOOM = 2.5;

class Stage {
  constructor(title, onseek) {
    this.onseek = onseek;
    this.elementLists = new Map();
    this.picture = h("img", { alt: "The screen" });
    this.missing = h("p.missing", {}, "No screenshot was kept of this screen.");
    [this.marks, this.pointed, this.gestures] = ["marks", "pointed", "gestures"].map((name) => svg("g", { class: name }));
    this.overlay = svg("svg", { "aria-hidden": "true" }, this.marks, this.pointed, this.gestures);
    this.canvas = h("div.canvas", {}, this.picture, this.overlay);
    this.title = h("b", {}, title);
    this.position = h("span.position", { role: "status" });
    this.timeline = h("div.timeline");
    this.caption = h("p.caption");
    this.screen = h("div.screen", {}, this.missing, this.canvas);
    this.transcript = new Transcript(onseek);
    this.node = h("figure.stage", {}, this.screen, this.transcript.node, this.timeline, h("figcaption", {}, this.title, this.position, this.caption));
  }

  /** Screen `at` is the one that turn `at + 1` answered, and the last is the end state. */
  draw(folder, episode, at, options) {
    Object.assign(this, { folder, episode, at });
    const turn = episode.turns[at];
    [this.screen.hidden, this.transcript.node.hidden] = [!episode.size, Boolean(episode.size)];
    if (episode.size) this.drawScreen(options);
    else this.transcript.draw(episode, at);
    const now = episode.size ? "The screen now" : "The shell now";
    put(this.position, turn ? `Turn ${at + 1} of ${episode.turns.length}` : { unfinished: now, stopped: "Where the run stopped" }[episode.status] ?? "The end state");
    put(this.caption, turn && (wordsOf(turn.reply) || turn.actions.map((each) => each.text).join("; ")));
    put(this.timeline, episode.screens.map((_, n) => this.tick(n)));
  }

  drawScreen({ marks, zoom }) {
    const { folder, episode, at } = this;
    const [screen, turn, [width, height]] = [episode.screens[at], episode.turns[at], episode.size];
    this.scale = Math.max(width / USUAL_SCREEN[0], height / USUAL_SCREEN[1]);
    this.node.style.setProperty("--aspect", width / height);
    this.overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.gestures.setAttribute("transform", `scale(${this.scale})`);
    const file = (each) => (marks && each?.marked) || each?.plain;
    this.picture.hidden = !file(screen);
    this.missing.hidden = Boolean(file(screen));
    if (file(screen)) this.picture.src = `${folder}/${file(screen)}`;
    if (file(episode.screens[at + 1])) new Image().src = `${folder}/${file(episode.screens[at + 1])}`;
    const gestures = turn?.gestures ?? [];
    put(this.gestures, gestures.map((gesture, n) => this.gesture(gesture, gestures.length > 1 && n + 1)));
    this.point(null);
    this.drawMarks(marks && !screen.marked);
    this.zoomTo(zoom, gestures[0]?.point);
  }

  /** The elements of the screen that is shown, or null if another is shown by the time that they come. */
  async elements() {
    const address = () => {
      const name = this.episode.screens[this.at].elements;
      return name && `${this.folder}/${name}`;
    };
    const asked = address();
    if (!this.elementLists.has(asked)) {
      const failed = (error) => (this.elementLists.delete(asked), { rows: [], problem: error.message });
      this.elementLists.set(asked, asked ? load(asked).catch(failed) : { rows: [], problem: "No elements were kept of this screen." });
    }
    const listed = await this.elementLists.get(asked);
    return asked === address() ? listed : null;
  }

  async drawMarks(wanted) {
    this.marksWanted = wanted;
    put(this.marks);
    const listed = wanted && (await this.elements());
    if (!listed || !this.marksWanted) return;
    const mark = ([role, , text, [x, y, width, height]], n) =>
      (role !== "table-cell" || text !== "") && [svg("rect", { x, y, width, height }), svg("text", { x: x + 2, y: y + 12 }, n + 1)];
    put(this.marks, listed.rows.map(mark));
  }

  /** Light up an element's box, or none. */
  point(box) {
    put(this.pointed, box && svg("rect", { x: box[0], y: box[1], width: box[2], height: box[3], rx: 3 }));
  }

  zoomTo(zoom, point) {
    this.focus = point ?? this.focus ?? [0, 0];
    const shift = (value, size) => clamp(50 - (ZOOM * 100 * value) / size, 100 - ZOOM * 100, 0);
    const [x, y] = this.focus.map((value, axis) => shift(value, this.episode.size[axis]));
    this.canvas.style.transform = zoom ? `translate(${x}%, ${y}%) scale(${ZOOM})` : "";
  }

  gesture({ kind, ...points }, number) {
    const [[x, y], start] = [points.point, points.start].map((point) => point?.map((value) => value / this.scale));
    let shapes = [["circle", { cx: x, cy: y, r: kind === "move" ? 14 : 26 }], ["path", { d: `M${x} ${y}h0` }]];
    if (start) {
      const angle = Math.atan2(start[1] - y, start[0] - x);
      const barb = (turn) => `${x + 28 * Math.cos(angle + turn)} ${y + 28 * Math.sin(angle + turn)}`;
      const d = `M${start[0]} ${start[1]}L${x} ${y}M${barb(-0.5)}L${x} ${y}L${barb(0.5)}`;
      shapes = [["circle", { cx: start[0], cy: start[1], r: 7 }], ["path", { d }]];
    }
    const label = [number, kind !== "click" && kind].filter(Boolean).join(" ");
    const leftward = x > this.episode.size[0] / this.scale - 200;
    return svg(
      "g",
      { "data-kind": kind },
      ["halo", "ink"].map((layer) => shapes.map(([tag, attributes]) => svg(tag, { ...attributes, class: layer }))),
      svg("text", { x: x + (leftward ? -36 : 36), y: Math.max(y + 10, 30), "text-anchor": leftward ? "end" : "start" }, label),
    );
  }

  tick(n) {
    const turn = this.episode.turns[n];
    const trouble = turn && (turn.actions.some((action) => action.error) ? "an action failed" : turn.idle && "a click changed nothing");
    const name = turn ? `Turn ${n + 1}${trouble ? `: ${trouble}` : ""}` : "The end";
    const attributes = {
      title: name,
      "aria-label": name,
      "aria-current": n === this.at && "step",
      "data-status": turn ? trouble && (trouble.includes("failed") ? "failed" : "error") : this.episode.status,
      tabindex: -1,
      onclick: () => this.onseek(n),
    };
    return h("button", attributes, this.episode.turns.length <= 40 && (turn ? n + 1 : "end"));
  }
}
