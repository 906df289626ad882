"""Where a command of the agent's begins. The kernel tells only that one program starts another."""

from __future__ import annotations

from guardsh.harnesses.recognition import marked_harnesses
from guardsh.model.verdict import Verdict
from guardsh.programs.catalog import Catalog
from guardsh.system.host import Host
from guardsh.watch.attempt import Attempt
from guardsh.watch.lineage import AgentCommand


def is_new_agent(attempt: Attempt, above: AgentCommand) -> bool:
    """A harness that a shell line has started is beneath that command, but its own commands are not."""
    return not above.harness and bool(above.text) and bool(marked_harnesses(attempt.caller.environment))


def only_starts_guardsh(text: str, attempt: Attempt) -> bool:
    """Whether a shell would only set a harness's marker and become `guardsh -c`, whose exec is then the command."""
    assignment, _, rest = text.partition(" ")
    marker, _, value = assignment.partition("=")
    if not (value.isalnum() and marked_harnesses({marker: value})):
        return False
    from guardsh.harnesses.envelopes import is_launcher, literal_words

    match literal_words(rest):
        case ["exec", launcher, "-c", *_]:
            return is_launcher(launcher, Host(attempt.caller))
    return False


def starts_the_agent(text: str, attempt: Attempt, catalog: Catalog) -> bool:
    """Some launchers reach their program through a shell. Were that a command, a whole session would be one."""
    environment = attempt.caller.environment
    for starter in attempt.starter_names:
        variable, *settings = catalog.program(starter).listed("starts_agent") or [""]
        if any(environment.get(name) == value for name, _, value in (one.partition("=") for one in settings)):
            return variable in environment and f"{text} ".startswith(f"{environment[variable]} ")
    return False


def is_a_command(verdict: Verdict) -> bool:
    """Even with no shell: a build or a test runner, or a wrapper with the change of files that it carries."""
    return any(
        "runs-steps" in part.arguments.program.listed("roles") or (part.launchers and part.arguments.changes_files())
        for part in verdict.parts
        if not part.context.span  # and not what an agent's own code names
    )
