"""Check that each folder includes only what CMakeLists.txt lets it use, and with no cycle."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

ADD_FOLDER = re.compile(r"^add_folder\(([\w/]+)\s*(?:USES([a-z/\s]*))?", re.MULTILINE)
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def declared_uses() -> dict[Path, set[Path]]:
    text = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
    return {Path(folder): set(map(Path, uses.split())) for folder, uses in ADD_FOLDER.findall(text)}


def includes_in(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Yield each file with each of our headers that it includes."""
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix in {".cpp", ".h"}:
            for header in INCLUDE.findall(path.read_text(encoding="utf-8")):
                if (ROOT / header).exists():
                    yield path.relative_to(ROOT), Path(header)


def problems() -> Iterator[str]:
    included: dict[Path, set[Path]] = defaultdict(set)
    for folder, uses in declared_uses().items():
        for file, header in includes_in(folder):
            if not any(map(header.is_relative_to, {folder, *uses})):
                yield f"{file}: {folder}/ may not include {header}"
            included[file].add(header)
    try:
        TopologicalSorter(included).prepare()
    except CycleError as error:
        yield "include cycle: " + " -> ".join(map(str, reversed(error.args[1])))


def main() -> int:
    found = list(problems())
    for problem in found:
        print(problem, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
