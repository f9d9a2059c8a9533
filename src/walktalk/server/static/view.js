// One explanation: a query's route or the attention, the evidence, the ranked paths and the talker's weights.

import { clickable, fill, h, marked, percent, still } from "./dom.js";
import { GraphView } from "./graph.js";

const PAUSE = 750; // milliseconds on each step
const META_PATHS = 4;
const STATUSES = { answered: "Answered", unknown: "Not known", ambiguous: "Ambiguous", no_entity: "No entity" };

function lastMentions({ mentions, question }) {
  return mentions.filter((mention) => mention.message === question.message);
}

export class View {
  #root;
  #onEntity;
  #graph;
  #shown;
  #timer;
  #steps = h("div.steps", { role: "radiogroup", "aria-label": "Step" });
  #note = h("p.note.left-out");

  /** With `onEntity({id, name})`, entities can be clicked. */
  constructor(root, onEntity) {
    [this.#root, this.#onEntity, this.#graph] = [root, onEntity, new GraphView(onEntity)];
  }

  /** With `play`, go through the attention's steps as far as the answer. `details` come before the picture. */
  show(shown, play = false, details = null) {
    const { answer, graph, question, talker } = (this.#shown = shown);
    const isRoute = graph.basis === "query";
    const linked = shown.mentions.filter((mention) => mention.shown && !isRoute && !shown.choices.length);
    const confidence = answer.status === "answered" && answer.confidence < 1 && answer.confidence;
    const sure = confidence && `${percent(Math.min(confidence, 0.99))} sure`;
    clearTimeout(this.#timer);
    fill(
      this.#root,
      h("h2.question", { dir: "auto" }, marked(question.text, lastMentions(shown))),
      h("p.reply", { dir: "auto" }, answer.reply),
      h(
        "p.facts",
        {},
        h(`span.status.${answer.status}`, {}, [STATUSES[answer.status], sure].filter(Boolean).join(" · ")),
        linked.length && h("span.linked", {}, "Linked: ", linked.map((one, at) => [at && ", ", this.#linked(one)])),
      ),
      details ?? (answer.reading && h("p.note", { dir: "auto" }, `Read as: ${answer.reading}`)),
      graph.nodes.length ? this.#figure(graph) : h("p.note", {}, graph.caption),
      h("div.lists", {}, this.#evidence(answer, graph), this.#paths(answer.paths.slice(0, graph.paths))),
      talker.note && this.#talker(talker),
    );
    if (!graph.nodes.length) return;
    this.#graph.draw(graph);
    this.#go(play && !isRoute && !still.matches ? 0 : graph.focus, graph.focus);
  }

  clear() {
    clearTimeout(this.#timer);
    fill(this.#root);
  }

  #go(step, until = step) {
    clearTimeout(this.#timer);
    this.#steps.querySelectorAll("input")[step].checked = true;
    fill(this.#note, this.#shown.graph.steps[step].note);
    this.#graph.paint(step);
    if (step < until) this.#timer = setTimeout(() => this.#go(step + 1, until), PAUSE);
  }

  #figure({ basis, steps, caption }) {
    const radio = (at) => h("input", { type: "radio", name: "step", onclick: () => this.#go(at) });
    fill(this.#steps, steps.map(({ title }, at) => h("label", {}, radio(at), h("span", {}, title))));
    const replay = h("button.quiet", { type: "button", onclick: () => this.#go(0, steps.length - 1) }, "Replay");
    const key = basis !== "query" && h("p.key", { "aria-hidden": true }, h("i.hot"), "attention", h("i.cited"), "evidence");
    const hint = this.#onEntity && " Choose an entity to see its facts.";
    return h(
      "figure.card",
      {},
      h("div.controls", {}, this.#steps, replay, key),
      this.#graph.element,
      h("figcaption", {}, h("p.note", {}, caption, hint), this.#note),
    );
  }

  #entity(entity) {
    return this.#onEntity ? clickable(entity.name, entity, this.#onEntity) : h("bdi.entity", {}, entity.name);
  }

  #linked(mention) {
    const earlier = mention.message !== this.#shown.question.message;
    return [mention.text !== mention.name && `“${mention.text}” → `, this.#entity(mention), earlier && " (earlier)"];
  }

  /** A list item that picks its path out in the graph. */
  #walk(triples, ids, before, sources = []) {
    const hops = triples.map(([, relation, name], at) => [
      " ",
      h("span.relation", {}, (relation[0] === "~" ? ["←", relation.slice(1), "–"] : ["–", relation, "→"]).join("\xa0")),
      " ",
      this.#entity({ id: ids[at + 1], name }),
    ]);
    const cited = sources.length && h("span.note", {}, ` [${sources.join("; ")}]`);
    const [light, unlight] = [() => this.#graph.spotlight(ids), () => this.#graph.spotlight()];
    const events = { onpointerenter: light, onpointerleave: unlight, onfocusin: light, onfocusout: unlight };
    return h("li", events, before, h("span", {}, this.#entity({ id: ids[0], name: triples[0][0] }), hops, cited));
  }

  #evidence({ evidence, sources, sampled }, graph) {
    const items = graph.evidence.map((ids, at) => this.#walk([evidence[at]], ids, null, sources?.[at]));
    const left = evidence.length - items.length;
    if (left > 0) items.push(h("li", {}, h("span.note", {}, `and ${sampled ? "over " : ""}${left} more`)));
    return items.length && h("section.card.evidence", {}, h("h3", {}, "Evidence"), h("ul", {}, items));
  }

  #paths(paths) {
    const items = paths.map((path) => this.#walk(path.triples, path.ids, bar(path.score, score(path.score))));
    return items.length && h("section.card.paths", {}, h("h3", {}, "Ranked paths"), h("ol", {}, items));
  }

  #talker({ name, note, tokens }) {
    const word = ({ text, gate, is_name }) =>
      h(is_name ? "li.name" : "li", { style: { "--share": Math.sqrt(gate) } }, text, h("small", {}, percent(gate)));
    const chosen = ({ text, meta_paths }) =>
      h(
        "div",
        {},
        h("h4", {}, `Meta-paths for ${text}`),
        h("ol", {}, meta_paths.slice(0, META_PATHS).map(({ path, weight }) => h("li", {}, bar(weight), path))),
      );
    return h(
      "section.card.talker",
      {},
      h("h3", {}, `Talker: ${name}`),
      h("p.note", {}, note),
      tokens.length && h("ol.tokens", {}, tokens.map(word)),
      h("div.meta-paths", {}, tokens.filter((token) => token.meta_paths.length).map(chosen)),
    );
  }
}

function score(value) {
  return value < 0.001 ? "<.001" : value.toFixed(value < 0.01 ? 3 : 2);
}

function bar(share, figure = percent(share)) {
  return h("span.score", {}, h("i", { style: { "--share": Math.min(share, 1) } }), figure);
}
