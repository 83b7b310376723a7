"""Would a person keep the picture?

python -m benchmarks.keep choose OUT PHOTO_OR_FOLDER... [--set NAME]
python -m benchmarks.keep draw OUT
python -m benchmarks.keep rates OUT

Between the last two, a model that has seen neither the code nor any score gets OUT/sheets alone,
and follows the rubric there. The sheets show real people: keep them out of the project. To measure
an earlier release, copy this package into its checkout and run `draw` there on the same cases.json.
"""

import argparse
from pathlib import Path

from benchmarks.keep.rates import false_alarms, rates
from benchmarks.keep.sheets import draw_sheets, save_cases
from benchmarks.keep.wordings import SETS


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("stage", choices=("choose", "draw", "rates"))
    parser.add_argument("out", type=Path)
    parser.add_argument("photos", type=Path, nargs="*")
    parser.add_argument("--set", choices=SETS, default="development")
    arguments = parser.parse_args()
    if arguments.stage == "choose":
        # Imported here, as it needs more of the library than an earlier release has.
        from benchmarks.keep.cases import choose_cases

        save_cases(choose_cases(SETS[arguments.set], arguments.photos), arguments.out)
    elif arguments.stage == "draw":
        draw_sheets(arguments.out)
    else:
        print(rates(arguments.out), false_alarms(arguments.out), sep="\n\n")


main()
