"""The first process of a sandbox that runs package tools, and no cell."""

import os

from bancada_chores import audit, index, install
from bancada_chores.tools import ChoreError
from bancada_runner import channel, crowding, network

CHORES = {"index": index.find, "install": install.install, "audit": audit.audit}


def main() -> None:
    channel.attach()
    channel.receive()
    channel.send({"type": "ready"})
    job = channel.receive()
    crowding.limit_to(job["processes"])
    os.environ.update(network.listen() | network.trust(job.pop("certificates")))
    os.chdir("/tmp")
    try:
        channel.finish({"result": CHORES[job["type"]](job)})
    except (ChoreError, OSError, ValueError) as error:
        channel.finish({"problem": str(error)})


main()
