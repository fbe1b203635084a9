"""The first process of a cell's sandbox: get ready, wait, run one job."""

import functools
import json
import os
import sys
from pathlib import Path

from bancada_runner import (
    bash,
    channel,
    checks,
    crowding,
    documents,
    network,
    node,
    packages,
    preload,
    python,
    settings,
)
from bancada_runner.channel import Message
from bancada_runner.outline import measure_pdf, outline
from bancada_tables.compare import compare_files
from bancada_tables.describe import describe_file

LANGUAGES = {"python": python.run, "javascript": node.run, "bash": bash.run}


@functools.cache
def start_services() -> None:
    """Never before a checkpoint, which is taken after a "wake" and must hold no socket."""
    settings.add_to_environment(network.listen())
    crowding.keep_watch()


def wait_for_job() -> Message:
    while True:
        message = channel.receive()
        if message["type"] == "wake":
            # Every restore of a checkpoint would otherwise repeat the same random numbers.
            preload.reseed()
            channel.send({"type": "ready"})
        elif message["type"] == "warm":
            start_services()
            preload.warm_up(until=channel.has_message)
        else:
            return message


def run_code(job: Message) -> Message:
    layers = job.setdefault("layers", {})
    variables = packages.link(layers)
    if job["language"] == "python" and packages.replace_a_loaded_library(layers):
        packages.start_python_again(job)
    start_services()
    crowding.limit_to(job["processes"])
    settings.add_to_environment(
        variables | network.trust(job.pop("certificates")) | job.pop("secrets", {})
    )
    outcome = LANGUAGES[job["language"]](job)
    if "error" in outcome:
        crowding.report_if_full()
    return outcome | {"check_failed": checks.any_failed}


def describe(path: str) -> Message:
    if path.lower().endswith(documents.SUFFIXES):
        return {"display": documents.preview(Path(path))}
    return describe_file(path)


def look(job: Message) -> object:
    """The kernel's own questions about files. They run nothing of the user's."""
    if job["type"] == "describe":
        return [
            outline(path) if path in job["sources"] else describe(path) for path in job["paths"]
        ]
    if job["type"] == "compare":
        return compare_files(job["name"], job.get("before"), job.get("after"))
    if job["type"] == "measure":
        return measure_pdf(job["path"])
    from bancada_runner import manifests, script

    if job["type"] == "script":
        return script.convert(job["cells"], job["as_notebook"])
    return manifests.read(job["paths"])


def main() -> None:
    channel.attach()
    argument = sys.argv.pop()
    # A number is the descriptor of a job that needed Python to start again.
    preload.import_libraries(science=argument == "science", rehearse=not argument.isdigit())
    if argument.isdigit():
        with open(int(argument)) as note:
            job = json.load(note)
    else:
        job = wait_for_job()
    os.chdir("/workspace")
    outcome = run_code(job) if job["type"] == "run" else {"result": look(job)}
    channel.finish(outcome)


main()
