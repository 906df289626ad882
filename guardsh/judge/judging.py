"""Parts and a policy in, a verdict with its reasons out."""

from __future__ import annotations

from guardsh.defaults.registry import find_all
from guardsh.model.call import STEPS_PER_EXACT_WORD, Call
from guardsh.model.decision import ALLOW, ASK, DECISIONS, REFUSE
from guardsh.model.parts import Part, Reading
from guardsh.model.paths import Path, absolute
from guardsh.model.verdict import FLOOR, INVALID_POLICY, Reason, Verdict
from guardsh.model.words import Budget, PastBound
from guardsh.policy.model import EVERY_PART, Policy, PolicyError, Rule
from guardsh.programs.shell_line import SHELLS
from guardsh.reader.read import read
from guardsh.rules.lookup import mentions_of, names_of
from guardsh.rules.places import Places
from guardsh.system.hints import Iterator
from guardsh.system.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.defaults.finding import Finding
    from guardsh.judge.rulebook import Rulebook

JUDGING_STEPS = 350_000
SCRIPT_JUDGING_STEPS = 100_000  # for the parts of all scripts on disk together
_SCRIPT_PART_STEPS = 2_000  # what each still gets once those are spent

_MAY_SPLIT = "a word that is not known may split into more words, which a rule may name; put it in double quotes"
_BROKEN_PROJECT = "It runs in a project whose policy file is invalid or cannot be read. A person has to mend that."
_PAST_BOUND = "it is past a limit: judging it takes too many steps"


def judge(call: Call, policy: Policy, host: Host) -> Verdict:
    deciding = Judge(call, policy, host)
    return deciding.decide(deciding.read())


class Judge:
    __slots__ = ("call", "policy", "host", "places", "_rulebook", "_looked_up")

    def __init__(self, call: Call, policy: Policy, host: Host) -> None:
        self.call = call
        self.policy = policy
        self.host = host
        self.places = Places(host, call.workdir, Budget(JUDGING_STEPS), policy.shipped["harnesses"].values())
        self._rulebook: Rulebook | None = None
        self._looked_up: dict[Part, tuple[list[str], str | None, list[Rule]]] = {}

    @property
    def rulebook(self) -> Rulebook:
        if self._rulebook is None:
            from guardsh.judge.rulebook import Rulebook

            self._rulebook = Rulebook(self.policy, self.places, lambda part: self._look_up(part)[2])
        return self._rulebook

    def read(self) -> Reading:
        reading = read(self.call, self.host, self.policy.catalog)
        if self.call.words:
            reading.parts = [part for part in reading.parts if _counts_now(part, self.call.words)]
        return self.places.note(reading)

    def decide(self, reading: Reading) -> Verdict:
        decided = self._under_all_layers(reading)
        self._add_other_projects(reading, decided)
        reasons: dict[object, Reason] = {}
        decisions = dict.fromkeys(reading.parts, ALLOW)
        for part in filter(decided.get, reading.parts):
            # In a script on disk, only what holds however the words turn out is definite.
            outcomes = [_stops(decided.get(other, [])) for other in (part.lenient and part.outcomes) or ()]
            if not all(outcomes):
                continue
            for reason in decided[part]:
                decisions[part] = max(decisions[part], reason.decision)
                reason.on_trial |= any(all(one.on_trial for one in found) for found in outcomes)
                key = reason.rule, reason.decision, reason.on_trial, reason.detail, part.span, part.path, part.words
                reasons.setdefault(key, reason)
        variables = [(name, text) for name, text, _ in reading.variable_texts()] if reading.variables else []
        return Verdict(reading.parsed, list(reasons.values()), decisions, self.call, self.host.environment, variables)

    def _under_all_layers(self, reading: Reading) -> dict[Part, list[Reason]]:
        decided = self._reasons_by_part(self.places.note(reading).parts)
        if not any(decided.values()):
            return decided
        if any(map(_stops, decided.values())) and self.policy.without_trials() is not self.policy:
            # A rule on trial must neither hide a stop nor keep an Allow from lifting one.
            enforced = Judge(self.call, self.policy.without_trials(), self.host)._under_all_layers(reading)
            return {part: enforced[part] + _on_trial(found, enforced[part]) for part, found in decided.items()}
        earlier = self.policy.before_tightening
        if earlier and any(reason.decision == ASK for found in decided.values() for reason in found):
            for reason in Judge(self.call, earlier, self.host).decide(reading).reasons:
                decided[reason.part] += [reason] * (reason.decision == REFUSE and reason.rule == "unmatched")
        return decided

    def _add_other_projects(self, reading: Reading, decided: dict[Part, list[Reason]]) -> None:
        """A part also meets the project files of the folders that it runs in."""
        if self.policy.with_projects_of is None:
            return
        start = absolute(self.call.cwd or "")
        own = (start,) if start.text == self.call.cwd else None  # the policy was loaded for it
        parts_in: dict[tuple[Path, ...], list[Part]] = {}
        for part in reading.parts:
            if part.cwds != own and not part.elsewhere:
                parts_in.setdefault(part.cwds, []).append(part)
        under = {self.policy: decided}
        for cwds, parts in parts_in.items():
            try:
                policy = self.policy.with_projects_of(self.policy, filter(None, map(_known_start, cwds)))
            except PolicyError as error:
                for part in (part for part in parts if part.needs_allow):  # a `cd` may still leave
                    decided[part].append(Reason(INVALID_POLICY, REFUSE, _BROKEN_PROJECT, part, str(error)))
                continue
            if policy not in under:
                under[policy] = Judge(self.call, policy, self.host)._under_all_layers(reading)
            decided.update({part: under[policy][part] for part in parts})

    def _reasons_by_part(self, parts: list[Part]) -> dict[Part, list[Reason]]:
        self.places.budget = Budget(JUDGING_STEPS + STEPS_PER_EXACT_WORD * len(self.call.words))
        # Last first, since the Allow of a part may name those that feed it.
        decided = {part: self._reasons(part) for part in reversed(parts) if not part.lenient}
        if len(decided) < len(parts):
            self.places.budget = Budget(SCRIPT_JUDGING_STEPS)
            for part in (part for part in parts if part.lenient):
                self.places.budget.left = max(self.places.budget.left, _SCRIPT_PART_STEPS)
                decided[part] = self._reasons(part)
        self.places.budget = Budget(JUDGING_STEPS)
        return decided

    def _reasons(self, part: Part) -> list[Reason]:
        stops, if_split = self.rulebook.stops(part) if self._look_up(part)[2] else ([], False)
        liftable: list[Reason] = []
        try:
            for finding in self.findings(part, if_split):
                self._rule_on(finding, part, stops, liftable)
            allows = self.rulebook.allows(part) if self._rulebook or (part.carrier and part.needs_allow) else []
            if stops or (liftable and not self.rulebook.lifts_defaults(part)):
                return stops + liftable
            if allows:
                from guardsh.judge.rulebook import reason_of

                return [reason_of(allows[0], part)]
            return (
                [self._unmatched(part)]
                if self.policy.unmatched != ALLOW and part.needs_allow and not self.call.words
                else []
            )
        except PastBound:
            if not part.lenient:
                self._rule_on(_floor(part, _PAST_BOUND), part, stops, liftable)
            return stops + liftable

    def _rule_on(self, finding: Finding, part: Part, stops: list[Reason], liftable: list[Reason]) -> None:
        from guardsh.defaults.ruling import rule_on

        reason, can_be_lifted = rule_on(finding, part, self.places, self.policy)
        if reason:
            if finding.default == FLOOR and not part.unreadable:
                reason.unknown = tuple(word.shown() for word, _ in finding.subjects)
            (liftable if can_be_lifted and finding.default != FLOOR else stops).append(reason)

    def _look_up(self, part: Part) -> tuple[list[str], str | None, list[Rule]]:
        """The names that the part's program goes by, the text that it mentions, and the rules that these select."""
        if part not in self._looked_up:
            policy = self.policy
            names = names_of(part)
            ruled = policy.ruled(names)
            mentions = mentions_of(part, self.places, follow_links=bool(ruled))
            rules = [rule for name in ruled for rule in policy.rules_for(name, mentions)]
            if part.program is None and not part.path.unknown:  # a glob may name any program
                rules = [rule for rule in policy.all_rules() if not rule.over and rule.decision != ALLOW]
            else:
                rules += policy.rules_for(EVERY_PART, None)
            self._looked_up[part] = names, mentions, rules
        return self._looked_up[part]

    def findings(self, part: Part, if_split: bool = False) -> Iterator[Finding]:
        """What the floor, the defaults and the packs find."""
        if self.call.is_inner_step:
            return
        why = part.unreadable or _MAY_SPLIT * if_split
        if not why and self.policy.unknown_words == "always":
            words = (part.path, *part.words, *part.writes, *part.reads)
            why = next((f"{word.shown()} is not known" for word in words if word.unknown), "")
        names, mentions, _ = self._look_up(part)
        finds = [find for name in names for find in self.policy.finds_for(name, mentions)]
        yield from find_all(part, self.places, self.policy, finds, mentions)
        if why and not part.lenient and not self.call.words:
            yield _floor(part, why)

    def _unmatched(self, part: Part) -> Reason:
        unmatched = DECISIONS[self.policy.unmatched]
        justification = f'No Allow covers this, and the policy says unmatched = "{unmatched}".'
        detail = self.rulebook.nearest_miss(part)
        return Reason("unmatched", unmatched, justification, part, detail, origin=self.policy.unmatched_origin)


def _counts_now(part: Part, words: tuple[str, ...]) -> bool:
    """Of what a watched program would run, only what is certain and cannot be judged as well when it starts."""
    if part.path.text == words[0] and not part.launchers:
        return True
    if part.program is None or any(word.unknown for word in (*part.words, *part.writes, *part.reads, *part.removes)):
        return False
    has_streams = bool(part.writes or part.reads or part.feeders)
    # What `python -m`, `bundle exec` or `tmux new` is given may never be an exec of its own beneath the watch.
    is_in_code = any(one.program in SHELLS for one in part.launchers) if part.launchers else bool(part.context.span)
    is_seen_later = (is_in_code or part.lenient) and bool(part.program) and not part.elsewhere
    is_seen_later &= "signals" not in part.entry.listed("roles")
    return has_streams or bool(part.removes) or not is_seen_later or any(word.text is None for word in part.words)


def _known_start(folder: Path) -> str | None:
    """The deepest folder above or at this one whose name is known."""
    path = folder.lead or folder
    while path.text is None and path.names:
        path = Path(path.anchor, path.names[:-1])
    return path.text


def _floor(part: Part, why: str) -> Finding:
    from guardsh.defaults.finding import Finding

    return Finding(FLOOR, why, [(word, part) for word in (part.path, *part.words[:20]) if word.unknown])


def _stops(reasons: list[Reason]) -> list[Reason]:
    return [reason for reason in reasons if reason.decision != ALLOW]


def _on_trial(reasons: list[Reason], enforced: list[Reason]) -> list[Reason]:
    held = {(reason.rule, reason.decision, reason.origin) for reason in enforced}
    further = [reason for reason in _stops(reasons) if (reason.rule, reason.decision, reason.origin) not in held]
    for reason in further:
        reason.on_trial = True
    return further
