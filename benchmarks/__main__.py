"""Every speed target in one run: against SUMO, at scale, and at the start."""

from argparse import ArgumentParser
from itertools import chain

from benchmarks import roles, scaling, serial_share, start_up, throughput
from benchmarks.results import print_table

if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    throughput.add_real_options(parser)
    options = parser.parse_args()
    others = roles.results(), serial_share.results(), scaling.results(), start_up.results()
    print_table(chain(throughput.results(options.scenario, options.town), *others))
