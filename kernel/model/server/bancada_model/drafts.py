"""Guesses the next tokens from earlier text, since code repeats names and the examples' idioms."""

import numpy as np

_LONGEST_MATCH = 8


def draft(tokens: list[int]) -> list[int]:
    """What followed the last occurrence of the longest ending that has occurred before."""
    text = np.array(tokens)
    ends = np.flatnonzero(text[:-1] == text[-1])
    if not ends.size:
        return []
    matched = 1
    while matched < min(_LONGEST_MATCH, len(tokens)):
        longer = ends[(ends >= matched) & (text[ends - matched] == text[-1 - matched])]
        if not longer.size:
            break
        ends, matched = longer, matched + 1
    # A step waits for the weights to be read from memory, so a few more tokens cost it little. But
    # without VNNI, the wrong guesses in longer drafts cost more than the right ones save.
    start = ends[-1] + 1
    return tokens[start : start + (1 if matched < 3 else 3)]
