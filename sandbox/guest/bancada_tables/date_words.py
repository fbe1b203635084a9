"""Dates with words in them, in the usual languages."""

import re

# English, Portuguese, Spanish, French, German, Italian and Dutch.
_MONTHS = [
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
    for names in _MONTHS
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # June or July
}
_WEEKDAYS = [
    "mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?",
    "(?:segunda|terça|quarta|quinta|sexta)(?:-feira)?|sábado|domingo",
    "lunes|martes|miércoles|jueves|viernes",
    "(?:lun|mar|mercre|jeu|vendre|same)di|dimanche",
    "(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch",
    "(?:lune|marte|mercole|giove|vener)dì|sabato|domenica",
    "(?:maan|dins|woens|donder|vrij|zater|zon)dag",
]
_WEEKDAY = re.compile(rf"(?:{'|'.join(_WEEKDAYS)})\.?,? +", re.IGNORECASE)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH = r"(?P<month>[^\W\d]{3,})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = r"(?:(?:,| at)? +(?P<time>\d\d?:.*))?"
_ORDERS = [
    re.compile(order + _TIME, re.IGNORECASE)
    for order in (
        rf"{_DAY}(?:\.? | de | of |[-/.])?{_MONTH},?(?: de |[ /-])?{_YEAR}",
        rf"{_MONTH}[ /-]{_DAY}(?:,? |[,/-])(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})[ /-]{_MONTH}[ /-]{_DAY}",
    )
]
_EAST_ASIAN = re.compile(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")


def plainly(text: str) -> str:
    """Such as 5 mar 2026, for quinta-feira, 5 de março de 2026."""
    weekday = _WEEKDAY.match(text)
    date = text[weekday.end() :] if weekday else text
    for order in _ORDERS:
        found = order.fullmatch(date)
        if found and (month := _ENGLISH.get(found["month"].lower())):
            if date.isalnum() and len(found["year"]) == 2:
                return text  # 10MAR26 is as likely a part number
            return f"{found['day']} {month} {found['year']} {found['time'] or ''}".rstrip()
    return _EAST_ASIAN.sub(r"\1-\2-\3", date)
