"""Time whole processes beside `python -c "import torch"`: `--help`, and one question.

python benchmarks/startup.py MODEL QUESTION [--runs 7]
"""

import subprocess
import sys

from timing import Clock, parser_of

TORCH = "import torch"

if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("model")
    parser.add_argument("question")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    ask = ["-m", "walktalk", "ask", arguments.model, arguments.question]
    commands = {
        TORCH: ["-c", TORCH],
        "walktalk --help": ["-m", "walktalk", "--help"],
        "walktalk ask": ask,
        "  --talker plain": [*ask, "--talker", "plain"],
    }
    clock, printed = Clock(), {}
    for _ in range(arguments.runs):
        for name, command in commands.items():
            with clock(name):
                printed[name] = subprocess.run([sys.executable, *command], check=True, capture_output=True).stdout
    print(printed["walktalk ask"].decode())
    for name in commands:
        median = clock.percentiles(name)[0]
        print(f"{name:18} {median / 1000:.2f} s, {median / clock.percentiles(TORCH)[0]:.2f} of torch's import")
