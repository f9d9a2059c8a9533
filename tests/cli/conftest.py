import pytest

from walktalk.cli import main


@pytest.fixture
def run(monkeypatch, capsys):
    """The command in this process: its exit code or message, stdout and stderr."""

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["walktalk", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return exit_.value.code or 0, *capsys.readouterr()

    return call
