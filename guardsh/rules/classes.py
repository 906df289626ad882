"""Whether a word may be of a class, for Ask and Refuse, and whether it certainly is, for Allow."""

from __future__ import annotations

from guardsh.model.globs import may_equal
from guardsh.model.parts import Part
from guardsh.model.paths import ANYWHERE, ROOT, WORKDIR, Name, Path, absolute, is_folders, is_url
from guardsh.model.words import ANY, BELOW, GLOB_KINDS, SPAN, STAR, Gap, Word, joined, known
from guardsh.programs.effects import touched
from guardsh.rules.levels import LIKELY, MAYBE, NO, YES
from guardsh.rules.places import SYSTEM_FOLDERS, Places, may_be, without_every_entry
from guardsh.system.folders import TEMPORARY_FOLDERS, user_state
from guardsh.system.hints import Callable

_ANYONE = Gap(STAR, "*")
_BELOW = Gap(BELOW, "**")
_DISKS = (
    *("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "md", "dm-", "loop", "disk", "rdisk", "mapper", "nbd", "rbd", "sr"),
    *("zd", "dasd", "pmem", "mtd", "bcache", "drbd", "root", "block", "zvol", "vg", "mem", "kmem", "port", "ada"),
    "da",
)
_NOT_DISKS = (
    *("null", "zero", "full", "random", "urandom", "std", "fd", "tty", "pts", "ptmx", "pty", "console", "shm", "tcp"),
    *("udp", "log", "kmsg", "mqueue", "serial", "cu.", "video", "snd", "dsp", "audio", "input", "net", "kvm", "fuse"),
    *("dri", "nvidia", "gpio", "i2c", "spidev", "bus", "usb", "hidraw", "lp", "fb", "clipboard", "hugepages"),
    "infiniband",
)


def class_level(name: str, word: Word, part: Part, places: Places) -> int:
    if name not in _LEVELS:
        from guardsh.rules.remotes import branch_level, host_level

        is_host = name.startswith("host:")
        return host_level(name[5:], word, places.budget) if is_host else branch_level(word, part, places)
    if is_url(word) or (name == "inside-workdir" and hosts_named(word, part, places)):
        return NO
    level = max(_LEVELS[name](path, part, places) for path in places.paths(word, part))
    return min(level, LIKELY) if word.unknown and name != "unresolvable" else level


def class_covers(name: str, word: Word, part: Part, places: Places) -> bool:
    if name not in _LEVELS:
        from guardsh.rules import remotes

        if name == "default-branch":
            return word.text is not None and remotes.branch_level(word, part, places, own_only=True) == YES
        is_local = word.prefix.lower().startswith("file:")
        return not (word.splits or is_local) and remotes.host_covered(name[5:], word, places.budget)
    if is_url(word) or word.text in ("", "-") or word.splits or hosts_named(word, part, places):
        return False
    return all(_certainly(name, path, part, places) for path in places.paths(word, part))


def hosts_named(word: Word, part: Part, places: Places) -> list[str]:
    """The hosts that the program takes this word for, as in `ssh host` and `scp host:path`."""
    if not any("contacts" in entry.table for entry in part.arguments.program.lineage):
        return []
    from guardsh.programs.contacts import contacts

    return [contact.host for contact in contacts(part, places.host) if contact.host and contact.word == word]


def _certainly(name: str, path: Path, part: Part, places: Places) -> bool:
    if name == "inside-workdir":
        inside = None if part.elsewhere else path.below(places.workdir)
        return bool(inside) or (inside == () and not _removes_its_operands(part))
    if name == "outside-workdir":
        return _inside(path, part, places) == NO
    if name == "temp":
        return places.in_temp(path)
    # A glob before the last name may make paths of another class too.
    folder = without_every_entry(path)
    settled = folder.names[:2] if name == "system" else folder.names
    is_settled = name == "unresolvable" or all(isinstance(one, str) for one in settled)
    return is_settled and _LEVELS[name](path, part, places) == YES


def _removes_its_operands(part: Part) -> bool:
    """To such a program the workdir itself is not inside: `rm [inside-workdir] **` is not meant for `rm -rf .`."""
    return any(touch.does == "remove" for touch in touched(part.arguments))


def open_word(path: Path) -> Word | None:
    """The path as absolute text, as far as its place leaves that open; None if it stays in an unnamed workdir."""
    if path.anchor == ROOT:
        return path.word()
    if path.anchor == WORKDIR and not path.ups:
        return None
    names = path.names
    if not names or (len(names) == 1 and isinstance(names[0], Word) and names[0].pieces[1:] == () and names[0].unknown):
        return Word((Gap(ANY, "…"),))
    return joined((Gap(SPAN, "…"), *Path(ROOT, names).word().pieces))


def _meets(path: Path, places: Places, *shapes: Word) -> int:
    """How surely the path is one of these."""
    word = open_word(path)
    if word is None or not any(may_equal(word, shape, places.budget, fold=True) for shape in shapes):
        return NO
    return (
        YES if path.anchor == ROOT and all(gap.kind in GLOB_KINDS or not gap.unknown for gap in word.gaps) else LIKELY
    )


def _root(path: Path, part: Part, places: Places) -> int:
    folder = without_every_entry(path)
    if folder.anchor == ROOT:
        return NO if any(not is_folders(name) for name in folder.names) else YES
    return _meets(folder, places, known("/"))


def _home(path: Path, part: Part, places: Places) -> int:
    folder = without_every_entry(path)
    own = (places.home.word(), known("/root"), known("/var/root"))
    anyones = (Word(("/home/", _ANYONE)), Word(("/Users/", _ANYONE)))
    named = folder.anchor == ROOT or folder.names[-2:-1] in (("home",), ("Users",))
    entries = _meets(path, places, *anyones) if path.anchor == ROOT and len(path.names) == 2 and folder.names else NO
    at_any_depth = _meets(path, places, *own) if any(map(is_folders, path.names)) else NO
    return max(_meets(folder, places, *own, *(anyones if named else ())), entries, at_any_depth)


def _inside(path: Path, part: Part, places: Places) -> int:
    workdir = places.workdir
    if path.below(workdir) is not None:
        return LIKELY if part.elsewhere else YES
    if path.anchor != ROOT or workdir.anchor != ROOT:
        return LIKELY if path.names or path.anchor != WORKDIR else NO
    return _meets(path, places, joined((*Path(ROOT, workdir.names).word().pieces, "/" * bool(workdir.names), _BELOW)))


def _outside(path: Path, part: Part, places: Places) -> int:
    if path.below(places.workdir) is not None and not part.elsewhere:
        return NO
    return LIKELY if path.anchor == ANYWHERE else YES


def _unresolvable(path: Path, part: Part, places: Places) -> int:
    return YES if path.anchor == ANYWHERE or path.ups else NO


def device_level(path: Path, part: Part, places: Places) -> int:
    names = path.names
    if path.text and not part.elsewhere and places.host.kind(path.text) == "block":
        return YES
    if path.anchor == ROOT and (len(names) < 2 or not _may_be_folded(names[0], "dev", places)):
        return LIKELY if names and is_folders(names[0]) else NO
    if path.anchor == ROOT and isinstance(names[1], str):
        return NO if names[1].lower().startswith(_NOT_DISKS) else YES
    last = names[-1] if names else ""
    if (last if isinstance(last, str) else last.suffix).endswith(
        ("ull", "zero", "random", "tty", "stdin", "out", "err")
    ):
        return NO
    return _meets(path, places, *(Word(("/dev/" + start, Gap(SPAN, "*"))) for start in _DISKS))


def _may_be_folded(name: Name, text: str, places: Places) -> bool:
    return (
        name.lower() == text.lower()
        if isinstance(name, str)
        else may_equal(name, known(text), places.budget, fold=True)
    )


def _system(path: Path, part: Part, places: Places) -> int:
    if path.anchor != ROOT:
        return LIKELY if open_word(path) else NO
    own = places.project if not part.elsewhere else None
    if places.in_temp(path) or places.in_a_home(path) is not None or (own and path.below(own) is not None):
        return NO
    if path.names[:1] == ("dev",) and len(path.names) > 1 and device_level(path, part, places) == NO:
        return NO
    return YES if path.names and any(_may_be_folded(path.names[0], top, places) for top in SYSTEM_FOLDERS) else NO


def _temp(path: Path, part: Part, places: Places) -> int:
    if places.in_temp(path):
        return YES
    if places.in_a_home(path) is not None:
        return NO
    return _meets(path, places, *(Word((folder + "/", _BELOW)) for folder in TEMPORARY_FOLDERS))


_SECRETS = (
    *("~/.ssh/**", "~/.aws/**", "~/.gnupg/**", "~/.azure/**", "~/.config/gcloud/**", "~/.kube/config", "~/.kube"),
    *("~/.docker/config.json", "~/.config/gh/hosts.yml", "~/.config/gh", "~/.cargo/credentials*"),
    *("~/.gem/credentials", "~/.npmrc", "~/.vault-token", "~/.terraform.d/credentials*", "~/.password-store/**"),
    "~/Library/Keychains/**",
    *("~/.cache/huggingface/token", "~/.local/share/keyrings/**", "~/.config/rclone/rclone.conf", "~/.my.cnf"),
    *("~/.s3cfg", "~/.boto", "~/.m2/settings.xml", "**/.env", "**/.env.*", "**/*.env", "**/.netrc", "**/.pypirc"),
    *("**/.pgpass", "**/.git-credentials", "**/.htpasswd", "**/id_rsa", "**/id_dsa", "**/id_ecdsa", "**/id_ed25519"),
    *("**/id_ecdsa_sk", "**/id_ed25519_sk", "**/*.key", "**/*.pem", "**/*.p12", "**/*.pfx", "**/*.jks"),
    *("**/*.keystore", "**/*.kdbx", "**/*.ppk", "**/*.tfstate", "**/credentials.json", "**/secrets.json"),
    *("**/secrets.yaml", "**/secrets.yml", "**/service-account.json", "/etc/shadow", "/etc/shadow-", "/etc/gshadow"),
    *("/etc/master.passwd", "/etc/ssh/*_key", "/etc/ssl/private/**", "/proc/*/environ", "/run/secrets/**"),
    "/var/run/secrets/**",
)
_SECRET_ENDINGS = tuple(pattern[3:].lstrip("*") for pattern in _SECRETS if pattern.startswith("**/"))
_PUBLIC_ENDINGS = (
    *(".pub", ".example", ".sample", ".template", ".dist", ".defaults", "example.env", "sample.env", "known_hosts"),
    *("authorized_keys", "/.ssh/config", "/.aws/config", "cert.pem", "chain.pem", "ca.pem", "bundle.pem", "public.pem"),
)


def is_saved_copy(path: Path, places: Places) -> bool:
    """Whether it is in the store of `guardsh undo`, which may hold a copy of any file."""
    in_store = path.below(absolute(f"{user_state(places.host.environment)}/undo")) is not None
    return in_store or path.names[-3:-1] == ("guardsh", "undo")


def may_name_secret(name: str) -> bool:
    """A quick test, for each of many names on the disk, of whether it is worth asking for its `secret_level`."""
    return name.lower().endswith(_SECRET_ENDINGS) or name.startswith(".env.")


def secret_level(path: Path, part: Part, places: Places) -> int:
    from guardsh.rules.path_sets import listed

    if path.word().suffix.endswith(_PUBLIC_ENDINGS):
        return NO
    secrets = [*_SECRETS, *(file for facts in places.harnesses for file in facts.get("credentials", ()))]
    if listed(path, secrets, places, by_name=True) or is_saved_copy(path, places):
        return YES
    if path.anchor == ANYWHERE:
        return LIKELY
    last = path.names[-1] if path.names else ""
    if isinstance(last, str):
        return MAYBE if any(isinstance(name, Word) for name in path.names) and listed(path, secrets, places) else NO
    names = [pattern[3:].replace("*", "x") for pattern in _SECRETS if pattern.startswith("**/")]
    return (
        MAYBE
        if not last.suffix or listed(path, secrets, places) or any(may_be(last, name, places.budget) for name in names)
        else NO
    )


_LEVELS: dict[str, Callable[[Path, Part, Places], int]] = {
    "root": _root,
    "home": _home,
    "inside-workdir": _inside,
    "outside-workdir": _outside,
    "unresolvable": _unresolvable,
    "device": device_level,
    "system": _system,
    "temp": _temp,
    "secret": secret_level,
}
