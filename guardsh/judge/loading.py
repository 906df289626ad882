"""Loads a policy. This stands above the judge, because a file is valid only if its rules' examples hold."""

from __future__ import annotations

import posix

from guardsh.model.caches import keep
from guardsh.model.caller import Caller
from guardsh.policy.model import GIVEN, Policy, PolicyFile
from guardsh.policy.sources import layer_files, project_files, read_source
from guardsh.policy.store import Bundle, digest, shipped, slots_of
from guardsh.system.files import PACKAGE
from guardsh.system.hints import Iterable, PathLike

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guardsh.policy.model import Compiled
    from guardsh.policy.sources import Location, PolicyText

_MAX_POLICIES = 16
_MAX_FILES = 256


def load(caller: Caller, cwd: str | None, *, workdir: str | None = None, write_compiled: bool = False) -> Policy:
    return Loader(caller, write_compiled).at(cwd, workdir)


def load_files(paths: Iterable[str | PathLike[str]]) -> Policy:
    """The defaults and these files alone. A file with `lock` binds those after it."""
    return Loader(Caller({})).given([posix.fspath(path) for path in paths])


def compile_shipped() -> bool:
    """Compiles what ships with guardsh, unless that is fresh. False if it cannot be written."""
    bundle = Bundle()
    bundle.load()
    return bundle.is_fresh()


def compile_ahead() -> bool:
    """Compiles what every start would otherwise work out anew. False where the installation cannot be written."""
    from guardsh.system.bundling import write_bundle

    return compile_shipped() and write_bundle()


def compiled_states(caller: Caller, cwd: str | None) -> list[tuple[str, bool]]:
    """The installation and each policy file in force, with whether its compiled form is fresh."""
    return [(PACKAGE, Bundle().is_fresh()), *((file.path, file.is_stored) for file, _ in load(caller, cwd).layered)]


class Loader:
    """Gives the policy as its files are now, and works out anew only what has changed. Threads may share one."""

    __slots__ = ("caller", "write_compiled", "shipped", "_files", "_policies")

    def __init__(self, caller: Caller, write_compiled: bool = False) -> None:
        self.caller = caller
        self.write_compiled = write_compiled
        self.shipped = shipped()
        self._files: dict[tuple[Location, bytes], tuple[PolicyText, PolicyFile]] = {}
        self._policies: dict[tuple[PolicyFile, ...], Policy] = {}

    def at(self, cwd: str | None, workdir: str | None = None) -> Policy:
        """The three layers, with the project files of both folders."""
        return self._policy(layer_files(self.caller, workdir, cwd), [])

    def given(self, paths: Iterable[str]) -> Policy:
        """These files in the place of the layers."""
        return self._policy([(path, GIVEN, path) for path in paths], [], has_projects=False)

    def of(self, texts: Iterable[PolicyText], earlier: Iterable[PolicyFile] = ()) -> Policy:
        files = list(earlier)
        for text in texts:
            files.append(self._compiled(text, files))
        return Policy(self.shipped, files)

    def _with_projects_of(self, policy: Policy, folders: Iterable[str]) -> Policy:
        further = [one for one in project_files(self.caller.uid, *folders) if one[0] not in policy.files]
        return self._policy(further, [file for file, _ in policy.layered]) if further else policy

    def _policy(self, locations: list[Location], files: list[PolicyFile], has_projects: bool = True) -> Policy:
        for location in locations:
            files.append(self._current(location, files))
        policy = self._policies.get(tuple(files))
        if policy is None:
            policy = Policy(self.shipped, files, self._with_projects_of if has_projects else None)
            keep(self._policies, tuple(files), policy, _MAX_POLICIES)
        return policy

    def _current(self, location: Location, earlier: list[PolicyFile]) -> PolicyFile:
        key = location, _context(earlier)
        kept = self._files.get(key)
        if kept and kept[0].is_current():
            return kept[1]
        text = read_source(*location)
        file = kept[1] if kept and kept[0].content == text.content else self._compiled(text, earlier)
        keep(self._files, key, (text, file), _MAX_FILES)
        return file

    def _compiled(self, text: PolicyText, earlier: list[PolicyFile]) -> PolicyFile:
        slots = []
        for slot in slots_of(text, _context(earlier), self.caller):
            if (compiled := slot.read()) is not None:
                return PolicyFile(text.path, text.layer, text.folder, compiled, is_stored=True)
            slots.append(slot)
        compiled = _compile(text, earlier)
        is_stored = self.write_compiled and any(slot.write(compiled) for slot in slots)
        return PolicyFile(text.path, text.layer, text.folder, compiled, is_stored)


def _context(earlier: list[PolicyFile]) -> bytes:
    """A file's patterns and examples are read with the program tables of the files before it."""
    return b"".join([shipped()["digest"], *(file.compiled["tables_digest"] for file in earlier)])


def _compile(source: PolicyText, earlier: list[PolicyFile]) -> Compiled:
    from guardsh.judge.examples import rule_matches
    from guardsh.policy.compiler import compile_policy

    compiled = compile_policy(source, shipped(), earlier, rule_matches)
    return compiled | {"tables_digest": digest(source.content) if compiled["tables"] else b""}
