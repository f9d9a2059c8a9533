"""Train the parser, and write the weights that the package ships.

    python -m walktalk.training.parser DATA WORK

DATA has the folder `questions`. WORK keeps the prepared examples and a checkpoint, so a run that was stopped goes on.
"""

import argparse
import logging
from pathlib import Path

from walktalk.training.threads import prepare_torch


def main() -> None:
    prepare_torch()
    from walktalk.training.parser.recipe import EPOCHS, train
    from walktalk.understand.parser.parser import WEIGHTS

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--start", type=Path, help="weights to go on from, in place of random ones")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("walktalk.training").setLevel(logging.INFO)
    logging.getLogger("walktalk.read").setLevel(logging.ERROR)
    train(arguments.data, arguments.work, arguments.out, arguments.epochs, arguments.start)


if __name__ == "__main__":
    main()
