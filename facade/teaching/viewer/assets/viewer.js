// Shows one step at a time.

const MOST_CHIPS = 40;
const MOST_EVENTS = 300;
const PLAY_DELAY = 600;
let current = 0;
let player = null;

function headingOf(step, domains) {
  const { node, source } = step;
  if (step.isFirst) {
    return { start: "Start", decision: `Try ${node.text}`, clause: `Infer ${node.text}` }[node.kind];
  }
  if (source === null) return "Propagate a constraint";
  const { only } = domains[source];
  const value = only === null ? "" : ` = ${valueText(source, only)}`;
  return `Propagate from ${data.variables[source].name}${value}`;
}

function showOutcome(pane, node, domains) {
  if (node.outcome === "failure") {
    const empty = domains.find((domain) => domain.size === 0);
    const cause = empty
      ? `${data.variables[empty.variable].name} has no value left.`
      : data.reasons[node.conflict];
    add(pane, "p", `Fails: ${cause}`, "failure");
  }
  if (node.outcome === "solution") {
    const worth = node.objective === null ? "" : `, with objective ${node.objective}`;
    add(pane, "p", `A solution${worth}.`, "solution");
  }
  for (const note of node.notes) add(pane, "p", note, "note");
  if (current === steps.length - 1) add(pane, "p", data.ending, "ending");
}

function showEvents(domains) {
  const step = steps[current];
  byId("heading").textContent = `Step ${current}: ${headingOf(step, domains)}`;
  const pane = byId("events");
  pane.replaceChildren();
  if (step.isLast) showOutcome(pane, step.node, domains);
  const removals = step.removals.filter(([, , reason]) => reason !== DECISION);
  if (removals.length === 0 && !step.isLast) add(pane, "p", "Propagation follows.");
  if (removals.length === 0 && step.isLast && step.node.outcome === "open") {
    add(pane, "p", "Nothing is pruned.");
  }
  const fixed = [...new Set(removals.map(([variable]) => variable))]
    .filter((variable) => domains[variable].only !== null)
    .map((each) => `${data.variables[each].name} = ${valueText(each, domains[each].only)}`);
  if (fixed.length) add(pane, "p", `Now forced: ${fixed.join(", ")}.`, "forced");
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
  pane.scrollTo(0, 0);
}

function showGoal() {
  const { node, number, isLast } = steps[current];
  const solutions = data.nodes.slice(0, isLast ? number + 1 : number)
    .filter((each) => each.outcome === "solution");
  const isMinimum = data.goal.sense === "minimize";
  const pane = byId("goal");
  pane.replaceChildren();
  add(pane, "span", `Best so far: ${solutions.at(-1)?.objective ?? "none"}`, "best");
  const bound = (isLast ? node.objective ?? node.bound : null) ?? data.nodes[node.parent]?.bound;
  if (bound) add(pane, "span", `Bound here: at ${isMinimum ? "least" : "most"} ${bound}`, "bound");
  const goal = `${isMinimum ? "Minimise" : "Maximise"} ${data.goal.text}`;
  add(pane, "span", goal, "objective").title = goal;
}

function showDomains(domains) {
  const table = document.createElement("table");
  for (const domain of domains) {
    const { variable } = domain;
    const row = add(table, "tr", undefined, emphasis(domain, steps[current]));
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
  byId("domains").scrollTo(0, 0);
  const focus = [".empty th", "tr:has(.now) th", ".current th"]
    .map((selector) => table.querySelector(selector)).find(Boolean);
  if (focus) reveal(focus, byId("domains"));
}

function showBoard(domains) {
  byId("board").replaceChildren();
  const svg = shape(byId("board"), "svg", { class: data.board.kind, role: "img" });
  const [x, y, width, height] = BOARDS[data.board.kind](svg, domains, current);
  svg.setAttribute("viewBox", `${x - 2} ${y - 2} ${width + 4} ${height + 4}`);
}

function showKey() {
  for (const [value, colour] of COLOURS ?? []) {
    const entry = add(byId("key"), "span");
    add(entry, "i", "", "swatch").style.background = colour;
    entry.append(value);
  }
  for (const [kind, sample, meaning] of boardKey()) {
    const entry = add(byId("key"), "span");
    add(entry, "i", sample, kind);
    entry.append(meaning);
  }
}

function showWhy(text) {
  byId("why").textContent = text ?? "Point at a removed value to see why it is gone.";
}

// The next step that ends a node, of those that pass the test; else the current one.
function next(test) {
  const found = steps.findIndex((step, number) => number > current && step.isLast && test(step.node));
  return Math.max(found, current);
}

const nextSolution = () => next((node) => node.outcome === "solution");
const showNode = (number) => show(stepsOf[number].at(-1));

function show(number) {
  const lastStep = steps.length - 1;
  current = Math.max(0, Math.min(number, lastStep));
  const domains = domainsAt(current);
  byId("slider").max = lastStep;
  byId("slider").value = current;
  byId("position").textContent = `step ${current} of ${lastStep}`;
  for (const id of ["first", "back"]) byId(id).disabled = current === 0;
  byId("up").disabled = steps[current].number === 0;
  for (const id of ["last", "forward", "down"]) byId(id).disabled = current === lastStep;
  byId("solution").disabled = nextSolution() === current;
  if (player !== null && current === lastStep) togglePlay();
  showWhy();
  showEvents(domains);
  showDomains(domains);
  if (data.board) showBoard(domains);
  if (data.goal) showGoal();
  showTree(steps[current].number);
}

function togglePlay() {
  if (player === null) {
    if (current === steps.length - 1) show(0);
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
  last: ["End", () => show(Infinity)],
  up: ["ArrowUp", () => showNode(steps[current].node.parent ?? 0)],
  down: ["ArrowDown", () => show(next(() => true))],
  solution: ["s", () => show(nextSolution())],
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
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
byId("fold").addEventListener("change", (event) => {
  foldTree(event.target.checked);
  show(current);
});
byId("staged").addEventListener("change", (event) => {
  const { number } = steps[current];
  makeSteps(event.target.checked);
  showNode(number);
});
byId("search").addEventListener("click", (event) => {
  const node = event.target.closest(".step, .cut");
  if (node) showNode(Number(node.dataset.step));
});
// Not `pointerover`, which also fires when a new step is drawn under a pointer at rest.
for (const kind of ["pointermove", "pointerdown"]) {
  document.addEventListener(kind, (event) => {
    if (!event.target.closest("#why")) showWhy(event.target.dataset.why);
  });
}

if (data.board) {
  showKey();
} else {
  byId("picture").remove();
  document.querySelector("main").classList.add("plain");
}
document.querySelector("main").classList.toggle("treeless", data.nodes.length === 1);
for (const entry of document.querySelectorAll("#search .legend i")) {
  entry.hidden = !drawing.querySelector(`.${entry.className}`);
}
byId("staged").checked = true;
makeSteps(true);
byId("staging").hidden = steps.length === data.nodes.length || data.nodes.length === 1;
foldTree(isTreeWide());
show(0);
