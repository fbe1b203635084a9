"""The first process of a cell's sandbox: get ready, wait, run one job."""

import functools
import json
import os
import sys
from pathlib import Path

import bancada_syntax
from bancada_runner import (
    address_space,
    bash,
    channel,
    checks,
    completion,
    document_outline,
    documents,
    doubts,
    import_ahead,
    looks,
    network,
    node,
    packages,
    preload,
    process_limit,
    python,
    settings,
)
from bancada_runner.channel import Message
from bancada_runner.outline import measure_pdf, outline
from bancada_sql import cell as sql_cell
from bancada_sql import local as local_sql
from bancada_syntax import plain_python, sql
from bancada_tables.compare import compare_files
from bancada_tables.describe import describe_file
from bancada_tables.headers import read_headers

LANGUAGES = {"python": python.run, "javascript": node.run, "bash": bash.run, "sql": sql_cell.run}


@functools.cache
def start_services() -> None:
    """Never before a checkpoint, which is taken after a "wake" and must hold no socket."""
    network.listen()
    settings.add_to_environment(network.PROXY_VARIABLES)
    process_limit.keep_watch()


def prepare_checkpoint(job: Message) -> None:
    settings.add_to_environment(packages.link(job["layers"]))
    if packages.replace_a_loaded_library(job["layers"]):
        packages.start_python_again(job)
    os.chdir("/workspace")
    channel.send({"type": "done", **import_ahead.run(job)})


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
        elif message["type"] == "read":
            channel.send({"type": "done", "result": plain_python.read_cell(message)})
        elif message["type"] == "parse":
            parsed = bancada_syntax.describe(
                message["language"], message["code"], message["dialect"]
            )
            channel.send({"type": "done", "result": parsed})
        elif message["type"] == "import":
            prepare_checkpoint(message)
        else:
            return message


def prepare_for_user_code(job: Message, language: str) -> None:
    layers = job.setdefault("layers", {})
    variables = packages.link(layers)
    trust = network.trust(job["certificates"])
    if language in ("python", "sql") and (
        packages.replace_a_loaded_library(layers)
        or import_ahead.has_read_any_of(trust | job.get("secrets", {}))
    ):
        packages.start_python_again(job)
    start_services()
    network.start_tcp_relay()
    process_limit.limit_to(job["processes"])
    settings.add_to_environment(variables | trust | job.pop("secrets", {}))


def assist(job: Message) -> None:
    """Loading a variable may run the user's code."""
    prepare_for_user_code(job, "python")
    assistant = completion.Assistant(job)
    while True:
        job = channel.finish({"result": assistant.answer(job)} | assistant.imports())


def run_code(job: Message) -> Message:
    # First of all, since nothing that is said once the user's code has run can be believed.
    if job.pop("parse", False):
        parsed = bancada_syntax.describe(job["language"], job["code"], job["sql"]["dialect"])
        channel.ask({"type": "parsed", **parsed})
    prepare_for_user_code(job, job["language"])
    local_sql.memory_bytes = job["memory_bytes"]
    if is_watched := job.setdefault("look", False) or job.get("watch"):
        looks.watch()
    outcome = LANGUAGES[job["language"]](job)
    network.flush_tcp_relay()
    if "error" in outcome:
        process_limit.report_if_full()
    if is_watched:
        outcome |= looks.report()
    if job.get("generated") and not job["look"]:
        outcome["doubts"] = doubts.find(job["language"], job["code"], job["request"])
    if network.connections:
        outcome["installs_packages"] = bancada_syntax.installs_packages(
            job["language"], job["code"]
        )
    return outcome | {"check_failed": checks.any_failed}


def use_database(job: Message) -> Message:
    prepare_for_user_code(job, "python")  # for the network, and a driver that the user installed
    packages.add_to_path(job["layers"])
    from bancada_sql import server

    return server.use(job)


def describe(path: str) -> Message:
    is_document = path.lower().endswith(document_outline.SUFFIXES)
    summary = document_outline.outline_document(Path(path)) if is_document else describe_file(path)
    if path.lower().endswith(documents.SUFFIXES):
        summary["display"] = documents.preview(Path(path))
    return summary


def inspect(job: Message) -> object:
    """The kernel's own questions about files. They run nothing of the user's."""
    address_space.limit_to_the_machine()
    if job["type"] == "describe":
        return [
            outline(path) if path in job["sources"] else describe(path) for path in job["paths"]
        ]
    if job["type"] == "headers":
        return read_headers(job["paths"])
    if job["type"] == "compare":
        return compare_files(job["name"], job["before"] or None, job["after"] or None)
    if job["type"] == "syntax":
        return bancada_syntax.error_in(job["language"], job["code"])
    if job["type"] == "tables":
        return sql.sources_of(job["code"])
    if job["type"] == "measure":
        return measure_pdf(job["path"])
    from bancada_runner import manifests, script, unpack

    if job["type"] == "unpack":
        return [unpack.send_parts(number, path) for number, path in enumerate(job["paths"])]
    if job["type"] == "imports":
        return script.imports_left_out(job["code"])
    if job["type"] == "script":
        return script.convert(job["cells"], job["as_notebook"])
    return manifests.read(job["paths"])


def main() -> None:
    channel.attach()
    job: Message = {}
    if sys.argv[1:]:  # the descriptor of a job that needed Python to start again
        with open(int(sys.argv.pop())) as note:
            job = json.load(note)
    for language in () if job else LANGUAGES.keys() - {"sql"}:
        bancada_syntax.describe(language, "a.b")  # loads its parser
    will_wait = not job or job["type"] == "import"
    preload.import_libraries(rehearse=will_wait)
    if job and will_wait:
        prepare_checkpoint(job)
    if will_wait:
        job = wait_for_job()
    os.chdir("/workspace")
    if job["type"] == "assist":
        assist(job)
    if job["type"] == "database":
        channel.finish({"result": use_database(job)})
    outcome = run_code(job) if job["type"] == "run" else {"result": inspect(job)}
    channel.finish(outcome)


main()
