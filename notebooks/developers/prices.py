"""Made-up code for the examples. `split_bill` loses cents, which the tests should find."""


def with_discount(cents: int, percent: int) -> int:
    if not 0 <= percent <= 100:
        raise ValueError("percent must be from 0 to 100")
    return cents - cents * percent // 100


def split_bill(cents: int, people: int) -> list[int]:
    return [cents // people] * people
