"""The verdict on an envelope: that of its command alone, made stricter by whatever else the envelope would do."""

from __future__ import annotations

from guardsh.harnesses.envelopes import Envelope, quoted
from guardsh.judge.judging import Judge
from guardsh.model.call import Call
from guardsh.model.decision import ALLOW
from guardsh.model.parts import Part, Reading
from guardsh.model.verdict import Reason, Verdict
from guardsh.policy.model import Policy
from guardsh.system.hints import Callable
from guardsh.system.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.harnesses.envelopes.prelude import Prelude

    Revision = dict[str, object]

EXCUSED: Revision = {"lenient": True, "needs_allow": False}
# Start-up files eval what tools print, and load the user's keys. Bash runs them for every login anyway.
USUAL_AT_STARTUP = ("cmd.fed-code", "pack.secrets")


def judge_envelope(envelope: Envelope, call: Call, policy: Policy, host: Host, remember: bool) -> Verdict:
    prelude = None
    if envelope.snapshot:
        from guardsh.harnesses.envelopes.prelude import Prelude

        prelude = Prelude(envelope, envelope.snapshot, host, remember)
        if prelude.exports:
            host = type(host)(host.caller.with_environment({**host.environment, **prelude.exports}))
    options = call.options | prelude.options if prelude else call.options
    cwd = envelope.cwd or call.cwd

    def judge_of(text: str, definitions: str = "") -> Judge:
        inner = Call(
            text,
            cwd,
            workdir=call.workdir if call.workdir != call.cwd else cwd,
            supplied=call.supplied,
            arguments=call.arguments,
            options=options,
            startup_files=call.startup_files,
            prelude=definitions,
        )
        return Judge(inner, policy, host)

    bare = _bare_verdict(envelope, judge_of(envelope.lead_in + envelope.command + envelope.lead_out))
    definitions = prelude.text_for(envelope, bare.parts) if prelude else ""
    whole = judge_of(_whole_text(envelope, bool(definitions), bare.parts), definitions)
    reading = whole.read()
    further = _further_reasons(envelope, prelude, bare.parts, whole, reading)
    excused = [reason for reason in further if _is_a_probes_own(reason, envelope)]
    if envelope.startup:
        starting = judge_of(envelope.startup)
        at_startup = _objections(starting, starting.read(), lambda _: EXCUSED, envelope)
        excused += [reason for reason in at_startup if reason.rule in USUAL_AT_STARTUP]
        further += at_startup
    further = [reason for reason in further if reason not in excused]
    decisions = dict(bare.decisions)
    for reason in further:
        decisions[reason.part] = max(decisions.get(reason.part, ALLOW), reason.decision)
    variables = (
        [*bare.variables, *((name, text) for name, text, _ in reading.variable_texts())] if further else bare.variables
    )
    note = ""
    if envelope.excuses:
        from guardsh.harnesses.envelopes.changed import note_on

        note = note_on(envelope.harness)
    reasons = [*bare.reasons, *further]
    return Verdict(bare.parsed, reasons, decisions, bare.call, bare.environment, variables, note, excused)


def _bare_verdict(envelope: Envelope, judge: Judge) -> Verdict:
    reading = judge.read()
    shift, length, excuses = len(envelope.lead_in), len(envelope.command), envelope.excuses

    def revision(_: int, part: Part) -> Revision:
        if excuses:
            return {"needs_allow": False} if excuses(part, judge.call.workdir) else {}
        return {"span": (max(part.span[0] - shift, 0), min(max(part.span[1] - shift, 0), length))}

    return judge.decide(reading.revised(revision) if shift or excuses else reading)


def _whole_text(envelope: Envelope, has_definitions: bool, bare: list[Part]) -> str:
    """The envelope. The command is in it only if the envelope or the snapshot could change it."""
    shown = " ".join([envelope.command, *(part.shown() for part in bare)]) if envelope.own_variables else ""
    is_affected = has_definitions or any(name in shown for name in envelope.own_variables)
    command = envelope.command if is_affected else ""
    if envelope.command and envelope.quotes_command:
        command = quoted(command)
    return envelope.before + command + envelope.after


def _further_reasons(
    envelope: Envelope, prelude: Prelude | None, bare: list[Part], judge: Judge, reading: Reading
) -> list[Reason]:
    """The objections to parts that the command alone does not have."""
    # Where any script on disk may run, a snapshot is read as leniently as one. A changed envelope never is.
    is_script = (
        prelude and prelude.is_readable and not envelope.excuses and reading.parsed and judge.policy.unmatched == ALLOW
    )

    def revision(part: Part) -> Revision:
        supplied = tuple(name for name in part.supplied if name not in envelope.own_variables)
        part = part if supplied == part.supplied else part.changed(supplied=supplied)
        is_own = _is_own(part, envelope) or (prelude and prelude.only_restyles(part, bare))
        return {"supplied": supplied, **(EXCUSED if is_own else {"lenient": True} if is_script else {})}

    reasons = _objections(judge, reading, revision, envelope)
    seen = {_identity(part) for part in bare} if reasons else ()
    return [reason for reason in reasons if _identity(reason.part) not in seen]


def _is_a_probes_own(reason: Reason, envelope: Envelope) -> bool:
    """A probe prints the environment, but to the harness, which has it already."""
    is_printing = reason.rule == "pack.secrets" and not reason.part.reads
    return not envelope.command and is_printing and _is_own(reason.part, envelope)


def _objections(
    judge: Judge, reading: Reading, revision: Callable[[Part], Revision], envelope: Envelope
) -> list[Reason]:
    # The judge keeps one of the like reasons at a place, and one of the command's must not hide the envelope's.
    numbered = reading.revised(lambda number, part: {**revision(part), "span": (number, number)})
    reasons = [reason for reason in judge.decide(numbered).reasons if reason.decision != ALLOW]
    placed = {reason.part: reason.part.changed(span=(0, len(envelope.command))) for reason in reasons}
    for reason in reasons:
        reason.part = placed[reason.part]
    return reasons


def _is_own(part: Part, envelope: Envelope) -> bool:
    if part.unreadable or any(word.text != "/dev/null" for word in (*part.outputs, *part.writes)):
        return False
    if part.program and part.path.text == part.program and part.program in envelope.own_parts:
        return True
    words = " ".join(word.shown() for word in (part.path, *part.words))
    return words in envelope.own_parts or bool(envelope.is_own_program and envelope.is_own_program(part))


def _identity(part: Part) -> tuple[object, ...]:
    outputs = tuple(word.shown() for word in part.outputs)
    feeders = tuple(feeder.shown() for feeder in part.feeders)
    return part.shown(), part.supplied, outputs, feeders, part.cwds
