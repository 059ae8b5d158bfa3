"""Every speed target in one run: against SUMO, at scale, and at the start."""

from argparse import ArgumentParser
from itertools import chain
from pathlib import Path

from benchmarks import roles, scaling, start_up, throughput
from benchmarks.results import print_table

if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--town", type=Path, help="a map or level to race SUMO on as well")
    town = parser.parse_args().town
    others = roles.results(), scaling.results(), start_up.results()
    print_table(chain(throughput.results(town), *others))
