"""Turns a suite into jobs, checking all of its input before anything runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from glob import glob
from pathlib import Path
from typing import NamedTuple

from unanim.benchmarks.answers import InstanceKey, Known, file_key, is_answers_file, read_published
from unanim.benchmarks.folders import problem_instances
from unanim.benchmarks.solvers import make_solver
from unanim.benchmarks.sources.finding import load_instances
from unanim.benchmarks.sources.fingerprints import backend_fingerprint, digest, instance_fingerprint
from unanim.benchmarks.sources.minizinc import MiniZincFile
from unanim.benchmarks.sources.perturbed import OWN, Perturbed, solve_for_reference
from unanim.benchmarks.suite import LIMIT_KEYS, Family, Folders, Suite
from unanim.errors import BackendError, ModelError
from unanim.harness.results.rows import Question
from unanim.harness.runs import Job
from unanim.models.base.instance import Instance
from unanim.models.base.registry import instance_name


@dataclass(frozen=True)
class Selection:
    """Narrows a suite or overrides its settings. What is left empty stays as the suite has it."""

    families: Sequence[str] = ()
    instances: Sequence[str] = ()
    """Glob patterns for instance names."""
    backends: Sequence[str] = ()
    seeds: Sequence[int] = ()
    time_limit: float | None = None
    memory_limit_mb: float | None = None
    workers: int | None = None

    def apply(self, family: Family) -> Family:
        given = [key for key in LIMIT_KEYS if getattr(self, key) is not None]
        limits = {key: getattr(self, key) for key in given}
        seeds = dict.fromkeys(self.seeds or [settings.seed for settings in family.settings])
        return replace(
            family,
            backends=list(dict.fromkeys(self.backends or family.backends)),
            settings=[replace(family.settings[0], seed=seed, **limits) for seed in seeds],
            overrides={backend: own | limits for backend, own in family.overrides.items()},
        )


class Source(NamedTuple):
    model: str
    parameters: dict[str, object]
    data: Path | None


class Variant(NamedTuple):
    """An instance, as it is or perturbed."""

    name: str
    cases: Sequence[Instance]
    fingerprint: str
    known: Known | None


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    known: dict[InstanceKey, Known] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    """What is left out, and why."""

    def add(self, family: Family, variant: Variant, backends: Mapping[str, str]) -> None:
        """`backends` has the fingerprint of each that can run."""
        name, cases, fingerprint, known = variant
        if known is not None:
            question = Question.COUNT if family.settings[0].count else Question.SOLVE
            self.known[family.name, family.model, name, question, fingerprint] = known
        labels = family.model, name, family.name, fingerprint
        self.jobs += [
            Job(
                make_solver(backend, family.model),
                cases,
                replace(settings, **family.overrides.get(backend, {})),
                *labels,
                backends[backend],
            )
            for settings in family.settings
            for backend in family.backends
            if backend in backends
        ]


def make_plan(suite: Suite, folder: Path | None, selection: Selection) -> Plan:
    """`folder` holds the instance files; for a user's suite it defaults to the suite's own."""
    chosen = matching([family.name for family in suite.families], selection.families, "family")
    families = [selection.apply(family) for family in suite.families if family.name in chosen]
    if folder is None and suite.shipped and any(f.files or f.folders for f in families):
        raise ModelError(
            f"{suite.path.stem} reads instance files; name their folder with --instances"
        )
    folder = folder or suite.path.parent
    if not folder.is_dir():
        raise ModelError(f"there is no folder of instances at {folder}")
    published = read_published(folder) if any(family.files for family in families) else {}
    plan = Plan()
    missing = _missing_solvers(families, required=bool(selection.backends))
    plan.skipped += [f"Skipping {name}: {reason}" for name, reason in missing.items()]
    unused = set(selection.instances)
    limits = {name: family.settings[0] for family in families for name in family.backends}
    backends = {
        name: backend_fingerprint(name, limits[name]) for name in limits if name not in missing
    }

    for family in families:
        folders = family.folders
        found = _problems(family, folders, folder) if folders else _instances(family, folder)
        if not found:
            patterns = ", ".join(folders.patterns if folders else family.files)
            plan.skipped.append(f"Skipping {family.name}: nothing in {folder} matches {patterns}")
        if strangers := [name for name in family.answers if found and name not in found]:
            raise ModelError(
                f"family {family.name}: the answer to {strangers[0]!r} belongs to no instance; "
                f"their names look like {next(iter(found))!r}"
            )
        for name, source in found.items():
            patterns_met = {pattern for pattern in selection.instances if fnmatch(name, pattern)}
            unused -= patterns_met
            if selection.instances and not patterns_met:
                continue
            plain = Variant(
                name,
                _cases(family, source, suite.path.parent),
                instance_fingerprint(
                    *source, suite.path.parent, family.settings[0], family.free_search
                ),
                _known(family, name, source, published, plan.skipped),
            )
            for variant in (plain, *_perturbed(family, plain, plan.skipped)):
                plan.add(family, variant, backends)
    if unused:
        raise ModelError(f"no instance's name matches {', '.join(sorted(unused))}")
    if not plan.jobs:
        raise ModelError("\n".join(["there is nothing to run", *plan.skipped]))
    return plan


def _known(
    family: Family, name: str, source: Source, published: Mapping[str, Known], skipped: list[str]
) -> Known | None:
    if name in family.answers:
        return Known(family.answers[name], family.answers[name])
    if not (published and source.data) or source.parameters or family.settings[0].count:
        return None
    if file_key(source.data) not in published:
        skipped.append(f"answers.csv has no answer for {source.data}")
    return published.get(file_key(source.data))


def _perturbed(family: Family, plain: Variant, skipped: list[str]) -> Iterator[Variant]:
    settings, known, references = family.settings[0], plain.known, []
    if OWN in family.perturbations:
        try:
            references = [solve_for_reference(case, settings) for case in plain.cases]
        except ModelError as error:
            skipped.append(f"Skipping {family.name} {plain.name} +{OWN}: {error}")
    if len(references) == 1:
        known = Known(references[0].lower, references[0].upper)
    # A perturbation keeps the best solution that is known, but not the number of solutions.
    known = None if settings.count else known
    for perturbation in family.perturbations:
        name = f"{plain.name} +{perturbation}"
        if perturbation != OWN:
            cases = [Perturbed(case, perturbation) for case in plain.cases]
            yield Variant(name, cases, plain.fingerprint, known)
        elif references:
            values = [reference.known for reference in references]
            cases = [
                Perturbed(case, OWN, some) for case, some in zip(plain.cases, values, strict=True)
            ]
            fingerprint = digest([], plain.fingerprint, values)
            yield Variant(name, cases, fingerprint, known if len(cases) == 1 else None)


def matching(names: list[str], patterns: Sequence[str], what: str) -> list[str]:
    """The names that fit any of the globs, each of which must fit some. Without globs, all."""
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in names):
            raise ModelError(f"the suite has no {what} {pattern!r}; it has {', '.join(names)}")
    return [name for name in names if any(fnmatch(name, pattern) for pattern in patterns or ["*"])]


def _missing_solvers(families: list[Family], required: bool) -> dict[str, str]:
    """Why each solver that is not installed cannot run."""
    missing = {}
    for name in dict.fromkeys(name for family in families for name in family.backends):
        solver = make_solver(name, "")
        try:
            solver.load()
        except BackendError as error:
            if required:
                raise ModelError(str(error)) from error
            missing[name] = str(error)
    return missing


def _cases(family: Family, source: Source, folder: Path) -> list[Instance]:
    try:
        cases = load_instances(*source, folder)
    except ModelError as error:
        raise ModelError(f"family {family.name}: {error}") from error
    return [
        replace(case, free_search=family.free_search) if isinstance(case, MiniZincFile) else case
        for case in cases
    ]


def _problems(family: Family, folders: Folders, root: Path) -> dict[str, Source]:
    paths = [path for path in _matches(folders.patterns, family.exclude, root) if path.is_dir()]
    return {
        instance.file.relative_to(path.parent).as_posix(): Source(
            str(instance.model.absolute()), {}, instance.data
        )
        for path in paths[folders.part - 1 :: folders.parts]
        for instance in problem_instances(path, folders.sample)
    }


def _instances(family: Family, folder: Path) -> dict[str, Source]:
    files: list[Path | None] = list(_files(family, folder)) if family.files else [None]
    found: dict[str, Source] = {}
    for data in files:
        for parameters in family.parameters:
            name = instance_name(parameters, data)
            if found.setdefault(name, Source(family.model, parameters, data)).data != data:
                raise ModelError(
                    f"family {family.name}: {found[name].data} and {data} have the same name; "
                    "put them in different families"
                )
    return found


def _files(family: Family, folder: Path) -> Iterator[Path]:
    for path in _matches(family.files, family.exclude, folder):
        if path.is_file() and not (path.parent == folder and is_answers_file(path)):
            yield path


def _matches(patterns: list[str], exclude: list[str], folder: Path) -> Iterator[Path]:
    for pattern in patterns:
        # Unlike `Path.glob`, this takes absolute patterns and leaves hidden files out.
        for match in sorted(glob(pattern, root_dir=folder, recursive=True)):  # noqa: PTH207
            path = folder / match
            if not any(fnmatch(name, rule) for name in (match, path.name) for rule in exclude):
                yield path
