"""Puts questions about tables through the real kernel. docs/models.md gives the method."""

import argparse
import contextlib
import csv
import functools
import io
import itertools
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from client import Kernel
from scoring import difference, interval, is_right

ARMS = {
    "baseline": {
        "BANCADA_PROMPTS": str(Path(__file__).parent / "baseline"),
        "BANCADA_ATTEMPTS": "1",
        "BANCADA_PRIVACY": "samples",
    },
    "samples": {"BANCADA_PRIVACY": "samples"},
    "schema": {"BANCADA_PRIVACY": "schema"},
}
# These say that no model answered, so the question was not put.
NOT_ASKED = ("BudgetError", "ConfigError", "SetupError")


def load(folder, seed):
    questions = [
        json.loads(line) | {"set": file.parent.name, "tables": file.parent / "tables"}
        for file in sorted(folder.rglob("questions.jsonl"))
        for line in file.read_text().splitlines()
    ]
    random.Random(seed).shuffle(questions)
    return questions


def cell_for(arm, question):
    text = f"Using {question['file']}: {question['question']}"
    if "@" not in question["question"]:
        text += " Print only the answer."
    if arm != "baseline":
        return text
    rows = io.StringIO()
    with (question["tables"] / question["file"]).open(errors="replace", newline="") as table:
        csv.writer(rows, lineterminator="\n").writerows(itertools.islice(csv.reader(table), 6))
    return f"{question['file']} starts with:\n{rows.getvalue()}\n{text}"


def ask(kernel, arm, question, number):
    """In a workspace of its own, with no variable, earlier cell or lock."""
    copy = Path(
        shutil.copyfile(question["tables"] / question["file"], kernel.folder / question["file"])
    )
    kernel.run(f"%workspace {number}\n%reset")
    started = time.monotonic()
    result = kernel.collect(kernel.send(cell_for(arm, question)), timeout=3600)
    seconds = time.monotonic() - started
    copy.unlink()
    (kernel.folder / "bancada.lock").unlink(missing_ok=True)
    if result.reply.get("ename") in NOT_ASKED or result.receipt["attempts"] == 0:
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
        "attempts": result.receipt["attempts"],
        "tokens": sum(result.receipt["tokens"].values()),
        "seconds": round(seconds, 1),
        "model": result.receipt["model"],
        "code": result.displays("code")[-1]["text/plain"] if result.displays("code") else "",
        "output": result.text[-500:] if result.status == "ok" else result.error[:500],
        "answer": question["answer"],
    }


def report(records, arms):
    print(f"Model: {', '.join(sorted({record['model'] for record in records}))}\n")
    print(
        "| Questions | Arm | Right | 95% interval | Attempts | Tokens | Seconds |\n"
        + "| --- " * 7
        + "|"
    )
    sets = sorted({record["set"] for record in records})
    for name, arm in itertools.product(sets + ["all"] * (len(sets) > 1), arms):
        own = [each for each in records if each["arm"] == arm and name in (each["set"], "all")]
        right = sum(each["right"] for each in own)
        means = (
            statistics.mean(each[key] for each in own) for key in ("attempts", "tokens", "seconds")
        )
        print(
            f"| {name} | {arm} | {right} of {len(own)} ({right / len(own):.0%}) | "
            + "{:.0f}% to {:.0f}% | {:.2f} | {:.0f} | {:.1f} |".format(
                *interval(right, len(own)), *means
            )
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
    option("folder", type=Path, help="holds questions.jsonl and tables/, or folders that do")
    option("--model", help="by default, the one in your settings")
    option("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    option("--count", type=int, help="how many questions, drawn at random")
    option("--skip", type=int, default=0, help="leave out the first ones, used for tuning")
    option("--minutes", type=float, default=float("inf"), help="start no question after this")
    option("--seed", type=int, default=1)
    option("--together", action="store_true", help="ask the arms at once; their times then mix")
    option("--log", type=Path, help="write each answer there, as JSON Lines")
    return parser.parse_args()


@contextlib.contextmanager
def kernel_for(arm, model):
    settings = ARMS[arm] | {"BANCADA_FROZEN": "0"} | ({"BANCADA_MODEL": model} if model else {})
    with tempfile.TemporaryDirectory() as folder:
        kernel = Kernel(Path(folder), stderr=subprocess.DEVNULL, **settings)
        try:
            yield kernel
        finally:
            kernel.stop()


def main():
    options = parse_options()
    questions = load(options.folder, options.seed)[options.skip :][: options.count]
    if not questions:
        sys.exit(f"There is no questions.jsonl under {options.folder}.")

    records, deadline = [], time.monotonic() + options.minutes * 60
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(options.log.open("w")) if options.log else None
        kernels = [stack.enter_context(kernel_for(arm, options.model)) for arm in options.arms]
        threads = stack.enter_context(ThreadPoolExecutor(len(kernels) if options.together else 1))
        for number, question in enumerate(questions, 1):
            put = functools.partial(ask, question=question, number=number)
            answers = list(threads.map(put, kernels, options.arms))
            records += answers
            marks = " ".join(
                f"{each['arm']}={'right' if each['right'] else 'wrong'}" for each in answers
            )
            print(f"{number}/{len(questions)} {question['id']} {marks}", file=sys.stderr)
            if log:
                print(*map(json.dumps, answers), sep="\n", file=log, flush=True)
            if time.monotonic() > deadline:
                break
    report(records, options.arms)


if __name__ == "__main__":
    main()
