// Plays the two episodes of a task that flipped, side by side, each with its own panel.
"use strict";

class PairPlayer extends Player {
  constructor(visit, id, values, board) {
    super(visit, id, values);
    this.board = board;
    this.rows = chosenRows(board, values);
    this.node.classList.add("pair");
    this.buttons.reference.hidden = true;
  }

  async update(run) {
    this.flips ??= this.rows.length === 2 ? (loadedFlips(this.board, this.rows) ?? (await loadFlips(this.board, this.rows))) : {};
    this.pairs = Object.values(this.flips.only ?? {}).flatMap((tasks) => tasks.flatMap(([, pairs]) => pairs));
    this.pair = this.pairs.find((each) => each.a.id === this.id);
    if (!this.pair) return put(this.node, nothingHere(this.flips.problem ?? `${this.id} did not flip between these runs.`));
    return super.update(run);
  }

  get isBeside() {
    return true;
  }

  get address() {
    return this.visit.link(`flips/${this.id}`, this.place);
  }

  toggle(option) {
    if (option !== "reference") super.toggle(option);
  }

  seek(at) {
    if (!this.episode) return;
    // The longer episode plays on when the other has ended.
    const [end, otherEnd] = [this.episode.turns.length, this.reference?.turns?.length ?? 0];
    if (at === 0) this.lead = 0;
    else if (at > end) this.lead = Math.min(at + this.lead, otherEnd) - end;
    super.seek(at);
  }

  get atEnd() {
    return super.atEnd && this.referenceAt === (this.reference?.turns?.length ?? 0);
  }

  seekReference(at) {
    super.seekReference(at);
    if (this.episode) this.drawPanel();
  }

  neighbour(by) {
    const next = this.pair && this.pairs[this.pairs.indexOf(this.pair) + by];
    if (next) location.hash = this.visit.link(`flips/${next.a.id}`);
  }

  leave() {
    location.hash = link("", this.visit.filters);
  }

  titleOf(side) {
    const [row, { status }] = [this.rows[side], this.pair["ab"[side]]];
    return [statusPill(status), h("a.label", { href: link(`episodes/${this.pair["ab"[side]].id}`, {}, `runs/${row.number}/`) }, row.label)];
  }

  drawHeading(row) {
    const place = `flip ${show.number(this.pairs.indexOf(this.pair) + 1)} of ${show.number(this.pairs.length)}`;
    const button = (label, key, onclick) => h("button", { onclick }, label, h("kbd", {}, key));
    put(
      this.heading,
      h("h1", {}, row.task),
      h("span.dim", {}, `${show.case(row)} · ${place}`),
      cautions(this.run, row),
      h("span.tags.controls", {}, button("Previous flip", "k", () => this.neighbour(-1)), button("Next flip", "j", () => this.neighbour(1)), button("All flips", "Esc", () => this.leave())),
    );
    put(this.stage.title, this.titleOf(0));
  }

  /** The counts would be of one episode alone. */
  drawTabs() {
    put(this.instruction, this.episode.instruction);
  }

  drawSaves() {}

  referencePane() {
    return this.secondPane(`runs/${this.rows[1].number}/episodes/${this.pair.b.id}`, () => this.titleOf(1));
  }

  receive(second) {
    super.receive(second);
    if (this.closed) return;
    // Two runs of one style each are paired, whatever the styles.
    if (second.instruction && second.instruction !== this.episode.instruction) put(this.instruction, `A: ${this.episode.instruction}\nB: ${second.instruction}`);
    this.drawPanel();
  }

  panelContents(panel) {
    return [this.stage, this.referenceStage].map((stage) => h("div.half", {}, stage.episode && panel(stage, this.visit)));
  }
}
