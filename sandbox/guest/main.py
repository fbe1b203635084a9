"""The first process of every sandbox: get ready, wait, run one job."""

import os
import sys

from bancada_runner import bash, channel, node, preload, python, settings
from bancada_runner.channel import Message
from bancada_tables.compare import compare_files
from bancada_tables.describe import describe_files

LANGUAGES = {"python": python.run, "javascript": node.run, "bash": bash.run}


def wait_for_job() -> Message:
    while True:
        message = channel.receive()
        if message["type"] == "wake":
            # Every restore of a checkpoint would otherwise repeat the same random numbers.
            preload.reseed()
            channel.send({"type": "ready"})
        elif message["type"] == "warm":
            preload.warm_up(until=channel.has_message)
        else:
            return message


def main() -> None:
    channel.attach()
    preload.import_libraries(science=sys.argv.pop() == "science")
    job = wait_for_job()
    os.chdir("/workspace")
    if job["type"] == "describe":
        outcome: Message = {"result": describe_files(job["paths"])}
    elif job["type"] == "compare":
        outcome = {"result": compare_files(job["name"], job.get("before"), job.get("after"))}
    else:
        settings.add_to_environment(job.pop("secrets", {}))
        outcome = LANGUAGES[job["language"]](job)
    channel.send({"type": "done", **outcome})
    channel.receive()  # the host ends the sandbox


main()
