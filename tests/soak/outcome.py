"""What a soak counted, and whether that is a pass."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    commits: Counter[str]
    kills: Counter[str]
    kills_in_mid_move: Counter[str]
    moves_completed: Counter[str]
    acknowledged: int
    lost: int
    unverified_orphans: int
    differences: list[str]

    def figures(self) -> dict[str, object]:
        return {
            "commits": _itemised(self.commits),
            "kills": _itemised(self.kills),
            "kills in mid-move": _itemised(self.kills_in_mid_move),
            "partition moves completed": _itemised(self.moves_completed),
            "converged": "no" if self.differences else "yes",
            "orphans left for safety": self.unverified_orphans,
            "records acknowledged": self.acknowledged,
            "records lost": self.lost,
        }

    def failures(self) -> Iterator[str]:
        if self.lost:
            yield f"{self.lost} acknowledged records were lost"
        for difference in self.differences:
            yield f"not converged: {difference}"
        needed = {
            "record was acknowledged": self.acknowledged,
            **{f"move of {owner} was completed": n for owner, n in self.moves_completed.items()},
            "kill fell in mid-move": self.kills_in_mid_move.total(),
            **{f"{target} was killed": count for target, count in self.kills.items()},
        }
        for event, count in needed.items():
            if not count:
                yield f"nothing was shown: no {event}"


def _itemised(counts: Counter[str]) -> str:
    items = ", ".join(f"{kind} {count}" for kind, count in sorted(counts.items()))
    return f"{counts.total()} ({items})"
