// The page: one question, put to one cell.

import { caller } from "./api.js";
import { complete } from "./completion.js";
import { setUpDial } from "./dial.js";
import { byId, html, name, put } from "./dom.js";
import { showLeak } from "./leak.js";
import { showPicture } from "./picture.js";
import { setUpQuestions } from "./questions.js";
import { setSilos } from "./silos.js";
import { showStages } from "./stages.js";

const [input, results] = [byId("question"), byId("results")];
const [describe, answer] = [caller("run"), caller("ask")];
let cell = 0;
let asked = null; // the question whose trace is shown

function insert(entity) {
  input.setRangeText(`[${entity}]`, input.selectionStart, input.selectionEnd, "end");
  input.focus();
}

function refuse({ error, suggestions = [] }) {
  const choice = ({ entity, question }) => html("button", { type: "button", click: () => (question ? pick(question) : insert(entity)) }, name(entity));
  put(byId("refusal"), html("div", { class: "warning" },
    html("p", {}, error[0].toUpperCase() + error.slice(1), "."),
    suggestions.length > 0 && html("p", { class: "suggestions" }, "Did you mean", suggestions.map(choice))));
}

// fail takes the last trace away too, since it would pass for that of the new question or cell.
function fail(refusal) {
  Object.assign(results, { hidden: true, ariaBusy: "false" });
  refuse(refusal);
}

// ask shows a new question's stages in turn, and the same question's at once.
async function ask(question, inTurn) {
  const at = cell;
  asked = question;
  results.ariaBusy = "true";
  const trace = await answer({ cell, question }).catch(fail);
  if (!trace || at !== cell) return;
  put(byId("refusal"));
  if (input.value === question) input.value = trace.question;
  byId("welcome").hidden = true;
  Object.assign(results, { hidden: false, ariaBusy: "false", className: inTurn ? "in-turn" : "" });
  showStages(trace);
  showPicture(trace);
  showLeak(cell, trace);
  byId("status").textContent = `The first answer is ${trace.answers[0].entity}. ${trace.gold?.verdict ?? ""}`;
}

function pick(question) {
  input.value = question;
  byId("ask").focus(); // since the button that was pressed is about to go
  byId("form").requestSubmit();
}

async function enter(index) {
  cell = index;
  results.ariaBusy = "true";
  const run = await describe({ cell }).catch(fail);
  if (!run) return null;
  setSilos(run.silos);
  put(byId("labels"),
    run.cells[cell].synthetic && html("li", {}, "Synthetic data"),
    run.notice && html("li", { class: "private" }, run.notice));
  put(byId("warnings"), run.warnings.map((warning) => html("p", { class: "warning" }, warning)));
  listQuestions();
  if (asked !== null) ask(asked, false);
  return run;
}

const listQuestions = setUpQuestions(() => cell, pick, refuse);
complete(input, byId("completions"), () => cell);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("browser").open = false;
  ask(input.value, true);
});

const run = await enter(0);
if (run) setUpDial(run.cells, enter);
byId("browser").open = asked === null;
