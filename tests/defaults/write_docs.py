"""Writes docs/defaults.md from policies/. Run it as `python -m tests.defaults.write_docs`."""

import textwrap
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/defaults.md"

INTRODUCTION = """\
<!-- Generated from policies/ by `python -m tests.defaults.write_docs`. -->
# Defaults and packs

With no policy written, guardsh asks about what the defaults find and allows the rest. A part that only asks for
`--help` meets no default. The examples are judged in `/home/dev/proj`, with `/home/dev` as the home folder. Each file
in `policies/` lists the programs and paths that its default knows; there, `{a,b}` stands for each of the two.

An Allow that covers a part lifts a default's ask, except that of `cmd.unreadable`; `cmd.guard` always refuses. A rule
`over` a default changes its decision everywhere, or for one class:

```toml
[[rule]]
decision = "refuse"
over = "cmd.delete-tree"
class = "[home]"
justification = "Never the home folder."
```
"""
PACKS = """\
## Packs

A pack is off until a policy names it:

```toml
packs = ["secrets", "git-strict"]
```

A pack asks as an Ask rule does: no Allow of a pattern lifts it, but a rule `over` its id does. A pack's own Allows only
take the place of `unmatched`, so they lift no default.
"""


def documents(kind):
    paths = sorted((ROOT / "policies" / kind).glob("*.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


def paragraph(text):
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False) + "\n"


def examples(default):
    lines = ["# stopped", *default.get("match", ()), "# allowed", *default.get("not_match", ())]
    return "\n".join(["```sh", *lines, "```", ""])


def default_section(name, default):
    safer = f" A stop suggests `{default['safer']}`." if default.get("safer") else ""
    source = f"[policies/defaults/{name}.toml](../policies/defaults/{name}.toml)"
    return [f"### {default['id']}\n", paragraph(f"{default['justification']}{safer} See {source}."), examples(default)]


def pack_section(name, pack):
    source = f"[policies/packs/{name}.toml](../policies/packs/{name}.toml)"
    blocks = [f"### {name}\n", paragraph(f"{pack['description']} See {source}.")]
    for default in pack.get("default", ()):
        blocks += [f"Its id is `{default['id']}`.\n", examples(default)]
    if rules := pack.get("rule"):
        programs = sorted({rule["pattern"].removeprefix("** | ").split()[0] for rule in rules})
        blocks.append(paragraph("It allows the reading uses of " + ", ".join(f"`{one}`" for one in programs) + "."))
    return blocks


def page():
    blocks = [INTRODUCTION, "## Defaults\n"]
    for name, document in documents("defaults").items():
        for default in document["default"]:
            blocks += default_section(name, default)
    blocks.append(PACKS)
    for name, pack in documents("packs").items():
        blocks += pack_section(name, pack)
    return "\n".join(blocks)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
