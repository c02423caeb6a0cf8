// The neighbourhood, drawn as a tree of walks from left to right.

import { byId, html, number, put, svg } from "./dom.js";
import { chip, colour, holderOf, holderText, silos } from "./silos.js";

const frame = byId("picture");
const ruler = document.createElement("canvas").getContext("2d");
let shown = null;
let drawnWidth = 0;

const measure = (text) => ruler.measureText(text).width;

// wrap breaks a label into at most two lines of a width, at a space if it can.
function wrap(text, width) {
  const fitting = (letters) => {
    let n = Math.min(letters.length, 80);
    while (n > 1 && measure(letters.slice(0, n).join("")) > width) n--;
    return n;
  };
  const letters = [...text];
  let end = fitting(letters);
  if (end === letters.length) return [text];
  if (letters.lastIndexOf(" ", end) > 0) end = letters.lastIndexOf(" ", end);
  const rest = [...letters.slice(end).join("").trim()];
  const kept = fitting(rest);
  return [letters.slice(0, end).join(""), kept === rest.length ? rest.join("") : `${rest.slice(0, kept - 2).join("").trimEnd()}…`];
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
  const [start, end] = [from.x + from.width, to.x];
  const middle = (start + end) / 2;
  const weight = to.best === 1 ? "winning" : to.best < Infinity ? "ranked" : "other";
  const held = to.private?.triples.map((t) => `${t.silo}: ${t.relation}`).join(", ");
  return svg("path", {
    class: `edge ${weight} ${held === "" ? "false" : ""}`, "--silo": colour(holderOf(to)), "--turn": to.hop,
    d: `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}`,
  }, svg("title", {}, to.private ? held || "a false edge" : holderText(to)));
}

// A node that walks pass through is a box, which keeps their edges off its name. Any other is a dot.
function label(node, room, size) {
  ruler.font = `${node.hop === 0 || node.best === 1 ? 600 : 400} ${size}px ${getComputedStyle(frame).fontFamily}`;
  node.boxed = node.hop === 0 || node.children.length > 0;
  const padding = node.boxed ? size * 0.6 : 0;
  node.radius = node.place ? 9 : node.boxed ? 0 : 3.5;
  node.indent = node.boxed ? (node.place ? 26 : padding) : 2 * node.radius + 6;
  node.lines = wrap(node.gold ? `${node.to}\u00a0✓` : node.to, room - node.indent - padding);
  node.width = node.indent + Math.max(...node.lines.map(measure)) + padding;
}

function shape(node, size) {
  const leading = size + 1.5;
  const height = Math.max(24, node.lines.length * leading + 7);
  const centre = node.radius + (node.boxed ? 3 : 0);
  const kinds = { topic: node.hop === 0, strong: node.hop === 0 || node.best === 1, ranked: node.best < Infinity, gold: node.gold, answer: node.place > 0 };
  return svg("g", { class: ["node", ...Object.keys(kinds).filter((kind) => kinds[kind])].join(" "), transform: `translate(${node.x} ${node.y})`, "--turn": node.hop },
    svg("title", {}, node.to, node.more > 0 && ` (${number(node.more)} more neighbours)`),
    node.boxed && svg("rect", { y: -height / 2, width: node.width, height, rx: 8 }),
    node.radius > 0 && svg("circle", { cx: centre, r: node.radius }),
    node.place > 0 && svg("text", { class: "rank", x: centre, y: 3.7 }, node.place < 100 ? node.place : "…"),
    node.lines.map((line, i) => svg("text", { class: "label", x: node.indent, y: size * 0.35 + (i - (node.lines.length - 1) / 2) * leading }, line)));
}

function draw() {
  const width = (drawnWidth = frame.clientWidth) - 2;
  const { nodes, rows } = layOut(shown.picture);
  const hops = Math.max(...nodes.map((node) => node.hop));
  // Each hop is a column as wide as its names, and the edges share what is left.
  const [size, leastGap] = width < 150 * (hops + 1) ? [11, width / 14] : [13, 56];
  const room = Math.min(190, (width - hops * leastGap) / (hops + 1.2));
  for (const node of nodes) label(node, node.hop === hops ? room * 1.2 : room, size);
  const columns = Array.from({ length: hops + 1 }, (_, hop) => Math.max(...nodes.filter((node) => node.hop === hop).map((node) => node.width)));
  const upTo = (hop) => columns.slice(0, hop).reduce((a, b) => a + b, 0);
  const gap = Math.min(220, (width - upTo(hops + 1)) / Math.max(1, hops));
  const left = 1 + (width - upTo(hops + 1) - hops * gap) / 2;
  const rowHeight = Math.min(48, Math.max(nodes.some((node) => node.lines.length > 1) ? 2 * size + 10 : 28, 380 / rows));
  for (const node of nodes) Object.assign(node, { x: left + upTo(node.hop) + node.hop * gap, y: (node.row + 0.5) * rowHeight });
  const byWeight = nodes.slice(1).sort((a, b) => b.best - a.best || 0);
  put(frame, svg("svg", { width: drawnWidth, height: rows * rowHeight, "font-size": size, role: "img", "aria-label": `Walks from ${shown.topic}. Stage 2 gives the first answer’s in words.` },
    byWeight.map((node) => edge(nodes[node.parent], node)), nodes.map((node) => shape(node, size))));
}

export function showPicture(trace) {
  shown = trace;
  put(byId("legend"), silos.map((silo) => html("li", {}, chip(silo))));
  put(byId("picture-note"), trace.picture.length === 1 ? "The server has no edges here to draw." : [
    trace.notice ? "Some of the edges, coloured by their true and private silos." : "Some of the edges, coloured by the server’s guess of their silos.",
    " Numbers are ranks.",
    trace.picture.some((node) => node.private?.triples.length === 0) && " No silo holds a dotted edge.",
    trace.picture.some((node) => /^#[0-9a-f]{8}$/.test(node.to)) && " A # starts a pseudonym."]);
  draw();
}

new ResizeObserver(() => shown && frame.clientWidth !== drawnWidth && requestAnimationFrame(draw)).observe(frame);
