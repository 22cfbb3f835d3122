// The search tree: whole or, folded, as an outline above the choices along the current path.

const drawing = byId("tree").querySelector("svg");
const marks = [...drawing.querySelectorAll("[data-step]:not(.cut)")];
const drawnNodes = [...drawing.querySelectorAll(".step")];
const cut = drawing.querySelector(".cut");
const subtrees = data.nodes.map(({ outcome }) => (
  { children: [], size: 0, hasSolution: outcome === "solution" }));
for (let number = data.nodes.length - 1; number > 0; number--) {
  const [own, above] = [subtrees[number], subtrees[data.nodes[number].parent]];
  above.children.unshift(number);
  above.size += own.size + 1;
  above.hasSolution ||= own.hasSolution;
}

function isTreeWide() {
  return drawing.getAttribute("width") > 1.5 * Math.max(byId("tree").clientWidth, 400);
}

function foldTree(isFolded) {
  byId("fold").checked = isFolded;
  byId("search").classList.toggle("folded", isFolded);
  drawing.setAttribute("preserveAspectRatio", isFolded ? "none" : "xMidYMid");
}

function showTree(current) {
  const path = new Set(pathTo(current));
  for (const mark of marks) {
    const number = Number(mark.dataset.step);
    mark.classList.toggle("future", number > current);
    mark.classList.toggle("path", path.has(number));
    mark.classList.toggle("current", number === current);
  }
  if (byId("fold").checked) {
    showLevels(path);
  } else {
    reveal(drawnNodes[current], byId("tree"));
  }
}

function showLevels(path) {
  const pane = byId("levels");
  pane.replaceChildren();
  add(pane, "p", "The choices along this path, with the nodes below each. Green has a solution.");
  const table = add(pane, "table");
  addLevel(table, "", [drawnNodes[0]]);
  for (const number of path) {
    const below = subtrees[number].children.map((child) => drawnNodes[child]);
    if (cut?.dataset.step === String(number)) below.push(cut);
    const name = drawing.querySelector(`.name[data-step="${number}"]`)?.textContent;
    if (below.length) addLevel(table, name, below);
  }
  pane.scrollTo(0, 0);
  reveal(pane.querySelector(".current"), pane);
}

function addLevel(table, name, drawn) {
  const row = add(table, "tr");
  add(row, "th", name);
  const cell = add(row, "td");
  for (const node of drawn) {
    const button = add(cell, "button", node.lastChild.textContent, node.getAttribute("class"));
    button.dataset.step = node.dataset.step;
    const { size, hasSolution } = subtrees[node.dataset.step];
    if (size) add(button, "small", `+${size}`);
    button.classList.toggle("fruitful", hasSolution && size > 0);
  }
}

// `scrollIntoView` would also move the notebook around an embedded viewer.
function reveal(node, pane) {
  const [inner, outer] = [node.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right - 30) {
    pane.scrollLeft += inner.left - outer.left - outer.width / 2;
  }
  if (inner.top < outer.top || inner.bottom > outer.bottom - 20) {
    pane.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}
