"""Time whole processes: `--help`, and one question with the `plain` talker.

python benchmarks/startup.py SOURCE QUESTION
"""

import subprocess
import sys

from timing import Clock, parser_of

if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("source")
    parser.add_argument("question")
    arguments = parser.parse_args()
    commands = {
        "walktalk --help": ["-m", "walktalk", "--help"],
        "walktalk ask": ["-m", "walktalk", "ask", arguments.source, arguments.question, "--talker", "plain"],
    }
    clock = Clock()
    for _ in range(15):
        for name, command in commands.items():
            with clock(name):
                subprocess.run([sys.executable, *command], check=True, capture_output=True)
    for name in commands:
        print(f"{name:16} {clock.percentiles(name)[0] / 1000:.2f} s")
