"""Runs the hand-written MiniZinc models.

MiniZinc only compiles. The solver then runs on its own, which spares it the cost of passing each
solution through MiniZinc's output stage. A model defines `solution`, `search` and, if it has one,
`objective`; its solve item is added here, since colouring has two.
"""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from unanim.benchmarks.peers.minizinc.files import run_file
from unanim.benchmarks.peers.minizinc.inputs import INPUTS, Input
from unanim.benchmarks.peers.protocol import Job, Outcome, status_of
from unanim.benchmarks.sources.minizinc import MiniZincFile
from unanim.errors import BackendError

GRACE_SECONDS = 1.0
"""How long after its time limit a solver may take to stop by itself."""

SATISFY = "solve :: search satisfy;"
# FlatZinc keeps the name of an array, but not that of a variable merged with another.
OPTIMISE = """
array[1..1] of var int: reported :: add_to_output;
constraint reported[1] = objective;
solve :: search {} objective;
"""


class MiniZincPeer:
    solver: str

    def __init__(self) -> None:
        solver = self.solver
        if shutil.which("minizinc") is None:
            raise BackendError(f"peer:{solver} needs MiniZinc: apt install minizinc flatzinc")
        known = json.loads(_output(["minizinc", "--solvers-json"], None))
        matches = [entry for entry in known if entry["id"].endswith(f".{solver}")]
        if not matches:
            raise BackendError(f"MiniZinc has no solver {solver}; its own bundle includes one")
        self._id = matches[0]["id"]
        self._executable = matches[0]["extraInfo"].get("executable", matches[0]["executable"])
        self.version = f"{matches[0]['name']} {matches[0]['version']}"

    def run(self, job: Job) -> Outcome:
        job.refuse_workers()
        if isinstance(job.instance, MiniZincFile):
            return run_file(job, job.instance, self._id, _seed(job))
        prepare = job.formulation(INPUTS)
        job.refuse_rules("fixed_edges")
        given = prepare(job.instance, job.count)
        if given.optimising:
            job.refuse_counting()
        with tempfile.TemporaryDirectory(prefix="unanim-peer-") as folder:
            flat = self._compile(job, prepare.__name__, given, Path(folder))
            build_s = job.elapsed()
            printed = self._solve(job, given, flat)
        return _outcome(job, given, printed, build_s)

    def _compile(self, job: Job, name: str, given: Input, folder: Path) -> Path:
        model = Path(__file__).parent / self.solver / f"{name}.mzn"
        goal, data, flat = folder / "goal.mzn", folder / "data.json", folder / "model.fzn"
        goal.write_text(OPTIMISE.format(given.goal) if given.optimising else SATISFY)
        data.write_text(json.dumps(given.data, default=lambda array: array.tolist()))
        command = ["minizinc", "--solver", self._id, "--compile", "--no-output-ozn"]
        _output([*command, "--fzn", *map(str, (flat, model, goal, data))], job.remaining())
        return flat

    def _solve(self, job: Job, given: Input, flat: Path) -> str:
        command = [self._executable, "-r", str(_seed(job))]
        command += given.flags.get(self.solver, ())
        if job.count or given.optimising:
            command.append("-a")
        remaining = job.remaining()
        if remaining is None:
            return _output([*command, str(flat)], None)
        if remaining < 0.001:
            return ""
        command += ["-t", str(int(remaining * 1000)), str(flat)]
        return _output(command, remaining + GRACE_SECONDS)


class GecodePeer(MiniZincPeer):
    solver = "gecode"


class ChuffedPeer(MiniZincPeer):
    solver = "chuffed"


def _seed(job: Job) -> int:
    """Chuffed takes a seed of 0 to mean the clock."""
    return job.seed % (2**31 - 1) + 1


def _output(command: list[str], timeout: float | None) -> str:
    """What the program printed before it ended or was stopped."""
    try:
        done = subprocess.run(command, capture_output=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired as expired:
        return (expired.stdout or b"").decode()
    if done.returncode:
        cause = (done.stderr or done.stdout).decode().strip()[-500:]
        raise BackendError(f"{Path(command[0]).name} failed: {cause}")
    return done.stdout.decode()


def _outcome(job: Job, given: Input, printed: str, build_s: float) -> Outcome:
    """Reads FlatZinc's output."""
    *solutions, ending = printed.split("----------")
    exhausted = "==========" in ending or "=====UNSATISFIABLE=====" in ending
    objective, solution = given.objective_to_beat, given.solution_to_beat
    if solutions and not job.count:
        results = dict(re.findall(r"^(\w+) = (?:.*\[)?([^\];]*)", solutions[-1], re.MULTILINE))
        solution = [int(value) for value in json.loads(f"[{results['solution']}]")]
        objective = int(results["reported"]) if given.optimising else None
    found = bool(solutions) or solution is not None
    return Outcome(
        status=status_of(found=found, exhausted=exhausted, optimising=given.optimising),
        objective=objective,
        bound=objective if exhausted else None,
        count=len(solutions) if job.count and exhausted else None,
        build_s=build_s,
        solve_s=job.elapsed() - build_s,
        solution=solution,
        maximising=given.goal == "maximize",
    )
