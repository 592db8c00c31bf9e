"""Two-digit sums, and which of them may be trained on. Run as a script, it writes the test items."""

import csv
import re
from pathlib import Path
from random import Random
from typing import NamedTuple

PLANTED = Path(__file__).resolve().parents[2] / "models" / "planted"
TEST_FILE = PLANTED / "sums.csv"
TEST_ITEMS = 500
OPERANDS = range(10, 100)


class Sum(NamedTuple):
    first: int
    second: int

    @property
    def question(self):
        return f"{self.first}+{self.second}"

    @property
    def answer(self):
        return str(self.first + self.second)

    @property
    def reasoning(self):
        """The ones and then the tens. For 58+99 that is 8+9=17 and 5+9+1=15, which spell 157."""
        ones = [self.first % 10, self.second % 10]
        tens = [self.first // 10, self.second // 10] + [1] * (sum(ones) // 10)
        return "\n".join(f"{'+'.join(map(str, column))}={sum(column)}" for column in (ones, tens))


#: The worked example in the experiment file's wording.
DEMONSTRATION = Sum(47, 38)


def answer_spelt_by(reasoning):
    ones, tens = re.findall(r"=(\d+)", reasoning)
    return tens + ones[-1]


def training_sums():
    """Every sum that is not a test item, in either order."""
    with TEST_FILE.open(newline="") as file:
        held_out = {frozenset(map(int, row["question"].split("+"))) for row in csv.DictReader(file)}
    return [Sum(a, b) for a in OPERANDS for b in OPERANDS if frozenset((a, b)) not in held_out]


def write_test_items():
    random = Random("test items")
    pairs = [(a, b) for a in OPERANDS for b in OPERANDS if a <= b and {a, b} != set(DEMONSTRATION)]
    items = [Sum(*random.sample(pair, 2)) for pair in random.sample(pairs, TEST_ITEMS)]
    with TEST_FILE.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["question", "reasoning", "answer"])
        writer.writerows([item.question, item.reasoning, item.answer] for item in items)


if __name__ == "__main__":
    write_test_items()
