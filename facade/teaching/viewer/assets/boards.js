// Each board draws the domains of a step into an SVG element, and gives its view box.

const CELL = 48;
const PALETTE = ["#e5534b", "#46a758", "#3e7be8", "#f0c030", "#a05fd6", "#2bb5b8", "#f08c3a",
  "#e57fb9", "#8d6e4f", "#a6c63a", "#5a5fc7", "#8b95a1"];

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent.append(node);
  return node;
}

function write(svg, x, y, size, kind, text, why) {
  const node = shape(svg, "text", { x, y, "font-size": size, class: kind }, text);
  if (why) node.dataset.why = why;
}

function emphasis(domain, step) {
  if (domain.size === 0) return "empty";
  return domain.variable === step.variable ? "current" : "";
}

function inkFor(domain, step) {
  if (step.outcome === "failure" && step.culprits.includes(domain.variable)) return "failed";
  return domain.isDecided ? "decided" : "";
}

function drawQueens(svg, domains, number) {
  const step = data.steps[number];
  const side = data.board.cells.length;
  data.board.cells.forEach((variable, row) => {
    const domain = domains[variable];
    for (const column of count(side)) {
      const [x, y] = [column * CELL, row * CELL];
      const kind = (row + column) % 2 ? "dark" : "light";
      shape(svg, "rect", { x, y, width: CELL, height: CELL, class: kind });
      const run = domain.runAt(column);
      const middle = [x + CELL / 2, y + CELL / 2];
      if (domain.only === column) {
        write(svg, ...middle, 38, `queen ${inkFor(domain, step)}`, "♛");
      } else if (run.step !== undefined && run.reason !== DECISION) {
        const age = run.step === number ? "now" : "gone";
        write(svg, ...middle, 26, age, "×", whyGone(variable, run, column, column));
      }
    }
  });
  data.board.cells.forEach((variable, row) => {
    const kind = emphasis(domains[variable], step);
    const frame = { x: 0, y: row * CELL, width: side * CELL, height: CELL, class: `frame ${kind}` };
    if (kind) shape(svg, "rect", frame);
  });
  return [side * CELL, side * CELL];
}

function drawGrid(svg, domains, number) {
  const step = data.steps[number];
  const { cells, width, box } = data.board;
  const height = cells.length / width;
  cells.forEach((variable, place) => {
    const [x, y] = [(place % width) * CELL, Math.floor(place / width) * CELL];
    const domain = domains[variable];
    const { size, isBoolean } = data.variables[variable];
    const kind = `cell ${emphasis(domain, step) || (size === 1 ? "declared" : "")}`;
    shape(svg, "rect", { x, y, width: CELL, height: CELL, class: kind });
    const middle = [x + CELL / 2, y + CELL / 2];
    if (domain.only !== null) {
      const text = isBoolean ? "×●"[domain.only] : valueText(variable, domain.only);
      const ink = inkFor(domain, step) || (text === "×" ? "gone" : "");
      write(svg, ...middle, Math.min(30, 70 / text.length), `value ${ink}`, text);
    } else if (size > 25) {
      write(svg, ...middle, 10, "gone", `${domain.size} left`);
    } else if (!isBoolean) {
      drawCandidates(svg, x, y, domain, number);
    }
  });
  for (const place of count(box * box)) {
    const [x, y] = [(place % box) * box * CELL, Math.floor(place / box) * box * CELL];
    shape(svg, "rect", { x, y, width: box * CELL, height: box * CELL, class: "frame" });
  }
  return [width * CELL, height * CELL];
}

function drawCandidates(svg, x, y, domain, number) {
  const { size } = data.variables[domain.variable];
  const across = Math.ceil(Math.sqrt(size));
  const room = CELL / across;
  for (const place of count(size)) {
    const run = domain.runAt(place);
    if (run.step !== undefined && run.step !== number) continue;
    const text = valueText(domain.variable, place);
    const [column, row] = [place % across, Math.floor(place / across)];
    const middle = [x + (column + 0.5) * room, y + (row + 0.5) * room];
    const why = run.step === number && whyGone(domain.variable, run, place, place);
    const font = Math.min(14, room * 0.8, (room * 1.5) / text.length);
    write(svg, ...middle, font, `candidate ${why ? "now" : ""}`, text, why);
  }
}

function colourOf(variable, place) {
  const text = valueText(variable, place);
  if (/^[a-z]+$/i.test(text) && CSS.supports("color", text)) return text;
  return PALETTE[place % PALETTE.length];
}

// The members of a single array go by their subscripts.
function vertexNames() {
  const parts = data.variables.map(({ name }) => name.match(/^(.*)\[(.*)\]$/s));
  const isArray = parts.every((part) => part && part[1] === parts[0][1]);
  return isArray ? parts.map((part) => part[2]) : data.variables.map(({ name }) => name);
}

function drawGraph(svg, domains, number) {
  const step = data.steps[number];
  const radius = 24;
  const names = vertexNames();
  const side = 150 * Math.sqrt(domains.length);
  const points = data.board.points.map(([x, y]) => [60 + x * side * 1.3, 30 + y * side * 0.85]);
  for (const pair of data.board.edges) {
    const [[x1, y1], [x2, y2]] = pair.map((end) => points[end]);
    const failed = step.culprits.length === 2 && pair.every((end) => step.culprits.includes(end));
    shape(svg, "line", { x1, y1, x2, y2, class: failed ? "link failed" : "link" });
  }
  domains.forEach((domain, variable) => {
    const [cx, cy] = points[variable];
    const circle = { cx, cy, r: radius };
    shape(svg, "circle", { ...circle, fill: "#fff", class: `vertex ${emphasis(domain, step)}` });
    if (domain.only !== null) {
      shape(svg, "circle", { ...circle, fill: colourOf(variable, domain.only), class: "tint" });
    }
    const { size } = data.variables[variable];
    const name = names[variable];
    write(svg, cx, cy, 16, name.length > 4 ? "label" : "", name);
    if (domain.only !== null) {
      write(svg, cx, cy + radius + 12, 14, "label", valueText(variable, domain.only));
    } else if (size <= PALETTE.length) {
      for (const place of count(size)) {
        drawSwatch(svg, cx + (place - size / 2) * 15, cy + radius + 5, domain, place, number);
      }
    }
  });
  return [side * 1.3 + 120, side * 0.85 + 80];
}

function drawSwatch(svg, x, y, domain, place, number) {
  const run = domain.runAt(place);
  if (run.step === undefined) {
    shape(svg, "rect", { x, y, width: 13, height: 13, fill: colourOf(domain.variable, place) });
  } else {
    const why = whyGone(domain.variable, run, place, place);
    write(svg, x + 6, y + 6, 17, run.step === number ? "now" : "gone", "×", why);
  }
}

const BOARDS = { queens: drawQueens, grid: drawGrid, graph: drawGraph };
