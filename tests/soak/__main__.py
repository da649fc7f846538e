"""Runs one soak and prints its counts. Start it with scripts/soak."""

import argparse
import sys
import tempfile
from pathlib import Path

from soak.run import soak


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/soak",
        epilog="Exits 1 if a record is lost, the cluster does not converge, or nothing was shown.",
    )
    parser.add_argument("--minutes", type=float, default=6, metavar="N", help="of faults (6)")
    parser.add_argument("--seed", type=int, default=1, metavar="S", help="of commits and kills (1)")
    parser.add_argument("--backend", choices=["zookeeper", "kraft"], default="zookeeper")
    options = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="topickeeper-soak-"))
    print(f"The repository and all logs are kept in {folder}", file=sys.stderr)
    outcome = soak(options.backend, 60 * options.minutes, options.seed, folder)

    print(f"{options.backend}, {options.minutes:g} minutes, seed {options.seed}")
    for label, figure in outcome.figures().items():
        print(f"  {label:<27}{figure}")
    failures = list(outcome.failures())
    for failure in failures:
        print(f"FAILED: {failure}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
