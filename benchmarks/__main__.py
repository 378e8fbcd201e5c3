"""Run the benchmarks and print one table of figures beside their targets."""

import argparse
import importlib
from pathlib import Path

SUITES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"Any of {', '.join(SUITES)}; all if none.")
    parser.add_argument("--data", type=Path, help="The folder of public data sets; rows that need it are skipped.")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"no suite is called {unknown.pop()!r}; choose from {', '.join(SUITES)}")
    for suite in args.suites or SUITES:
        print(f"\n### {suite}\n\n| Work | motifviz | Peer | Result | Target | |\n|---|---|---|---|---|---|")
        for row in importlib.import_module(f"benchmarks.bench_{suite}").run(args.data):
            print(row, flush=True)


if __name__ == "__main__":
    main()
