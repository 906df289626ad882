"""cmd.destroy-infra and cmd.drop-data: a request to a host's or a store's API that deletes something whole."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.model.parts import Part
from guardsh.model.words import Word
from guardsh.policy.model import Policy
from guardsh.programs.effects import named
from guardsh.rules.places import Places
from guardsh.system.hints import Iterator

_INFRA, _DATA = "cmd.destroy-infra", "cmd.drop-data"
_LONGEST_URL = 2048


def find(part: Part, places: Places, policy: Policy) -> Iterator[Finding]:
    arguments = part.arguments
    methods = named(arguments, {"to": " ".join(arguments.program.listed("method"))})
    if any(word.shown().upper() == "DELETE" for word in methods):
        for word in (*arguments.operands, *arguments.values("--url", "--uri")):
            places.budget.spend(100)
            for default in (_INFRA, _DATA):
                if _is_whole(word, policy.default(default).data):
                    yield Finding(default, f"it deletes {word.shown()}", [(word, part)])
    texts = [word.shown() for word in (*part.words, *part.inputs)]
    whole = " ".join(texts).lower()
    if any(cue in whole for cue in ("delete", "drop", "truncate")) and _empties(whole, policy.default(_DATA).data):
        yield Finding(_DATA, "its request empties a table or an index", [(word, part) for word in arguments.operands])
    for text in texts:
        if "mutation" in text and (name := _deleting_mutation(text, policy.default(_INFRA).data["objects"])):
            from guardsh.programs.contacts import contacts

            reached = contacts(part, places.host)
            if not reached or not all(one.is_loopback for one in reached):
                yield Finding(_INFRA, f"it calls {name}", [(one.url, part) for one in reached])


def _is_whole(url: Word, data: dict[str, list[str]]) -> bool:
    import re

    text = "".join(piece if isinstance(piece, str) else "?" if piece.label == "?" else "x" for piece in url.pieces)
    address = text[:_LONGEST_URL].partition("?")[0].rpartition("://")[2].strip("/").lower()
    host, *names = address.split("/")
    of_a_provider = ("." + host).endswith(tuple("." + provider for provider in data.get("providers", ())))
    if of_a_provider and len(names) > 1 and names[-2].rstrip("s") in data["objects"]:
        return True
    return any(re.search(expression.replace("NAME", "[^/]+") + "$", address) for expression in data["addresses"])


def _empties(text: str, data: dict[str, list[str]]) -> bool:
    import re

    return any(all(re.search(one, text) for one in request.split(" ")) for request in data["requests"])


def _deleting_mutation(text: str, objects: list[str]) -> str:
    import re

    kind = "|".join(objects)
    found = re.search(rf"\b((delete|destroy)_?({kind})(v2)?|({kind})_?(delete|destroy))\s*\(", text, re.IGNORECASE)
    return found[1] if found else ""
