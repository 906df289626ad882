"""The builtins that change or test the shell's own state. Each is read by a module that loads when it is first met."""

from __future__ import annotations

from guardsh.model.words import Word
from guardsh.reader.flow.site import SPECIAL_BUILTINS, Site
from guardsh.reader.state.shell import PLAIN_SH

# What part a builtin makes. One that is silent, lists or prints needs an Allow only if it writes a file.
SILENT = "silent"
LISTS = "lists"  # it prints what it would set, where it is given no operand
PRINTS = "prints"
PROGRAM = "program"  # it prints, and is judged as a program is
OWN = "own"  # its reader makes one, where it finds that it must

# Each builtin's part, and the module and function that read it.
_BUILTINS = {
    name: (part, *reader.split("."))
    for names, part, reader in (
        ("cd", SILENT, "directories.read_cd"),
        ("pushd", PRINTS, "directories.read_pushd"),
        ("popd", PRINTS, "directories.read_popd"),
        ("dirs", PRINTS, "directories.read_dirs"),
        ("declare typeset", LISTS, "declarations.read_declare"),
        ("local", LISTS, "declarations.read_local"),
        ("export", LISTS, "declarations.read_export"),
        ("readonly", LISTS, "declarations.read_readonly"),
        ("unset", SILENT, "declarations.read_unset"),
        ("let", SILENT, "declarations.read_let"),
        ("read", SILENT, "assigning.read_read"),
        ("mapfile readarray", SILENT, "assigning.read_mapfile"),
        ("getopts", SILENT, "assigning.read_getopts"),
        ("wait", SILENT, "assigning.read_wait"),
        ("printf", OWN, "assigning.read_printf"),
        ("set", LISTS, "settings.read_set"),
        ("shopt", LISTS, "settings.read_shopt"),
        ("shift", SILENT, "settings.read_shift"),
        ("exit", SILENT, "jumps.read_exit"),
        ("logout", SILENT, "jumps.read_logout"),
        ("return", SILENT, "jumps.read_return"),
        ("break", SILENT, "jumps.read_break"),
        ("continue", SILENT, "jumps.read_continue"),
        ("test", SILENT, "conditions.read_test"),
        ("[", SILENT, "conditions.read_bracket"),
        ("true :", SILENT, "conditions.read_true"),
        ("false", SILENT, "conditions.read_false"),
        ("alias", LISTS, "aliases.read_alias"),
        ("hash", LISTS, "aliases.read_hash"),
        ("eval", OWN, "evaluating.read_eval"),
        ("source .", OWN, "evaluating.read_source"),
        ("trap", LISTS, "evaluating.read_trap"),
        ("command builtin", OWN, "indirect.read_command"),
        ("exec", OWN, "indirect.read_exec"),
        ("jobs", OWN, "indirect.read_jobs"),
        ("enable", OWN, "indirect.read_enable"),
        ("compgen", OWN, "indirect.read_compgen"),
        ("fc", OWN, "indirect.read_fc"),
        ("unalias", SILENT, "."),  # a name is always read both as an alias and as written
        ("umask", LISTS, "."),
        ("ulimit disown times caller complete compopt", PRINTS, "."),
        ("pwd type", PROGRAM, "."),
    )
    for name in names.split()
}


def read_builtin(site: Site, words: tuple[Word, ...]) -> bool:
    """Says whether the first word names one."""
    walker, name = site.walker, words[0].text
    if name not in _BUILTINS:
        return False
    kind, module, function = _BUILTINS[name]
    if kind != OWN:
        part = site.add(site.new_part(words)) if kind == PROGRAM else site.add_inert(words)
        if kind != SILENT and site.is_captured() and (kind != LISTS or _lists(words[1:])):
            from guardsh.reader.commands.outputs import read_output

            read_output(site, part)
    if module:
        before = walker.state
        getattr(__import__(f"guardsh.reader.builtins.{module}", fromlist=[function]), function)(site, words)
        if name in SPECIAL_BUILTINS and name != ":" and not before.options.isdisjoint(("posix", PLAIN_SH)):
            walker.may_end(before)  # on an error in it
        if words[1:] and words[1].prefix.startswith(("-", "+")):
            from guardsh.reader.builtins.options import is_rejected

            if is_rejected(words):
                walker.settle(walker.join(before, walker.either()))
    return True


def _lists(arguments: tuple[Word, ...]) -> bool:
    if len(arguments) == 1 and not arguments[0].prefix:
        return True  # it may be an option, or no word at all
    only_options = all(word.prefix.startswith(("-", "+")) for word in arguments)
    return only_options or arguments[0].text in ("-p", "-f", "-F", "-t")
