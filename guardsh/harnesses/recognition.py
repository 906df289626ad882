"""Which harness is calling, and whether its text is an envelope around the model's command.

Every command passes through here, so more loads only once a harness's text or its marker is seen.
"""

from __future__ import annotations

from guardsh.defaults.registry import may_destroy
from guardsh.judge.judging import judge
from guardsh.judge.loading import Loader
from guardsh.model.call import MAX_COMMAND_BYTES, Call
from guardsh.model.caller import Caller
from guardsh.model.decision import ALLOW
from guardsh.model.verdict import Verdict
from guardsh.policy.model import PROJECT, Policy, PolicyError
from guardsh.policy.store import shipped
from guardsh.system.hints import Callable, Iterator, Mapping
from guardsh.system.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.harnesses.envelopes import Envelope


class Judged:
    """`rewritten`, given the real bash, is the text to run in place of an envelope that would lead back to guardsh."""

    __slots__ = ("verdict", "command", "harness", "rewritten", "within")

    def __init__(
        self, verdict: Verdict, command: str, harness: str = "", rewritten: Callable[[str], str] | None = None
    ) -> None:
        self.verdict = verdict
        self.command = command  # the model's own
        self.harness = harness  # whose envelope it came in
        self.rewritten = rewritten
        # Beneath a watch: the text and id of the command that the save belongs to, and which files to leave out.
        self.within: tuple[str, str, Callable[[str], bool] | None] = (command, "", None)

    def has_to_save(self, call: Call, policy: Policy, host: Host) -> bool:
        if not may_destroy(self.verdict.parts, policy, host):
            return False
        from guardsh.undo.saving import has_work

        return has_work(self.verdict, call, policy, host, group=self.within[1], spared=self.within[2])

    def save_first(self, call: Call, policy: Policy, host: Host) -> dict[str, str]:
        """Every way in calls this just before the command runs. It gives the log's fields about the save."""
        if not may_destroy(self.verdict.parts, policy, host):
            return {}
        from guardsh.undo.saving import save

        command, group, spared = self.within
        return save(self.verdict, command, call, policy, host, group=group, spared=spared)


def load_and_judge(call: Call, host: Host, loader: Loader | None = None) -> tuple[Policy, Judged]:
    """For a command that is about to run. Under a broken project policy only a lone `cd` gets a verdict."""
    loader = loader or Loader(host.caller, write_compiled=True)
    try:
        policy = loader.at(call.cwd, call.workdir)
    except PolicyError as error:
        if error.layer != PROJECT:
            raise
        from guardsh.harnesses.leaving import is_lone_cd

        policy = loader.at(None)
        judged = judge_in_harness(call, policy, host, remember=True)
        if judged.verdict.decision != ALLOW or not is_lone_cd(judged.command):
            raise
        return policy, judged
    return policy, judge_in_harness(call, policy, host, remember=True)


def broken_policy(error: PolicyError) -> tuple[str, str]:
    """The cause and the way on, for a model."""
    leave = ", or leave the project with a lone `cd`" if error.layer == PROJECT else ""
    return f"broken policy: {error}", f"None can until it is mended: ask the user to mend it{leave}."


def judge_in_harness(call: Call, policy: Policy, host: Host, remember: bool = False) -> Judged:
    """As `judge`, but a harness's envelope gets the verdict of the command in it. `remember` lets it write a cache."""
    envelope = _envelope_of(call, host)
    if envelope is None:
        return Judged(judge(call, policy, host), call.command)
    from guardsh.harnesses.envelopes.judging import judge_envelope

    verdict = judge_envelope(envelope, call, policy, host, remember)
    command = envelope.command or call.command
    if envelope.excuses:
        from guardsh.harnesses.envelopes.changed import without_scratch_names

        command = without_scratch_names(call.command, verdict.parts)
    return Judged(verdict, command, envelope.harness, envelope.rewritten)


def calling_harness(caller: Caller) -> tuple[str, str | None]:
    """The harness's name, or "", and the directory that it started in, where that can be learned."""
    names = marked_harnesses(caller.environment)
    if not names:
        return "", None
    from guardsh.harnesses.descriptor import find_caller

    return find_caller(names, caller)


def marked_harnesses(environment: Mapping[str, str]) -> list[str]:
    return [name for name, facts in shipped()["harnesses"].items() if facts["marker"] in environment]


def _envelope_of(call: Call, host: Host) -> Envelope | None:
    text, head = call.command, call.command[:1000]
    if len(text) > MAX_COMMAND_BYTES or call.unseen:
        return None
    if " hook " in head and "guardsh" in head:
        from guardsh.harnesses.envelopes import recognise_hook

        if envelope := recognise_hook(text, host):
            return envelope
    harnesses = shipped()["harnesses"]
    envelopes = {name: facts["envelope"] for name, facts in harnesses.items() if "envelope" in facts}
    # Those known by their start come first, since a clue may also stand in the model's command.
    names = [name for name, facts in envelopes.items() for start in facts.get("starts", ()) if head.startswith(start)]
    names += [name for name, facts in envelopes.items() for clue in facts.get("clues", ()) if clue in head]
    for name in names:
        # Under a harness that passes its model's text unchanged, another's envelope can only be an imitation.
        callers = marked_harnesses(host.environment)
        if name in callers or all(one in envelopes and not envelopes[one].get("bare_by_setup") for one in callers):
            from guardsh.harnesses.descriptor import load_code

            found: Iterator[Envelope | None] = (load_code(one)(text, host) for one in envelopes[name]["readers"])
            if envelope := next(filter(None, found), None):
                return envelope
            break
    for name, facts in envelopes.items():
        if harnesses[name]["marker"] in host.environment and any(trace in text for trace in facts.get("traces", ())):
            from guardsh.harnesses.envelopes.changed import as_changed

            return as_changed(name, text, host)
    return None
