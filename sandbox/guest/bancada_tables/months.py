"""Month names in the usual Latin-script languages."""

import re

# English, Portuguese, Spanish, French, German, Italian and Dutch.
_NAMES = [
    "january janeiro enero janvier januar jänner gennaio januari",
    "february fevereiro febrero février fevrier februar febbraio februari",
    "march março marco marzo mars märz mrz maart mrt",
    "april abril avril aprile",
    "may maio mayo mai maggio mei",
    "june junho junio juin juni giugno",
    "july julho julio juillet juli luglio",
    "august agosto août aout augustus",
    "september setembro septiembre setiembre septembre settembre",
    "october outubro octubre octobre oktober ottobre",
    "november novembro noviembre novembre",
    "december dezembro diciembre décembre decembre dezember dicembre",
]
_ENGLISH = {
    name[:length]: names[:3]
    for names in _NAMES
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # June or July
}
_DAY_AND_MONTH = re.compile(r"(\d\d?)(?:\.? | de |[-/])([^\W\d]+)\.?,?(?: de |[ /-])(?=\d\d)")


def in_english(text: str) -> str:
    """ "5 de março de 2026" is "5 mar 2026". Any other text is left as it is."""
    found = _DAY_AND_MONTH.match(text)
    month = found and _ENGLISH.get(found[2].lower())
    return f"{found[1]} {month} {text[found.end() :]}" if found and month else text
