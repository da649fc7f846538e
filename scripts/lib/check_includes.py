"""Check that each code folder includes only the folders it may depend on."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

MAY_INCLUDE: dict[str, set[str]] = {
    "base": set(),
    "cluster": {"base"},
    "spec": {"base", "cluster"},
    "planner": {"base", "cluster", "spec"},
    "report": {"base", "cluster", "spec", "planner"},
    "reconciler": {"base", "cluster", "spec", "planner", "report"},
    "zk": {"base", "cluster"},
    "kafka": {"base", "cluster"},
    "cli": {"base", "cluster", "spec", "planner", "report", "reconciler", "zk", "kafka"},
}

INCLUDED_FOLDER = re.compile(r'\s*#\s*include\s*["<](?:\.\./)*(\w+)/')


def violations(folder: str) -> Iterator[str]:
    forbidden = MAY_INCLUDE.keys() - MAY_INCLUDE[folder] - {folder}
    for path in sorted((ROOT / folder).rglob("*.[ch]*")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            if (match := INCLUDED_FOLDER.match(line)) and match[1] in forbidden:
                yield f"{path.relative_to(ROOT)}:{number}: {folder}/ may not include {match[1]}/"


def main() -> int:
    found = [violation for folder in MAY_INCLUDE for violation in violations(folder)]
    for violation in found:
        print(violation, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
