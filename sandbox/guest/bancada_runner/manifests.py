"""What a project's own manifests say that it needs. Nothing in them is run."""

import importlib.metadata
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from bancada_runner.channel import Message

_FOR_TESTS = ("test", "tests", "testing", "dev")


def _from_requirements(path: Path, seen: set[Path]) -> Iterator[str]:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    # pip's own decoder, since `pip freeze >` on Windows writes UTF-16.
    from pip._internal.network.session import PipSession
    from pip._internal.req.req_file import get_file_content, preprocess

    for _, line in preprocess(get_file_content(str(path), PipSession())[1]):
        if other := re.fullmatch(r"(?:-r|--requirement)[ =]*(.+)", line):
            yield from _from_requirements(path.parent / other[1], seen)
        elif not re.fullmatch(r"(-e +)?\.(\[.*\])?", line):  # the project itself
            yield line.split(" --hash")[0]


def _from_pyproject(path: Path) -> Iterator[str]:
    document = tomllib.loads(path.read_text("utf-8-sig"))
    project = document.get("project", {})
    yield from project.get("dependencies", [])
    yield from document.get("build-system", {}).get("requires", [])
    for groups in (project.get("optional-dependencies", {}), document.get("dependency-groups", {})):
        for name in _FOR_TESTS:
            named = (item for item in groups.get(name, []) if isinstance(item, str))
            yield from (item for item in named if item.split("[")[0] != project.get("name"))


def _from_package_json(path: Path) -> Iterator[str]:
    document = json.loads(path.read_bytes())
    lock = path.with_name("package-lock.json")
    locked: Any = json.loads(lock.read_bytes()).get("packages", {}) if lock.exists() else {}
    for name, wanted in (
        document.get("dependencies", {}) | document.get("devDependencies", {})
    ).items():
        from_registry = not re.search(r"[:/]", wanted)
        exact = from_registry and locked.get(f"node_modules/{name}", {}).get("version")
        yield f"{name}@{exact or wanted or '*'}"


def _in_image(requirement: Requirement) -> bool:
    try:
        version = importlib.metadata.version(requirement.name)
    except importlib.metadata.PackageNotFoundError:
        return False
    return not requirement.extras and requirement.specifier.contains(version, prereleases=True)


def _add_python(line: str, found: Message) -> None:
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        found["left_out"].append(line)
        return
    if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
        return
    requirement.marker = None
    found["left_out" if requirement.url else "pip"].append(str(requirement))
    found["in_image"] &= bool(requirement.url) or _in_image(requirement)


def read(paths: list[str]) -> Message:
    """`pip` and `npm` list what to install. `in_image` says whether pip has nothing to add."""
    found: Message = {"pip": [], "npm": [], "left_out": [], "in_image": True}
    seen: set[Path] = set()
    for path in map(Path, paths):
        try:
            if path.suffix == ".json":
                for spec in _from_package_json(path):
                    found["left_out" if re.search(r".@.*[:/]", spec) else "npm"].append(spec)
                continue
            for line in (
                _from_pyproject(path) if path.suffix == ".toml" else _from_requirements(path, seen)
            ):
                _add_python(line, found)
        except Exception as error:
            return {"problem": f"{path} cannot be read ({error}). Correct it and try again."}
    return found
