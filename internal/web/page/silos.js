// How silos are shown.

import { html } from "./dom.js";

const paletteSize = 7; // see base.css

export let silos = [];
export const setSilos = (names) => (silos = names);

export function colour(silo) {
  const i = silos.indexOf(silo);
  if (i < 0) return "var(--muted)";
  return i < paletteSize ? `var(--silo-${i})` : `oklch(0.62 0.13 ${(i * 137.5) % 360})`;
}

export const chip = (silo, text = silo) => html("span", { class: "silo", "--silo": colour(silo) }, text || "some silo");

export const holderText = (step) => (step.silo_known ? step.likely_silo : `probably ${step.likely_silo || "some silo"}`);

// holderOf returns a step's true silo if that is shown, and otherwise the server's guess.
export const holderOf = (step) => (step.private ? (step.private.triples[0]?.silo ?? "") : step.likely_silo);
