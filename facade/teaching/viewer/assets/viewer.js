// Shows one step at a time.

const MOST_CHIPS = 40;
const MOST_EVENTS = 300;
const PLAY_DELAY = 600;
const byId = (id) => document.getElementById(id);
const lastStep = data.steps.length - 1;
const marks = [...byId("tree").querySelectorAll("[data-step]")];
let current = 0;
let player = null;

function add(parent, tag, text, kind) {
  const node = document.createElement(tag);
  if (text !== undefined) node.textContent = text;
  if (kind) node.className = kind;
  parent.append(node);
  return node;
}

function showTree() {
  const path = new Set(pathTo(current));
  let node = null;
  for (const mark of marks) {
    const number = Number(mark.dataset.step);
    mark.classList.toggle("future", number > current);
    mark.classList.toggle("path", path.has(number));
    mark.classList.toggle("current", number === current);
    if (number === current && mark.classList.contains("step")) node = mark;
  }
  reveal(node, byId("tree"));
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

function showEvents(domains) {
  const step = data.steps[current];
  const verb = { start: "Start", decision: `Try ${step.text}`, clause: `Infer ${step.text}` };
  byId("heading").textContent = `Step ${current}: ${verb[step.kind]}`;
  const pane = byId("events");
  pane.replaceChildren();
  if (step.outcome === "failure") {
    const empty = domains.find((domain) => domain.size === 0);
    const cause = empty
      ? `${data.variables[empty.variable].name} has no value left.`
      : data.reasons[step.conflict];
    add(pane, "p", `Fails: ${cause}`, "failure");
  }
  if (step.outcome === "solution") add(pane, "p", "A solution.", "solution");
  for (const note of step.notes) add(pane, "p", note, "note");
  const removals = step.removals.filter(([, , reason]) => reason !== DECISION);
  if (removals.length === 0 && step.outcome === "open") add(pane, "p", "Nothing is pruned.");
  const table = add(pane, "table");
  for (const [variable, runs, reason] of removals.slice(0, MOST_EVENTS)) {
    const row = add(table, "tr");
    add(row, "td", data.variables[variable].name);
    add(row, "td", `loses ${runs.map((run) => runText(variable, ...run)).join(", ")}`);
    add(row, "td", data.reasons[reason]);
  }
  if (removals.length > MOST_EVENTS) {
    add(pane, "p", `And ${removals.length - MOST_EVENTS} more, which the domains show.`);
  }
}

function showDomains(domains) {
  const table = document.createElement("table");
  for (const domain of domains) {
    const { variable } = domain;
    const row = add(table, "tr", undefined, emphasis(domain, data.steps[current]));
    add(row, "th", data.variables[variable].name);
    const cell = add(row, "td");
    const isShort = data.variables[variable].size <= MOST_CHIPS;
    for (const run of domain.runs) {
      const singles = () => count(run.last - run.first + 1).map((k) => [run.first + k, run.first + k]);
      for (const [first, last] of isShort ? singles() : [[run.first, run.last]]) {
        const chip = add(cell, "span", runText(variable, first, last));
        if (run.step === undefined) {
          chip.className = domain.size === 1 ? "left only" : "left";
        } else {
          chip.className = run.step === current && run.reason !== DECISION ? "now" : "gone";
          chip.dataset.why = whyGone(variable, run, first, last);
        }
      }
    }
  }
  byId("domains").replaceChildren(table);
  const focus = table.querySelector(".empty th") ?? table.querySelector(".current th");
  if (focus) reveal(focus, byId("domains"));
}

function showBoard(domains) {
  byId("board").replaceChildren();
  const svg = shape(byId("board"), "svg", { class: data.board.kind, role: "img" });
  const [width, height] = BOARDS[data.board.kind](svg, domains, current);
  svg.setAttribute("viewBox", `-2 -2 ${width + 4} ${height + 4}`);
}

function nextSolution() {
  return data.steps.findIndex((step, number) => number > current && step.outcome === "solution");
}

function show(number) {
  current = Math.max(0, Math.min(number, lastStep));
  const domains = domainsAt(current);
  byId("slider").value = current;
  byId("position").textContent = `step ${current} of ${lastStep}`;
  for (const id of ["first", "back", "up"]) byId(id).disabled = current === 0;
  for (const id of ["last", "forward"]) byId(id).disabled = current === lastStep;
  byId("solution").disabled = nextSolution() < 0;
  if (player !== null && current === lastStep) togglePlay();
  showEvents(domains);
  showDomains(domains);
  if (data.board) showBoard(domains);
  showTree();
}

function togglePlay() {
  if (player === null) {
    if (current === lastStep) show(0);
    player = setInterval(() => show(current + 1), PLAY_DELAY);
  } else {
    clearInterval(player);
    player = null;
  }
  byId("play").textContent = player === null ? "Play" : "Pause";
}

const ACTIONS = {
  first: ["Home", () => show(0)],
  back: ["ArrowLeft", () => show(current - 1)],
  forward: ["ArrowRight", () => show(current + 1)],
  last: ["End", () => show(lastStep)],
  up: ["ArrowUp", () => show(data.steps[current].parent ?? 0)],
  solution: ["s", () => show(Math.max(nextSolution(), current))],
  play: ["p", togglePlay],
};
for (const [id, [, act]] of Object.entries(ACTIONS)) byId(id).addEventListener("click", act);
document.addEventListener("keydown", (event) => {
  const pressed = event.key.toLowerCase();
  const action = Object.values(ACTIONS).find(([key]) => key.toLowerCase() === pressed);
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action[1]();
});
byId("slider").max = lastStep;
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
byId("fit").addEventListener("change", (event) => {
  byId("tree").classList.toggle("fit", event.target.checked);
  showTree();
});
byId("tree").addEventListener("click", (event) => {
  const node = event.target.closest(".step");
  if (node) show(Number(node.dataset.step));
});
document.addEventListener("pointerover", (event) => {
  if (event.target.dataset?.why) byId("why").textContent = event.target.dataset.why;
});
if (!data.board) {
  byId("picture").remove();
  document.querySelector("main").classList.add("plain");
}
show(0);
