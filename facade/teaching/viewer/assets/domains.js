// The domains at a step. A value is named by its place in the declared domain.

function valueText(variable, place) {
  const { labels, first } = data.variables[variable];
  return labels ? labels[place] : String(BigInt(first) + BigInt(place));
}

function runText(variable, first, last) {
  if (last - first < 4 || (data.variables[variable].labels && last - first < 12)) {
    return count(last - first + 1).map((step) => valueText(variable, first + step)).join(", ");
  }
  return `${valueText(variable, first)}..${valueText(variable, last)}`;
}

// Runs of places that cover the declared domain in order; a removed run has a step and a reason.
class Domain {
  constructor(variable, removed, isDecided) {
    this.variable = variable;
    this.isDecided = isDecided;
    this.runs = [];
    let next = 0;
    const end = data.variables[variable].size;
    for (const run of [...removed.sort((a, b) => a.first - b.first), { first: end }]) {
      if (run.first > next) this.runs.push({ first: next, last: run.first - 1 });
      if (run.first < end) this.runs.push(run);
      next = run.last + 1;
    }
    this.kept = this.runs.filter((run) => run.step === undefined);
    this.size = this.kept.reduce((total, run) => total + run.last - run.first + 1, 0);
    this.only = this.size === 1 ? this.kept[0].first : null;
  }

  runAt(place) {
    return this.runs.find((run) => place <= run.last);
  }
}

function domainsAt(number) {
  const removed = data.variables.map(() => []);
  const decided = new Set();
  for (const step of stepsTo(number)) {
    const { node, removals } = steps[step];
    if (node.kind === "decision") decided.add(node.variable);
    for (const [loser, runs, reason] of removals) {
      for (const [first, last] of runs) removed[loser].push({ first, last, step, reason });
    }
  }
  return removed.map((runs, variable) => new Domain(variable, runs, decided.has(variable)));
}

function whyGone(variable, run, first = run.first, last = run.last) {
  const lost = `${data.variables[variable].name} lost ${runText(variable, first, last)}`;
  const cause = run.reason === DECISION ? steps[run.step].node.text : data.reasons[run.reason];
  return `${lost} at step ${run.step}: ${cause}`;
}
