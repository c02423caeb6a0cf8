// The run's test questions, filtered by how they fared.

import { caller } from "./api.js";
import { byId, count, html, name, note, number, put } from "./dom.js";

export const outcomes = {
  first: "Gold first",
  ranked_too_low: "Ranked too low",
  never_a_candidate: "Never a candidate",
  not_in_graph: "Not in the graph",
};

// setUpQuestions returns a function that lists the current cell's questions afresh.
export function setUpQuestions(currentCell, onPick, onError) {
  const [list, search, find] = [byId("questions"), byId("search"), caller("questions")];
  let outcome = "";
  let shown = [];

  const filters = Object.entries({ "": "All", ...outcomes }).map(([key, label]) => {
    const tally = html("span", { class: "note" });
    const button = html("button", { type: "button", "data-outcome": key, click: () => ((outcome = key), refresh()) }, label, " ", tally);
    return { key, tally, button };
  });
  put(byId("outcomes"), filters.map((filter) => filter.button));

  const row = (q) => html("li", {}, html("button", { type: "button", click: () => onPick(q.question) },
    name(q.question), html("span", { class: `outcome ${q.outcome}` }, q.rank ? `rank ${q.rank}` : outcomes[q.outcome].toLowerCase())));

  async function refresh(skip = 0) {
    const { counts, questions } = await find({ cell: currentCell(), text: search.value, outcome, skip }).catch((refusal) => {
      onError(refusal);
      return new Promise(() => {});
    });
    counts[""] = Object.values(counts).reduce((a, b) => a + b);
    for (const { key, tally, button } of filters) {
      tally.textContent = number(counts[key]);
      button.ariaPressed = String(key === outcome);
    }
    if (!search.value) {
      byId("browser").hidden = counts[""] === 0;
      byId("tally").textContent = `${count(counts[""], "question")}, ${number(counts[""] - counts.first)} missed`;
    }
    shown = [...shown.slice(0, skip), ...questions];
    put(list, shown.map(row),
      shown.length === 0 && html("li", {}, note("There are none.")),
      shown.length < counts[outcome] && html("li", {}, html("button", { type: "button", class: "more", click: () => refresh(shown.length) }, "Show more")));
    if (skip > 0) list.children[skip].firstChild.focus();
  }

  search.addEventListener("input", () => refresh());
  return refresh;
}
