"""Parts and a policy in, a verdict with its reasons out."""

from __future__ import annotations

from guardsh.defaults.finding import Finding
from guardsh.defaults.registry import findings
from guardsh.host import Host, NoDisk
from guardsh.reader.call import Call
from guardsh.reader.read import read
from guardsh.rules.lookup import mentions_of, names_of
from guardsh.rules.places import Places
from guardsh.values import Budget, PastBound, known
from guardsh.verdict import ALLOW, ASK, REFUSE, STRICTNESS, Reason, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.policy.model import Policy, Rule
    from guardsh.reader.parts import Part, Reading

FLOOR = "cmd.unreadable"
GUARD = "cmd.guard"
JUDGING_STEPS = 350_000
SCRIPT_JUDGING_STEPS = 100_000  # for the parts of all scripts on disk together

EXAMPLE_FOLDER = "/home/dev/proj"
_EXAMPLE_ENVIRONMENT = {"HOME": "/home/dev", "USER": "dev", "PATH": "/usr/local/bin:/usr/bin:/bin"}


def judge(call: Call, policy: Policy, host: Host) -> Verdict:
    deciding = Judge(call, policy, host)
    return deciding.decide(deciding.read())


def judge_example(command: str, policy: Policy) -> Verdict:
    """Judges in one fixed place with no disk, so that the verdict is the same on every machine."""
    return judge(Call(command, EXAMPLE_FOLDER), policy, NoDisk(_EXAMPLE_ENVIRONMENT))


def rule_matches(rule: Rule, command: str, policy: Policy) -> bool:
    """Whether the rule applies to some part of the command, judged as `judge_example` does."""
    deciding = Judge(Call(command, EXAMPLE_FOLDER), policy, NoDisk(_EXAMPLE_ENVIRONMENT))
    return any(deciding.applies(rule, part) for part in deciding.read().parts)


def guards_path(path: str, cwd: str | None, policy: Policy, host: Host) -> bool:
    """Whether cmd.guard would refuse a write to `path`."""
    from guardsh.defaults.guard import protects

    deciding = Judge(Call(":", cwd), policy, host)
    part = deciding.read().parts[0]
    return any(protects(one, deciding.places, policy) for one in deciding.places.paths(known(path), part))


class Judge:
    def __init__(self, call: Call, policy: Policy, host: Host) -> None:
        self.call = call
        self.policy = policy
        self.host = host
        self.places = Places(host, call.workdir, [], Budget(JUDGING_STEPS))
        self._rules: dict[Part, tuple[list[Rule], str | None]] = {}
        self._covering: dict[Part, list[Rule]] = {}
        self._named_by: dict[Part, Rule] = {}  # feeders that the Allow of another part names

    def read(self) -> Reading:
        reading = read(self.call, self.host, self.policy.catalog)
        self.places.links = reading.links
        return reading

    def decide(self, reading: Reading) -> Verdict:
        budgets = (Budget(JUDGING_STEPS), Budget(SCRIPT_JUDGING_STEPS))
        decided: dict[Part, list[Reason]] = {}
        # Last first: the Allow of a part may name those that feed it.
        for part in reversed(reading.parts):
            self.places.budget = budgets[part.lenient]
            try:
                decided[part] = self._reasons(part)
            except PastBound:
                decided[part] = (
                    [] if part.lenient else self._floor(part, "it is past a limit: judging it takes too many steps")
                )
        self.places.budget = Budget(JUDGING_STEPS)
        earlier = self.policy.before_tightening
        if earlier and any(reason.decision == ASK for found in decided.values() for reason in found):
            for reason in Judge(self.call, earlier, self.host).decide(reading).reasons:
                decided[reason.part] += [reason] * (reason.decision == REFUSE and reason.rule == "unmatched")
        reasons: dict[object, Reason] = {}
        for part in reading.parts:
            # In a script on disk, only what holds however the words turn out is definite.
            doubtful = part.lenient and any(not _stops(decided.get(other, ())) for other in part.outcomes or ())
            found = [] if doubtful else decided[part]
            part.decision = max((reason.decision for reason in found), key=STRICTNESS.__getitem__, default=ALLOW)
            for reason in found:
                reasons.setdefault((reason.rule, reason.decision, reason.detail, part.span), reason)
        return Verdict(reading.parsed, list(reasons.values()), reading.parts)

    def _reasons(self, part: Part) -> list[Reason]:
        rules, _ = self._rules_for(part)
        stops, if_split = self._matching_stops(part, rules) if rules else ([], False)
        liftable: list[Reason] = []
        for finding in self._findings(part):
            reasons, can_be_lifted = self._decide_finding(finding, part)
            (liftable if can_be_lifted else stops).extend(reasons)
        if why := self._why_unreadable(part, if_split):
            stops += self._floor(part, why)
        allows = self.allows_of(part) if rules or part.carrier or part in self._named_by else []
        if stops:
            return stops + liftable
        # A pack's Allows only take the place of `unmatched`.
        lifting = [
            rule for rule in allows or (self.allows_of(part.script) if part.script else ()) if rule.layer != "pack"
        ]
        if liftable and not lifting:
            return liftable
        if allows:
            return [_reason_of(allows[0], part)]
        unmatched = self.policy.unmatched
        if unmatched == ALLOW or not part.needs_allow:
            return []
        justification = f'No Allow covers this, and the policy says unmatched = "{unmatched}".'
        return [
            Reason(
                "unmatched",
                unmatched,
                justification,
                part,
                self._nearest_miss(part),
                origin=self.policy.unmatched_origin,
            )
        ]

    def _rules_for(self, part: Part) -> tuple[list[Rule], str | None]:
        if part not in self._rules:
            names = [name for name in names_of(part) if self.policy.has_rules(name)]
            mentions = mentions_of(part, self.places, follow_links=bool(names))
            rules = [rule for name in names for rule in self.policy.rules_for(name, mentions)]
            if part.program is None and part.path.many and not part.path.unknown:
                rules = [rule for rule in self.policy.all_rules() if rule.pattern and rule.decision != ALLOW]
            self._rules[part] = rules, mentions
        return self._rules[part]

    def _findings(self, part: Part) -> list[Finding]:
        mentions = self._rules_for(part)[1]
        finds = [find for name in names_of(part) for find in self.policy.finds_for(name, mentions)]
        return list(findings(part, self.places, self.policy, finds, mentions))

    def _matching_stops(self, part: Part, rules: list[Rule]) -> tuple[list[Reason], bool]:
        """The Asks and Refuses that match, and whether one would if an unknown word split."""
        from guardsh.rules.levels import IF_SPLIT, MAYBE, YES

        reasons: list[Reason] = []
        if_split = False
        for rule in sorted(
            (rule for rule in rules if rule.decision != ALLOW), key=lambda rule: rule.decision != REFUSE
        ):
            try:
                level = self._level(rule, part)
            except PastBound:
                if part.lenient:
                    raise
                return [*reasons, _reason_of(rule, part, "comparing it takes too many steps, so it may match")], False
            if_split |= level == IF_SPLIT
            if level >= (YES if part.lenient else MAYBE):
                reasons.append(
                    _reason_of(rule, part, "" if level == YES else "it has a word that is not known, and may match")
                )
        return reasons, if_split

    def _level(self, rule: Rule, part: Part) -> int:
        from guardsh.rules.containment import match_level
        from guardsh.rules.levels import NO

        self.places.budget.spend(20)
        level = match_level(self.policy.pattern(rule.pattern), part, self.places)
        if level and rule.excepts:
            from guardsh.rules.cover import why_not_covered

            if any(why_not_covered(self.policy.pattern(text), part, self.places) is None for text in rule.excepts):
                return NO
        return level

    def why_not_covered(self, rule: Rule, part: Part, named: list[Part] | None = None) -> str | None:
        """Why an Allow does not cover the part, or None if it does."""
        from guardsh.rules.containment import match_level
        from guardsh.rules.cover import why_not_covered

        self.places.budget.spend(20)
        why = why_not_covered(self.policy.pattern(rule.pattern), part, self.places, named)
        excepted = (text for text in rule.excepts if match_level(self.policy.pattern(text), part, self.places))
        return why or next((f"the rule excepts `{text}`" for text in excepted), None)

    def allows_of(self, part: Part) -> list[Rule]:
        """The Allows that cover the part: its own, one that names it as a feeder, or one that writes it in a runner."""
        if part not in self._covering:
            self._covering[part] = []
            for rule in self._rules_for(part)[0]:
                named: list[Part] = []
                if rule.decision == ALLOW and self.why_not_covered(rule, part, named) is None:
                    self._covering[part].append(rule)
                    self._named_by.update(dict.fromkeys(named, rule))
            if part.carrier and not part.outputs and part.supplied == part.carrier.supplied:
                self._covering[part] += [
                    rule for rule in self.allows_of(part.carrier) if part.path.shown() in rule.pattern.split()[1:]
                ]
        return self._covering[part] + ([self._named_by[part]] if part in self._named_by else [])

    def _nearest_miss(self, part: Part) -> str:
        """Says so where only its surroundings keep an Allow from covering the part."""
        for rule in self._rules_for(part)[0]:
            why = self.why_not_covered(rule, part) if rule.decision == ALLOW else None
            if why and ("is set before" in why or "output goes" in why or "feeds it" in why):
                return f"the Allow `{rule.pattern}` does not cover it: {why}"
        return ""

    def applies(self, rule: Rule, part: Part) -> bool:
        from guardsh.rules.levels import MAYBE

        try:
            if rule.over == FLOOR:
                return bool(self._why_unreadable(part, False))
            if rule.over:
                return any(one.default == rule.over and self._is_over(rule, one) for one in self._findings(part))
            return (
                self.why_not_covered(rule, part) is None if rule.decision == ALLOW else self._level(rule, part) >= MAYBE
            )
        except PastBound:
            return rule.decision != ALLOW

    def _why_unreadable(self, part: Part, if_split: bool) -> str:
        if part.lenient:
            return ""
        if part.unreadable:
            return part.unreadable
        if if_split:
            return "a word that is not known may split into more words, which a rule may name; put it in double quotes"
        if self.policy.unknown_words == "always":
            words = (part.path, *part.words, *part.writes, *part.reads)
            return next((f"{word.shown()} is not known" for word in words if word.unknown), "")
        return ""

    def _floor(self, part: Part, why: str) -> list[Reason]:
        subjects = [(word, part) for word in (part.path, *part.words) if word.unknown]
        self.places.budget, budget = Budget(10_000), self.places.budget
        reasons = self._decide_finding(Finding(FLOOR, why, subjects[:10]), part)[0]
        self.places.budget = budget
        return reasons

    def _decide_finding(self, finding: Finding, part: Part) -> tuple[list[Reason], bool]:
        """The reasons that a default's finding gives, and whether an Allow lifts them."""
        default = self.policy.default(finding.default)
        rules = [rule for rule in self.policy.rules_over(default.id) if self._is_over(rule, finding)]
        decision = (
            REFUSE
            if default.id == GUARD
            else max((rule.decision for rule in rules), key=STRICTNESS.__getitem__, default=ASK)
        )
        if decision == ALLOW:
            return [], True
        deciding = next((rule for rule in rules if rule.decision == decision), None)
        reason = Reason(default.id, decision, default.justification, part, finding.detail, default.safer)
        if deciding:
            reason.rule, reason.origin = deciding.id or default.id, deciding.origin
            reason.justification = deciding.justification or default.justification
        return [reason], not (deciding or default.pack or default.id == GUARD)

    def _is_over(self, rule: Rule, finding: Finding) -> bool:
        if not rule.class_:
            return True
        from guardsh.rules.classes import class_covers, class_level
        from guardsh.rules.pattern import parse_class

        name, subjects = parse_class(rule.class_), finding.subjects
        if rule.decision == ALLOW:
            return bool(subjects) and all(class_covers(name, word, part, self.places) for word, part in subjects)
        return any(class_level(name, word, part, self.places) for word, part in subjects)


def _stops(reasons: list[Reason] | tuple[()]) -> bool:
    return any(reason.decision != ALLOW for reason in reasons)


def _reason_of(rule: Rule, part: Part, detail: str = "") -> Reason:
    return Reason(rule.id or rule.pattern, rule.decision, rule.justification, part, detail, origin=rule.origin)
