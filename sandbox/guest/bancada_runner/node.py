"""Runs a JavaScript cell; node/main.js does the work."""

import json
from pathlib import Path

from bancada_runner import channel
from bancada_runner.channel import Message
from bancada_runner.child import exit_failure, run_child


def run(job: Message) -> Message:
    job_file = Path("/tmp/.bancada-job.json")
    job_file.write_text(json.dumps(job))
    # The option gives the runner the JavaScript parser that ships inside Node.
    command = ["/bin/node", "--expose-internals", "--disable-warning=ExperimentalWarning"]
    status, report = run_child([*command, "/bancada/guest/node/main.js", str(job_file)], {})
    if report is None:
        return exit_failure("Node.js", status or 1)
    if problems := report.pop("problems", None):
        channel.unsaved_notice(problems)
    return report
