// Entity completion for the name that is being typed after a [.

import { caller } from "./api.js";
import { html, name, put } from "./dom.js";

export function complete(input, list, currentCell) {
  const find = caller("entities");
  let entities = [];
  let active = -1;

  // opening returns where the name under the caret starts, or 0 if it is in none.
  function opening() {
    const before = input.value.slice(0, input.selectionStart);
    return before.lastIndexOf("[") > before.lastIndexOf("]") ? before.lastIndexOf("[") + 1 : 0;
  }

  function show(found, index = -1) {
    [entities, active] = [found, index];
    put(list, entities.map((entity, i) =>
      html("li", { id: `entity-${i}`, role: "option", "aria-selected": String(i === active), click: () => accept(entity) }, name(entity))));
    list.hidden = entities.length === 0;
    input.ariaExpanded = String(!list.hidden);
    input.setAttribute("aria-activedescendant", active < 0 ? "" : `entity-${active}`);
  }

  function accept(entity) {
    const caret = input.selectionStart;
    const rest = input.value.slice(caret).match(/^[^[\]]*\]/)?.[0] ?? "";
    input.setRangeText(`${entity}]`, opening(), caret + rest.length, "end");
    show([]);
  }

  // What was being typed when the list was asked for; null once the list is not wanted.
  let wanted = null;
  function dismiss() {
    wanted = null;
    show([]);
  }

  input.addEventListener("input", async () => {
    const text = opening() && input.value.slice(opening(), input.selectionStart);
    if (!text) return dismiss();
    wanted = text;
    // Asking the question reports whatever is wrong, so a failure here only leaves the list empty.
    const found = await find({ cell: currentCell(), text }).catch(() => ({ entities: [] }));
    if (wanted === text) show(found.entities);
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden) return;
    if (!opening() || event.key === "Escape") return dismiss();
    if (event.key === "ArrowDown") show(entities, (active + 1) % entities.length);
    else if (event.key === "ArrowUp") show(entities, (Math.max(active, 0) + entities.length - 1) % entities.length);
    else if (event.key === "Enter" && active >= 0) accept(entities[active]);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", dismiss);
  input.form.addEventListener("submit", dismiss);
  list.addEventListener("pointerdown", (event) => event.preventDefault()); // which keeps the caret in the input
}
