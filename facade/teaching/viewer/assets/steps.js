// The page's data, and its steps: one for each node of the tree, or for each stage of a node.

const data = JSON.parse(document.getElementById("data").textContent);
const DECISION = 0;
const byId = (id) => document.getElementById(id);
let steps = [];
let stepsOf = [];

function count(length) {
  return Array.from({ length }, (_, place) => place);
}

function add(parent, tag, text, kind) {
  const node = document.createElement(tag);
  if (text !== undefined) node.textContent = text;
  if (kind) node.className = kind;
  parent.append(node);
  return node;
}

function makeSteps(isStaged) {
  steps = [];
  stepsOf = data.nodes.map((node, number) => {
    const whole = { source: node.variable, removals: node.stages.flatMap((each) => each.removals) };
    const stages = isStaged ? node.stages : [whole];
    return stages.map((stage, place) => {
      const [isFirst, isLast] = [place === 0, place === stages.length - 1];
      const culprits = isLast ? node.culprits : [];
      return steps.push({ ...stage, node, number, isFirst, isLast, culprits }) - 1;
    });
  });
}

function pathTo(number) {
  const path = [];
  for (; number !== null; number = data.nodes[number].parent) path.push(number);
  return path.reverse();
}

// The steps that are in force at this one.
function stepsTo(step) {
  return pathTo(steps[step].number).flatMap((node) => stepsOf[node]).filter((each) => each <= step);
}
