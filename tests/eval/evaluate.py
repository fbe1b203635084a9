"""Puts questions about data through the real kernel. docs/models.md gives the method."""

import argparse
import contextlib
import csv
import hashlib
import io
import itertools
import json
import os
import queue
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
import catalogue
from client import Kernel
from questions import load, set_up_for, words_of
from scoring import difference, interval, is_right

PROMPTS = Path(__file__).parent.parent.parent / "share/bancada/prompts"
ARMS = {
    "baseline": {
        "BANCADA_PROMPTS": str(Path(__file__).parent / "baseline"),
        "BANCADA_ATTEMPTS": "1",
        "BANCADA_PRIVACY": "samples",
    },
    "samples": {"BANCADA_PRIVACY": "samples"},
    "one-shot": {"BANCADA_PRIVACY": "schema", "BANCADA_LOOKS": "0"},
    "schema": {"BANCADA_PRIVACY": "schema"},
    "results": {"BANCADA_PRIVACY": "results"},
}
FILE_ARMS, FOLDER_ARMS = ["baseline", "samples", "schema"], ["one-shot", "schema", "results"]
# These say that no model answered, so the question was not put.
NOT_ASKED = ("BudgetError", "ConfigError", "SetupError")


def cell_for(arm, question):
    text = words_of(question)
    if arm != "baseline":
        return text
    if "file" not in question:
        sys.exit("The baseline arm takes only questions about one file.")
    rows = io.StringIO()
    with question["data"].open(errors="replace", newline="") as table:
        csv.writer(rows, lineterminator="\n").writerows(itertools.islice(csv.reader(table), 6))
    return f"{question['file']} starts with:\n{rows.getvalue()}\n{text}"


def run_refusing(kernel, cell):
    """Runs it as a user would who says no whenever the kernel asks to share."""
    request = kernel.send(cell, allow_stdin=True)
    while not kernel.client.shell_channel.msg_ready():
        with contextlib.suppress(queue.Empty):
            kernel.client.get_stdin_msg(timeout=0.1)
            kernel.client.input("n")
    return kernel.collect(request)


def ask(kernel, arm, question):
    with set_up_for(kernel, question):
        started = time.monotonic()
        result = run_refusing(kernel, cell_for(arm, question))
        seconds = time.monotonic() - started
    receipt = result.receipt
    if result.reply.get("ename") in NOT_ASKED or receipt["attempts"] == 0:
        sys.exit(result.error)
    # Only what the last attempt showed.
    kinds = [message["msg_type"] for message in result.messages]
    last = max((at for at, kind in enumerate(kinds) if kind == "clear_output"), default=0)
    result.messages = result.messages[last:]
    return {
        "arm": arm,
        "set": question["set"],
        "id": question["id"],
        "right": result.status == "ok" and is_right(result.text, question["answer"]),
        "attempts": receipt["attempts"],
        "looks": receipt.get("looks", 0),
        "doubts": receipt.get("doubts", []),
        "tokens": sum(receipt["tokens"].values()),
        "seconds": round(seconds, 1),
        "model": receipt["model"],
        "code": result.displays("code")[-1]["text/plain"] if result.displays("code") else "",
        "output": result.text[-500:] if result.status == "ok" else result.error[:500],
        "answer": question["answer"],
    }


def report(records, arms):
    print(f"Model: {', '.join(sorted({record['model'] for record in records}))}\n")
    print(
        "| Questions | Arm | Right | 95% interval | Attempts | Looks | Tokens | Seconds "
        "| Right but doubted |\n" + "| --- " * 9 + "|"
    )
    sets = sorted({record["set"] for record in records})
    for name, arm in itertools.product(sets + ["all"] * (len(sets) > 1), arms):
        own = [each for each in records if each["arm"] == arm and name in (each["set"], "all")]
        right = sum(each["right"] for each in own)
        means = (
            statistics.mean(each[key] for each in own)
            for key in ("attempts", "looks", "tokens", "seconds")
        )
        print(
            f"| {name} | {arm} | {right} of {len(own)} ({right / len(own):.0%}) | "
            + "{:.0f}% to {:.0f}% | {:.2f} | {:.2f} | {:.0f} | {:.1f} |".format(
                *interval(right, len(own)), *means
            )
            + f" {sum(each['right'] and bool(each['doubts']) for each in own)} |"
        )
    scores = {arm: [each["right"] for each in records if each["arm"] == arm] for arm in arms}
    for earlier, later in itertools.pairwise(arms):
        points = difference(scores[later], scores[earlier])
        print(
            f"\n{later} against {earlier}: " + "{:+.0f} points ({:+.0f} to {:+.0f})".format(*points)
        )


def parse_options():
    parser = argparse.ArgumentParser(prog="./run eval", description=__doc__)
    option = parser.add_argument
    option("folder", type=Path, help="holds questions.jsonl and its data, or folders that do")
    option("--model", help="by default, the one in your settings")
    option("--arms", nargs="+", choices=ARMS, help="by default, three that suit the questions")
    option("--catalogue", action="store_true", help="ask no model; check the first prompts")
    option("--count", type=int, help="how many questions, drawn at random")
    option("--skip", type=int, default=0, help="leave out the first ones, used for tuning")
    option("--minutes", type=float, default=float("inf"), help="start no question after this")
    option("--seed", type=int, default=1)
    option("--jobs", type=int, help="ask this many questions at once; their times then mix")
    option("--together", action="store_true", help="as many jobs as there are arms")
    option("--log", type=Path, help="add each answer there, as JSON Lines, and reuse those")
    return parser.parse_args()


class Kernels(contextlib.ExitStack):
    """One for each arm in each thread."""

    def __init__(self, model):
        super().__init__()
        self._settings = {"BANCADA_FROZEN": "0"} | ({"BANCADA_MODEL": model} if model else {})
        self._started = {}

    def of(self, arm):
        key = threading.get_ident(), arm
        if key not in self._started:
            folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
            kernel = Kernel(folder, stderr=subprocess.DEVNULL, **ARMS[arm], **self._settings)
            self.callback(kernel.stop)
            self._started[key] = kernel
        return self._started[key]


def set_up_of(arm, model):
    """Changes with the model's name and the arm's prompts, so that old answers are not reused."""
    folder = Path(ARMS[arm].get("BANCADA_PROMPTS") or os.environ.get("BANCADA_PROMPTS", PROMPTS))
    texts = [model or os.environ.get("BANCADA_MODEL", "")]
    texts += [file.read_text() for file in sorted(folder.iterdir())]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:12]


def read_log(path, set_ups):
    lines = path.read_text().splitlines() if path and path.exists() else []
    return {
        (each["arm"], each["set"], each["id"]): each
        for each in map(json.loads, lines)
        if each["arm"] in set_ups and each.get("set_up") == set_ups[each["arm"]]
    }


def main():
    options = parse_options()
    questions = load(options.folder, options.seed)[options.skip :][: options.count]
    if not questions:
        sys.exit(f"There is no questions.jsonl under {options.folder}.")
    if options.catalogue:
        return catalogue.report(questions)
    has_folders = any("folder" in question for question in questions)
    arms = options.arms or (FOLDER_ARMS if has_folders else FILE_ARMS)
    set_ups = {arm: set_up_of(arm, options.model) for arm in arms}
    logged, deadline = read_log(options.log, set_ups), time.monotonic() + options.minutes * 60

    def answer_to(question, arm):
        if record := logged.get((arm, question["set"], question["id"])):
            return record
        record = ask(kernels.of(arm), arm, question) | {"set_up": set_ups[arm]}
        if options.log:
            with options.log.open("a") as log:
                log.write(json.dumps(record) + "\n")
        return record

    def answers_to(number, question):
        if time.monotonic() > deadline:
            return []
        answers = [answer_to(question, arm) for arm in arms]
        marks = (f"{each['arm']}={'right' if each['right'] else 'wrong'}" for each in answers)
        print(f"{number}/{len(questions)} {question['id']} {' '.join(marks)}", file=sys.stderr)
        return answers

    jobs = options.jobs or (len(arms) if options.together else 1)
    with Kernels(options.model) as kernels, ThreadPoolExecutor(jobs) as threads:
        answers = threads.map(answers_to, itertools.count(1), questions)
        report(list(itertools.chain.from_iterable(answers)), arms)


if __name__ == "__main__":
    main()
