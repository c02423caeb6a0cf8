// What the server can work out near the topic.

import { caller } from "./api.js";
import { byId, count, html, meter, name, note, number, put } from "./dom.js";
import { chip } from "./silos.js";

const find = caller("leak");
let retry;

function claim({ from, to, silo, kind, private: truth }) {
  const right = truth?.triples.length > 0;
  const really = right && truth.triples.map((t) => (t.silo === silo || !silo ? t.relation : `${t.relation}, in ${t.silo}`)).join(", ");
  return html("li", { class: truth && (right ? "true" : "false") },
    chip(silo),
    html("span", { class: "link" }, name(from), kind ? [" ", html("code", {}, `relation ${kind}`), " "] : " — ", name(to)),
    truth && html("span", { class: "mark" }, right ? [html("small", {}, really), " ✓ true"] : "✗ false"));
}

function summary({ count: n, private: marks }) {
  const figure = (value) => html("b", { class: "figure" }, number(value));
  if (!marks) return html("p", {}, figure(n), n === 1 ? " link claimed" : " links claimed");
  return [
    html("p", {}, figure(marks.found), ` of ${count(marks.edges, "true edge")} exposed, ${count(n - marks.true, "false claim")}`),
    meter(marks.found / (marks.edges || 1)),
  ];
}

function source(id, title, claims, pending) {
  const rest = claims.count - claims.shown.length;
  return html("section", { id, "aria-busy": pending && "true" },
    html("h3", {}, title),
    claims.applies && (pending ? html("p", { class: "working" }, "Attacking the rows…") : summary(claims)),
    note(claims.note),
    claims.shown.length > 0 && html("ul", { class: "claims", tabindex: 0, "aria-label": title },
      claims.shown.map(claim), rest > 0 && html("li", { class: "note" }, `and ${number(rest)} more`)));
}

export async function showLeak(cell, trace) {
  const panel = byId("claims");
  clearTimeout(retry);
  panel.ariaBusy = "true";
  try {
    const { near, lists, rows, pending, notice } = await find({ cell, topic_id: trace.topic_id });
    // While the attack runs, the lists are left as the reader has scrolled them.
    const waitingFor = pending ? `${cell} ${trace.topic_id}` : "";
    if (!pending || panel.dataset.waitingFor !== waitingFor) {
      put(panel,
        note("Links that touch ", name(trace.topic), near.length > 1 && ` or ${near.length - 1} of its neighbours`, ". ",
          notice ? "The marks come from the private triples." : ["To mark them true or false, start with ", html("code", {}, "--show-private"), "."]),
        source("from-rows", "From the rows", rows, pending),
        source("from-lists", "From the neighbour lists, at any σ", lists));
    }
    panel.dataset.waitingFor = waitingFor;
    if (pending) retry = setTimeout(showLeak, 400, cell, trace);
  } catch (refusal) {
    put(panel, html("p", { class: "warning" }, `The attack failed: ${refusal.error}.`));
  }
  panel.ariaBusy = "false";
}
