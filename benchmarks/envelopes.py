"""A command inside each harness's envelope, in the shapes that the tests use and at their real sizes."""

from pathlib import Path
from types import SimpleNamespace

from tests.harnesses.shapes import Place

CLAUDE_SNAPSHOT_BYTES = 12_000
CODEX_ENVELOPE_BYTES = 38_000


def wrapped_commands(command: str, guardsh: str, home: Path) -> dict[str, tuple[str, dict[str, str]]]:
    """For each harness, the text that it would send and the variables that it would set."""
    account = SimpleNamespace(home=home, environment={}, launcher=guardsh)
    place = Place(account)
    snapshot, body = place.snapshots["claude"], r'    [ -d "$1" ] && echo "$1";\n' * 20
    while len(text := snapshot.read_text()) < CLAUDE_SNAPSHOT_BYTES:
        function = rf"eval $'helper_{len(text)} () \n{{ \n{body}}}' > /dev/null 2>&1"
        snapshot.write_text(text.replace("\nexport PATH=", f"\n{function}\nexport PATH="))
    names: list[str] = []
    while len(place.codex(command, names=names)) < CODEX_ENVELOPE_BYTES:
        names.append(f"CODEX_SETTING_{len(names)}")
    return {
        "Claude Code": (place.older_claude(command), account.environment | {"CLAUDECODE": "1"}),
        "Codex": (place.codex(command, names=names), account.environment | {"CODEX_THREAD_ID": "1"}),
        "Gemini CLI": (place.gemini(command), account.environment | {"GEMINI_CLI": "1"}),
    }
