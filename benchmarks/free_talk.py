"""Play the model-written conversations of free_talk/, and print each reply for a reader to judge.

python benchmarks/free_talk.py DATA

In conversations.txt, a line with "@" names the source of those that follow: a file beside it, or else one in DATA.
"""

from pathlib import Path

from timing import parser_of

from walktalk import Bot

FOLDER = Path(__file__).with_suffix("")

if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for section in f"\n{(FOLDER / 'conversations.txt').read_text('utf-8')}".split("\n@")[1:]:
        source, _, conversations = section.partition("\n")
        bot = Bot.load(FOLDER / source if (FOLDER / source).exists() else data / source)
        for conversation in conversations.strip().split("\n\n"):
            messages = []
            for text in conversation.splitlines():
                messages.append({"role": "user", "content": text})
                messages.append({"role": "assistant", "content": bot.reply(messages).text})
                print(f"you> {text}\nbot> {messages[-1]['content']}")
            print()
