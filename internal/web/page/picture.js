// The neighbourhood, drawn as a tree of walks from left to right.

import { byId, html, number, put, svg } from "./dom.js";
import { chip, colour, holderOf, silos } from "./silos.js";

const frame = byId("picture");
const ruler = document.createElement("canvas").getContext("2d");
let shown = null;
let drawnWidth = 0;

// fit shortens a label to a width.
function fit(text, width, bold) {
  ruler.font = `${bold ? 600 : 400} 13px ${getComputedStyle(frame).fontFamily}`;
  const letters = [...text];
  let kept = Math.min(letters.length, 80);
  const cut = () => letters.slice(0, kept).join("").trimEnd() + (kept < letters.length ? "…" : "");
  while (kept > 1 && ruler.measureText(cut()).width > width) kept--;
  return cut();
}

// layOut gives each leaf a row, and centres every other node on its children.
function layOut(picture) {
  const nodes = picture.map((node) => ({ ...node, children: [], hop: 0 }));
  for (const node of nodes.slice(1)) {
    nodes[node.parent].children.push(node);
    node.hop = nodes[node.parent].hop + 1;
  }
  let rows = 0;
  (function place(node) {
    node.children.forEach(place);
    node.row = node.children.length ? (node.children[0].row + node.children.at(-1).row) / 2 : rows++;
    // The best answer that this node is on the way to.
    node.best = Math.min(node.place || Infinity, ...node.children.map((child) => child.best));
  })(nodes[0]);
  return { nodes, rows };
}

function edge(from, to) {
  const bend = (to.x - from.x) * 0.55;
  const weight = to.best === 1 ? "winning" : to.best < Infinity ? "ranked" : "other";
  const held = to.private?.triples.map((t) => `${t.silo}: ${t.relation}`).join(", ");
  return svg("path", {
    class: `edge ${weight} ${held === "" ? "false" : ""}`, "--silo": colour(holderOf(to)), "--turn": to.hop,
    d: `M${from.x} ${from.y}C${from.x + bend} ${from.y} ${to.x - bend} ${to.y} ${to.x} ${to.y}`,
  }, svg("title", {}, to.private ? held || "a false edge" : `probably ${to.likely_silo || "some silo"}`));
}

function dot(node, column, width) {
  const [isTopic, isLeaf] = [node.hop === 0, node.children.length === 0];
  const strong = isTopic || node.best === 1;
  const radius = node.place ? 9.5 : isTopic ? 7 : 4;
  const tick = node.gold ? " ✓" : "";
  // A leaf is named beside its dot, and any other node above it, clear of its own edges.
  const label = isLeaf
    ? { x: radius + 6, y: 4.5, room: width - node.x - radius - 8 }
    : isTopic ? { x: -radius, y: -radius - 7, room: column * 0.8 }
    : { x: 0, y: -radius - 6, room: column * 1.05, anchor: "middle" };
  return svg("g", {
    class: `node ${isTopic ? "topic" : ""} ${strong ? "strong" : ""} ${node.best < Infinity ? "ranked" : ""} ${node.gold ? "gold" : ""} ${node.place ? "answer" : ""}`,
    transform: `translate(${node.x} ${node.y})`, "--turn": node.hop,
  },
    svg("title", {}, node.to, node.more > 0 && ` (${number(node.more)} more neighbours)`),
    svg("circle", { r: radius }),
    node.place > 0 && svg("text", { class: "rank", y: 3.7 }, node.place < 100 ? node.place : "…"),
    svg("text", { class: "label", x: label.x, y: label.y, "text-anchor": label.anchor }, fit(node.to, label.room - 8 * tick.length, strong), tick));
}

function draw() {
  const width = (drawnWidth = frame.clientWidth);
  const { nodes, rows } = layOut(shown.picture);
  const hops = Math.max(1, ...nodes.map((node) => node.hop));
  const [margin, top] = [12, 30];
  const rowHeight = Math.min(56, Math.max(30, (width < 420 ? 300 : 440) / rows));
  const column = (width - margin - Math.min(190, width * 0.38)) / hops;
  for (const node of nodes) Object.assign(node, { x: margin + node.hop * column, y: top + node.row * rowHeight });
  const byWeight = nodes.slice(1).sort((a, b) => b.best - a.best || 0);
  put(frame, svg("svg", { width, height: top + (rows - 1) * rowHeight + 16, role: "img", "aria-label": `Walks from ${shown.topic}. The stages give the same in words.` },
    byWeight.map((node) => edge(nodes[node.parent], node)), nodes.map((node) => dot(node, column, width))));
}

export function showPicture(trace) {
  shown = trace;
  put(byId("legend"), silos.map((silo) => html("li", {}, chip(silo))));
  const more = trace.picture.some((node) => node.more > 0) ? " There are more edges than are drawn." : "";
  put(byId("picture-note"), trace.picture.length === 1 ? "The server has no edges here to draw." : [
    trace.notice ? "Colours are the silos that truly hold the edges, which is private." : "Colours are the server’s guess of the silo that holds each edge.",
    " Numbers are ranks, and the thick line leads to the first.", more]);
  draw();
}

new ResizeObserver(() => shown && frame.clientWidth !== drawnWidth && requestAnimationFrame(draw)).observe(frame);
