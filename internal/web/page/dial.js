// Choosing a sweep's cell: a slider for σ, and a menu if other settings vary too.

import { byId, html, put } from "./dom.js";

export function setUpDial(cells, onChange) {
  const [slider, menu] = [byId("sigma"), byId("group")];
  const groups = [...new Set(cells.map((cell) => cell.group))];
  const stops = () => cells.filter((cell) => cell.group === groups[menu.selectedIndex]);
  let chosen = cells[0];

  function show() {
    slider.max = stops().length - 1;
    slider.value = stops().indexOf(chosen);
    slider.ariaValueText = byId("sigma-value").textContent = `σ = ${chosen.sigma}`;
    byId("sigma-choice").hidden = stops().length < 2;
    put(byId("ticks"), stops().map((cell) => html("li", { class: cell === chosen && "chosen" }, html("span", {}, cell.sigma))));
    put(byId("dial-note"),
      "Test MRR ", html("b", {}, chosen.test.mrr.toFixed(3)), ", Hits@1 ", html("b", {}, chosen.test.hits1.toFixed(3)), ". ",
      stops().length < 2 ? "This sweep does not vary σ here."
        : groups.length > 1 ? "Each stop is a run of its own. The slider moves σ alone, at the settings in the menu."
        : "Each stop is a run of its own.");
  }

  function choose(cell) {
    chosen = cell;
    show();
    onChange(cells.indexOf(cell));
  }

  if (cells.length < 2) return;
  put(menu, groups.map((group) => html("option", {}, group)));
  byId("dial").hidden = false;
  byId("group-choice").hidden = groups.length < 2;
  slider.addEventListener("input", () => choose(stops()[slider.value]));
  menu.addEventListener("change", () => choose(stops().find((cell) => cell.sigma === chosen.sigma) ?? stops()[0]));
  show();
}
