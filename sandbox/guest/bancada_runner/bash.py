"""Runs a Bash cell."""

from pathlib import Path

from bancada_runner.channel import Message
from bancada_runner.child import exit_failure, run_child


def run(job: Message) -> Message:
    script = Path(f"/tmp/.bancada/cell-{job['number']}")
    script.parent.mkdir()
    script.write_text(job["code"] + "\n")
    status, _ = run_child(["/bin/bash", str(script)], {"BASH_ENV": "/bancada/guest/display.bash"})
    return exit_failure("The script", status) if status else {}
