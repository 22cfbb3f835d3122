// Each board draws the domains of a step into an SVG element, and gives its view box.

const CELL = 48;
const COORDINATE = 17;
const PALETTE = ["#e5484d", "#3fae5a", "#3e7be8", "#ffdd2e", "#9b3fc4", "#5fe0ee", "#f7902b",
  "#fbb9d8", "#8a5a2b", "#c4f06a", "#1d2a6e", "#a3a9b1"];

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
  return node;
}

// Names the rows and columns, and gives the view box of the board with those names.
function writeCoordinates(svg, rows, columns) {
  const room = (texts) => 10 + 11 * Math.max(...texts.map((text) => shortened(text).length));
  rows.forEach((text, row) => {
    write(svg, -8, (row + 0.5) * CELL, COORDINATE, "coordinate row", shortened(text));
  });
  const isUpright = room(columns) > CELL + 10;
  columns.forEach((text, column) => {
    const x = (column + 0.5) * CELL;
    const kind = `coordinate column ${isUpright ? "upright" : ""}`;
    const node = write(svg, x, isUpright ? -8 : -14, COORDINATE, kind, shortened(text));
    if (isUpright) node.setAttribute("transform", `rotate(-90 ${x} -8)`);
  });
  const [left, top] = [room(rows), isUpright ? room(columns) : 26];
  return [-left, -top, left + columns.length * CELL, top + rows.length * CELL];
}

function shortened(text) {
  return text.length > 14 ? `…${text.slice(-13)}` : text;
}

function emphasis(domain, step) {
  if (domain.size === 0) return "empty";
  return domain.variable === step.source ? "current" : "";
}

function inkFor(domain, step) {
  if (step.culprits.includes(domain.variable)) return "failed";
  return domain.isDecided ? "decided" : "";
}

function drawQueens(svg, domains, number) {
  const step = steps[number];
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
  const rows = data.board.cells.map((variable) => data.variables[variable].name);
  const columns = count(side).map((place) => valueText(data.board.cells[0], place));
  return writeCoordinates(svg, rows, columns);
}

function drawGrid(svg, domains, number) {
  const step = steps[number];
  const { cells, rows, columns, box } = data.board;
  const width = columns.length;
  cells.forEach((variable, place) => {
    const [x, y] = [(place % width) * CELL, Math.floor(place / width) * CELL];
    const domain = domains[variable];
    const { size, isBoolean } = data.variables[variable];
    const kind = `cell ${emphasis(domain, step) || (size === 1 ? "declared" : "")}`;
    shape(svg, "rect", { x, y, width: CELL, height: CELL, class: kind });
    const middle = [x + CELL / 2, y + CELL / 2];
    if (domain.only !== null) {
      const text = isBoolean ? "×●"[domain.only] : valueText(variable, domain.only);
      const isNew = domain.runs.some((run) => run.step === number);
      const ink = inkFor(domain, step) || (isNew ? "forced" : text === "×" ? "gone" : "");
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
  return writeCoordinates(svg, rows, columns);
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

// One colour for each value, whichever variable has it. Values beyond the palette get none.
function valueColours() {
  const all = data.variables.flatMap(({ size }, variable) =>
    count(Math.min(size, PALETTE.length + 1)).map((place) => valueText(variable, place)));
  const values = [...new Set(all)];
  if (values.every((text) => /^-?\d+$/.test(text))) values.sort((a, b) => a - b);
  // Values that name colours keep them, unless one would then look like another or like none.
  const pen = document.createElement("canvas").getContext("2d");
  const named = values.map((text) => {
    pen.fillStyle = "white";
    if (/^[a-z]+$/i.test(text)) pen.fillStyle = text;
    return pen.fillStyle;
  });
  const keepsNames = new Set(["#ffffff", ...named]).size > values.length;
  const colours = keepsNames ? values : PALETTE;
  return new Map(values.slice(0, PALETTE.length).map((text, place) => [text, colours[place]]));
}

const COLOURS = data.board?.kind === "graph" ? valueColours() : null;

function colourOf(variable, place) {
  return COLOURS.get(valueText(variable, place));
}

// The members of a single array go by their subscripts.
function vertexNames() {
  const parts = data.variables.map(({ name }) => name.match(/^(.*)\[(.*)\]$/s));
  const isArray = parts.every((part) => part && part[1] === parts[0][1]);
  return isArray ? parts.map((part) => part[2]) : data.variables.map(({ name }) => name);
}

function drawGraph(svg, domains, number) {
  const step = steps[number];
  const radius = 24;
  const names = vertexNames();
  const side = 110 * Math.sqrt(domains.length);
  const points = data.board.points.map(([x, y]) => [60 + x * side * 1.5, 30 + y * side * 0.9]);
  for (const pair of data.board.edges) {
    const [[x1, y1], [x2, y2]] = pair.map((end) => points[end]);
    const failed = step.culprits.length === 2 && pair.every((end) => step.culprits.includes(end));
    shape(svg, "line", { x1, y1, x2, y2, class: failed ? "link failed" : "link" });
  }
  domains.forEach((domain, variable) => {
    const [cx, cy] = points[variable];
    const circle = { cx, cy, r: radius };
    shape(svg, "circle", { ...circle, fill: "#fff" });
    if (domain.only !== null && colourOf(variable, domain.only)) {
      shape(svg, "circle", { ...circle, fill: colourOf(variable, domain.only), class: "tint" });
    }
    shape(svg, "circle", { ...circle, fill: "none", class: `vertex ${emphasis(domain, step)}` });
    const { size } = data.variables[variable];
    write(svg, cx, cy, 17, "label", shortened(names[variable]));
    if (domain.only !== null) {
      write(svg, cx, cy + radius + 12, 14, "label", valueText(variable, domain.only));
    } else if (size > PALETTE.length || !count(size).every((place) => colourOf(variable, place))) {
      write(svg, cx, cy + radius + 12, 14, "label gone", `${domain.size} left`);
    } else {
      for (const place of count(size)) {
        const [column, row] = [(place % 4) - Math.min(size, 4) / 2, Math.floor(place / 4)];
        drawSwatch(svg, cx + column * 15, cy + radius + 5 + row * 15, domain, place, number);
      }
    }
  });
  return [0, 0, side * 1.5 + 120, side * 0.9 + 105];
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

// The entries of the board's key: a class, a sample and its meaning.
function boardKey() {
  const crosses = [["now", "×", "just removed"], ["gone", "×", "removed earlier"]];
  const { kind, cells } = data.board;
  if (kind === "graph") return [...crosses, ["failed", "━", "broken constraint"]];
  const isBoolean = data.variables[cells[0]].isBoolean;
  const sample = kind === "queens" ? "♛" : isBoolean ? "●" : shortened(valueText(cells[0], 0));
  const values = [["decided", sample, "tried"], ["", sample, "the only value left"],
    ["failed", sample, "in conflict"]];
  if (kind === "queens") return [...values, ...crosses];
  const own = isBoolean ? [["", "●", "true"], ["gone", "×", "false"]]
    : [["declared", sample, "given"], ["candidate", sample, "possible"],
      ["candidate now", sample, "just removed"]];
  return [...values, ["forced", sample, "just forced"], ...own];
}
