// An episode of the shell track, as its commands and what they printed. It stands where a screen would.
"use strict";

class Transcript {
  constructor(onseek) {
    this.onseek = onseek;
    this.node = h("div.transcript", { tabindex: 0, role: "log", "aria-label": "The commands and their output" });
    new ResizeObserver(() => this.reveal()).observe(this.node);
  }

  draw(episode, at) {
    if (episode !== this.episode) this.fill(episode);
    [...this.node.children].forEach((entry, n) => (entry.ariaCurrent = n === at ? "step" : null));
    // Someone who has scrolled in a live episode keeps their place.
    if (at === this.at) return;
    this.at = at;
    this.reveal();
  }

  fill(episode) {
    this.episode = episode;
    const entry = (n, title, ...content) =>
      h("section", { onclick: () => getSelection().isCollapsed && this.onseek((this.at = n)) }, h("h3", {}, title), content);
    const turn = ({ reply, actions }, n) =>
      entry(n, `Turn ${n + 1}`, wordsOf(reply) && h("p.prose", {}, wordsOf(reply)), h("ol.actions", {}, actions.map(actionItem)));
    const end = { unfinished: "Waiting for the next turn", stopped: "The run stopped here" }[episode.status] ?? `The end: ${episode.status}`;
    const { scrollTop } = this.node;
    put(this.node, episode.turns.map(turn), entry(episode.turns.length, end)).scrollTop = scrollTop;
  }

  /** Scrolls as little as shows all of the current turn, or else its start. */
  reveal() {
    const { offsetTop = 0, offsetHeight = 0 } = this.node.children[this.at] ?? {};
    this.node.scrollTop = Math.min(offsetTop, Math.max(this.node.scrollTop, offsetTop + offsetHeight - this.node.clientHeight));
  }
}
