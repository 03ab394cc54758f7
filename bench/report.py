"""One measured figure, and the table of them."""

from dataclasses import dataclass


@dataclass
class Row:
    work: str
    value: float
    unit: str
    must: float | None = None
    aim: float | None = None
    lower_is_better: bool = False
    note: str = ""

    def meets(self, target):
        return target is None or (self.value <= target if self.lower_is_better else self.value >= target)

    @property
    def verdict(self):
        if not self.meets(self.must):
            return "SHORT"
        if self.aim is not None and self.meets(self.aim):
            return "aim"
        return "" if self.must is None else "ok"


def figure(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def show(rows):
    for row in rows:
        bound = "<=" if row.lower_is_better else ">="
        targets = [
            (word, target) for word, target in (("must", row.must), ("aim", row.aim)) if target is not None
        ]
        goal = ", ".join(f"{word} {bound} {figure(target)}" for word, target in targets)
        line = f"{row.work:<66} {figure(row.value):>9} {row.unit:<14} {row.verdict:<5} {goal}  {row.note}"
        print(line.rstrip(), flush=True)
