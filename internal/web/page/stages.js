// The stages of a trace.

import { byId, count, html, meter, name, note, number, put } from "./dom.js";
import { chip, holderText } from "./silos.js";

const stage = (n, title, ...body) =>
  html("section", { class: "stage", "--turn": n }, html("h2", {}, html("span", { class: "step" }, n), title), body);

function hop(step, i) {
  const aside = (text) => html("span", { class: "aside" }, text);
  const edge = html("p", {}, name(step.from), " — ", name(step.to));
  if (!step.private) return html("li", {}, chip(step.likely_silo, step.likely_silo && holderText(step)), aside(`hop ${i + 1}`), edge);
  if (step.private.triples.length === 0) return html("li", {}, chip("", "no silo: a false edge"), aside(`hop ${i + 1}`), edge);
  return html("li", {}, step.private.triples.map((t) => [
    chip(t.silo), aside(`hop ${i + 1}, private`),
    html("p", {}, name(t.head), " ", html("code", {}, t.relation), " ", name(t.tail)),
  ]));
}

const walk = (steps) => html("ol", { class: "walk" }, steps.map(hop));

function silosStage({ answers: [best], walks, gold, notice }) {
  const missed = gold && !best.gold && gold.walk.length > 0;
  return [
    walk(best.walk), note(walks),
    missed && [html("h3", {}, "The way to the gold answer"), walk(gold.walk)],
    !notice && best.walk.length > 0 && note("The server is told no relations. ", best.walk[0].silo_known ? "It is told which silo holds each edge." : "The silos are its guesses."),
  ];
}

const namedGold = 5;
const goldAnswer = ({ entity, place, in_graph }, i) =>
  [i > 0 && ", ", name(entity), html("span", { class: "note" }, ` (${place ? `rank\u00a0${place}` : in_graph ? "not a candidate" : "not in the graph"})`)];

function candidatesStage({ candidates, entities, filter, gold }) {
  return [
    html("p", {}, html("b", { class: "figure" }, number(candidates)), ` of ${number(entities)} entities`),
    gold && html("p", {}, html("b", { class: "figure" }, number(gold.covered)), ` of ${count(gold.answers.length, "gold answer")} covered`),
    gold && html("p", { class: "golds" }, gold.answers.slice(0, namedGold).map(goldAnswer), gold.answers.length > namedGold && ", …"),
    note(filter),
  ];
}

function answersStage({ answers, gold }) {
  const [top, least] = [answers[0].score, Math.min(0, answers.at(-1).score)];
  const row = ({ entity, score, gold }, i) => html("li", { class: gold && "gold" },
    html("span", { class: "place" }, i + 1),
    html("span", { class: "entity" }, name(entity), gold && html("span", { class: "tick", role: "img", "aria-label": "gold" }, "✓")),
    meter((score - least) / (top - least || 1)),
    html("span", { class: "score" }, score.toFixed(Math.abs(top) > 1 ? 2 : 3).replace("-", "−")));
  return [gold && verdict(gold), html("ol", { id: "answers" }, answers.map(row))];
}

function verdict({ outcome, verdict, rank, metrics, set }) {
  const hits = [1, 3, 5, 10].map((k) => html("span", {}, `${k === 1 ? "Hits" : ""}@${k} ${metrics[`hits${k}`] ? "✓" : "✗"}`));
  return html("div", { class: `verdict ${outcome}` },
    html("p", {}, html("b", {}, verdict)),
    html("p", { class: "metrics" }, html("span", {}, `Rank ${rank || "none"}`), html("span", {}, `MRR ${metrics.mrr.toFixed(2)}`), hits),
    set === "train" && note("This is a training question, so the ranker has seen it."));
}

export function showStages(trace) {
  put(byId("before"),
    stage(1, "Topic", html("p", {}, html("b", { id: "topic", class: "figure" }, name(trace.topic)), " ", html("span", { class: "note" }, `entity\u00a0${trace.topic_id}`))),
    stage(2, "Across the silos", silosStage(trace)),
    stage(3, "Candidates", candidatesStage(trace)),
    stage(4, "Fusion", note(trace.fusion), note(trace.ranking)));
  put(byId("after"), stage(5, "Answers", answersStage(trace)));
}
