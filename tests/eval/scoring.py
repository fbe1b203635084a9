"""Whether an output is the published answer, and how sure a score is."""

import ast
import contextlib
import math
import re
import unicodedata

_TAGGED = re.compile(r"@(\w+)\[(.*?)\]")
_REMARK = re.compile(r"(?: \([^()]*\))+$")  # WikiTableQuestions' own scorer ignores these


def _plain(value):
    """Without case, accents, quotes, number formatting, or a remark in brackets at its end."""
    text = re.sub(r"^np\.\w+\((.*)\)$", r"\1", str(value).strip())
    text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = " ".join(text.lower().replace("–", "-").split())
    text = _REMARK.sub("", text).strip(" .'\"")
    try:
        return round(float(text.replace(",", "").strip("$%")), 6)
    except ValueError:
        return text


def is_right(output, answer):
    """`answer` is a list of values, or of [name, value] pairs to be printed as @name[value].

    The output must be the answer and nothing else: one that lists a whole column would contain it.
    """
    if isinstance(answer, dict) or isinstance(answer[0], list):
        printed = {name: _plain(value) for name, value in _TAGGED.findall(output)}
        return all(printed.get(name) == _plain(value) for name, value in dict(answer).items())
    lines = [line for line in output.splitlines() if line.strip()]
    readings = [lines, [line.rpartition(": ")[2] for line in lines]]
    readings += [output.strip().strip("[]").split(", ")]
    with contextlib.suppress(SyntaxError, TypeError, ValueError):  # a list whose items have commas
        readings.append(list(ast.literal_eval(output.strip())))
    return any(set(map(_plain, values)) == set(map(_plain, answer)) for values in readings)


def interval(right, count):
    """Wilson's 95% interval, in points."""
    z = 1.96
    middle = (right + z * z / 2) / (count + z * z)
    half = z / (count + z * z) * math.sqrt(right * (count - right) / count + z * z / 4)
    return max(0, 100 * (middle - half)), 100 * (middle + half)


def difference(ours, theirs):
    """Between two arms on the same questions, in points, with Agresti and Min's 95% interval."""
    gained = sum(a and not b for a, b in zip(ours, theirs, strict=True))
    lost = sum(b and not a for a, b in zip(ours, theirs, strict=True))
    count = len(ours) + 2
    half = 1.96 * math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / count) / count
    middle = (gained - lost) / count
    return 100 * (gained - lost) / len(ours), 100 * (middle - half), 100 * (middle + half)
