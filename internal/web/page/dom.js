// Building the page. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  put(node, ...children);
  return node;
}

// put replaces a node's children. It flattens lists, and skips what a failed condition leaves.
export const put = (node, ...children) => node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A name is isolated, so that right-to-left text cannot reorder what stands around it.
export const name = (text) => html("bdi", {}, text);
export const note = (...text) => html("p", { class: "note" }, text);
export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const meter = (share) => html("span", { class: "meter", "--share": share, "aria-hidden": true });
