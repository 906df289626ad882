"""What a secret is known by, and a test for those clues that is cheap enough for every command."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# A name is a secret's when it holds a stem, or when its last word is one of the endings.
STEMS = (
    "password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "authorization", "bearer",
    "apikey", "accesskey", "privatekey", "accountkey", "requirepass", "sshpass", "storepass", "keypass", "masterauth",
)  # fmt: skip
ENDINGS = (
    "key", "pass", "pwd", "pw", "auth", "cookie", "creds", "jwt", "pat", "psk", "sig", "signature", "session",
    "sessionid", "otp",
)  # fmt: skip
# These name where a secret is, or something about it.
NOT_ENDINGS = (
    "file", "path", "dir", "name", "url", "uri", "stdin", "fd", "count", "length", "len", "size", "limit", "type",
    "tokens", "ttl", "helper", "env", "ids", "required", "expiry", "endpoint",
)  # fmt: skip
NOT_BEFORE_ENDINGS = ("no", "with", "ask", "max", "num", "has", "is", "use", "sort", "primary", "foreign", "public")

TOKEN_PREFIXES = (
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xoxs-",
    "xapp-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "AIza", "ya29.", "GOCSPX-", "pypi-Ag", "dop_v1_",
    "dckr_pat_", "shpat_", "tskey-", "AGE-SECRET-KEY-", "ATATT", "eyJ",
)  # fmt: skip
# These also occur in ordinary words, so they count only at the start of one.
SHORT_PREFIXES = ("sk-", "hf_", "npm_", "AKIA", "ASIA", "SG.", "hvs.", "gsk_", "xai-", "r8_")
PHRASES = ("private key", "identified ", "hooks.slack.com/", "/api/webhooks/")

# The short flags that take a password, by a word of the command: its program, or a subcommand.
PASSWORD_FLAGS = {
    "login": "p", "sshpass": "p", "twine": "p", "useradd": "p", "usermod": "p", "redis-cli": "a", "valkey-cli": "a",
    "mongo": "p", "mongosh": "p", "mongodump": "p", "mongorestore": "p", "cqlsh": "p", "sqlcmd": "P", "zip": "P",
    "unzip": "P", "openssl": "kK", "ssh-keygen": "NP", "ipmitool": "P", "mosquitto_pub": "P", "mosquitto_sub": "P",
    "ldapsearch": "w", "ldapadd": "w", "ldapmodify": "w", "ldapdelete": "w", "ldapwhoami": "w",
    "add-generic-password": "w", "unlock-keychain": "p",
}  # fmt: skip
# These take it only when it is attached: -pX.
ATTACHED_FLAG_PROGRAMS = ("mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump", "7z", "7za")
# These take USER:PASSWORD, also after --user.
USER_FLAGS = {"curl": "uU", "http": "a", "https": "a", "xh": "a", "lftp": "u", "smbclient": "U", "etcdctl": ""}
# Other words of commands that take a secret, as an operand or on stdin.
TAKERS = (
    "vault", "cryptsetup", "kinit", "base64", "openssl", "--user", "--proxy-user", "--stdin", "--password-stdin",
    "--passphrase-fd", "--with-token",
)  # fmt: skip

_NAME_CHARACTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
SHORTEST_INHERITED = 5


def is_secret_name(name: str) -> bool:
    spaced = "".join(
        [" " + char if char.isupper() and name[at - 1].islower() else char for at, char in enumerate(name)]
    )
    words = spaced.lower().replace("_", " ").replace("-", " ").replace(".", " ").rstrip("0123456789 ").split()
    if not words or words[-1] in NOT_ENDINGS or (name[0] == "-" and words[0] in ("no", "with", "ask")):
        return False
    lower = name.lower()
    if "token" in words[:-2] and not name.isupper():
        lower = lower.replace("token", "")  # as in token_to_id_map
    if any(stem in lower for stem in STEMS):
        return "tokeniz" not in lower and "nopasswd" not in lower
    if any(pair in " ".join(words) for pair in ("api key", "access key", "private key", "pass word")):
        return True
    if words[-1] in ENDINGS:
        return name.isupper() or len(words) == 1 or words[-2] not in NOT_BEFORE_ENDINGS
    return name.isupper() and words[-1].endswith(("key", "pass"))  # DBPASS


def inherited_secrets(text: str, environment: Mapping[str, str]) -> list[str]:
    """The values of secret-named variables that occur in `text`."""
    return [
        value
        for name, value in environment.items()
        if len(value) >= SHORTEST_INHERITED and value in text and name != "PWD" and is_secret_name(name)
    ]


def may_hold_secret(text: str, environment: Mapping[str, str]) -> bool:
    """False only where the thorough search would find nothing."""
    lower = text.lower()
    if any(phrase in lower for phrase in PHRASES) or any(prefix in text for prefix in TOKEN_PREFIXES):
        return True
    if "@" in text and any("@" in piece.partition(" ")[0] for piece in text.split("://")[1:]):
        return True
    breaks = bytes([byte if byte in _NAME_CHARACTERS else 32 for byte in range(128)]).ljust(256)
    names = set(text.encode("ascii", "replace").translate(breaks).decode().split())
    return (
        any(len(name) >= 20 and name.startswith(SHORT_PREFIXES) for name in names)
        or _names_a_secret(names, lower)
        or _has_password_flag(names)
        or bool(inherited_secrets(text, environment))
    )


def _names_a_secret(names: set[str], lower: str) -> bool:
    clues = [clue for clue in (*STEMS, *ENDINGS) if clue in lower]
    for name in {name for clue in clues for name in names if clue in name.lower()}:
        if name.lower() in ENDINGS:
            # Alone, `pass` and `pwd` are everyday words. They count where they are given a value.
            if any(rest.lstrip("\\\"'] \t").startswith(("=", ":")) for rest in lower.split(name.lower())[1:]):
                return True
        elif is_secret_name(name):
            return True
    return False


def _has_password_flag(names: set[str]) -> bool:
    if not names.isdisjoint(TAKERS):
        return True
    letters = "S" if "sudo" in names else ""
    for name in names:
        letters += PASSWORD_FLAGS.get(name, "") + USER_FLAGS.get(name, "") + "p" * (name in ATTACHED_FLAG_PROGRAMS)
    short_flags = [name for name in names if name[0] == "-" and name[1:2] != "-"] if letters else []
    return any(letter in flag for flag in short_flags for letter in letters)
