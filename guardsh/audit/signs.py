"""What secrets are known by, as data."""

# A name is a secret's when it holds a stem, or has one of the words.
STEMS = (  # a prompt is often awaited without its first letter
    "assword", "passwd", "passphrase", "passcode", "secret", "credential", "authorization", "bearer", "apikey",
    "accesskey", "privatekey", "accountkey", "requirepass", "sshpass", "storepass", "keypass", "masterauth", "pgpass",
    "authkey", "rootpw", "bindpw",
)  # fmt: skip
WORDS = ("token", "key", "pass", "pwd", "pw", "auth", "cookie", "creds", "jwt", "psk", "otp", "salt", "mnemonic")
# These are as often something else, so the value must look like a secret too.
FAINT_WORDS = (
    "session", "sessionid", "sessid", "sig", "signature", "pat", "hmac", "pepper", "license", "login", "authenticate",
    "signin", "superuser",
)  # fmt: skip
# What is called with a user and a password.
LOGINS = ("auth", "login", "authenticate", "signin", "superuser")
# Functions and classes that take a secret, by the number of that argument. "DBI-" is the start of DBI->connect.
CALLS = {
    **dict.fromkeys(("bcrypt.hashpw", "bcrypt.checkpw", "bcrypt.hash", "bcrypt.hashSync", "bcrypt.compare"), 1),
    **dict.fromkeys(("password_hash", "password_verify", "generate_password_hash", "crypt", "crypt.crypt"), 1),
    **dict.fromkeys(("pika.PlainCredentials", "NetworkCredential", "UsernamePasswordCredentials"), 2),
    **dict.fromkeys(("PasswordAuthentication", "Credentials.basic", "db.changeUserPassword", "url.UserPassword"), 2),
    **dict.fromkeys(("jwt.sign", "jwt.verify", "jwt.encode", "jwt.decode", "crypto.createHmac"), 2),
    **dict.fromkeys(("PDO", "mysqli", "mysqli_connect", "mysql_connect", "DriverManager.getConnection", "DBI-"), 3),
    **dict.fromkeys(("Sequelize", "ftplib.FTP", "ftplib.FTP_TLS", "MySQLdb.connect", "User.objects.create_user"), 3),
}
# These put their input into the file or the variable that they name.
KEEPERS = ("tee", "read", "mapfile", "readarray")
KINDS_OF_KEY = ("api", "access", "private", "auth", "app", "client", "encryption", "signing", "master", "subscription")
# A name that ends in one of these says where a secret is, or something about it.
ABOUT = (
    "file", "path", "dir", "name", "url", "uri", "stdin", "fd", "count", "length", "len", "size", "limit", "type",
    "ttl", "helper", "env", "id", "ids", "required", "expiry", "endpoint", "user", "username", "host", "port", "mode",
    "method", "cmd", "command", "enabled", "backend", "backends", "model", "sock", "field", "hashers", "validators",
    "domain", "timeout",
)  # fmt: skip
# So does one that has one of these just before the secret's word.
QUALIFIERS = (
    "no", "with", "ask", "max", "min", "num", "has", "is", "use", "sort", "primary", "foreign", "public", "cache",
    "eos", "bos", "pad", "next", "test",
)  # fmt: skip
HASH_WORDS = ("sha", "hash", "commit", "digest", "sum", "rev", "ref", "md5", "id", "version", "tag", "branch")
# After one of these, a name and its value have only a space between them.
SETTERS = ("set", "setenv", "setx", "ENV", "#define", "config", "login", "wifi", "--arg", "set-environment")
# So has a name with one of these endings, where it begins a line of a file.
PASSWORDS = ("password", "passwd", "passphrase", "_pass", "-pass", "_secret", "rootpw", "bindpw")
# And so have these.
ANNOUNCERS = ("bearer", "requirepass", "masterauth")

TOKEN_PREFIXES = (
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xoxs-",
    "xapp-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "AIza", "ya29.", "GOCSPX-", "pypi-Ag", "dop_v1_",
    "dckr_pat_", "shpat_", "tskey-", "AGE-SECRET-KEY-", "ATATT", "eyJ",
)  # fmt: skip
# These also occur in ordinary words, so they count only at the start of one that does not read as a name.
SHORT_PREFIXES = ("sk-", "hf_", "npm_", "AKIA", "ASIA", "SG.", "hvs.", "gsk_", "xai-", "r8_", "key-", "dapi")
# What follows one of these is a secret. They are in lower case.
LEAD_INS = (
    "hooks.slack.com/services/", "hooks.slack.com/workflows/", "/api/webhooks/", "api.telegram.org/bot",
    "webhook.office.com/webhookb2/", "hooks.zapier.com/hooks/catch/",
)  # fmt: skip
# What is random but public begins with one of these: checksums, public keys, certificates, pictures.
PUBLIC_PREFIXES = ("sha1-", "sha256-", "sha384-", "sha512-", "AAAA", "MII", "iVBOR", "R0lGOD", "_Z")

# Where programs take secrets. Under a word of the command stand its uses, parted by `;`. A use is the words and flags
# that must follow, if any, then ` > `, then places:
#   -p, --body   the flag's value; -p+ only where it is attached
#   2, $, *      the second operand after those words, the last, each
#   <            what the command itself gives it on stdin
# A place that ends in : = > or / holds a pair, whose second half is the secret. With ? it must look like a secret.
USES = {
    **dict.fromkeys(("mysql", "mysqldump", "mysqlimport", "mysqlcheck", "mysqlshow", "mysqlsh"), "-p+"),
    **dict.fromkeys(("mariadb", "mariadb-dump", "mariadb-admin", "mariadb-import", "mariadb-check"), "-p+"),
    **dict.fromkeys(("7z", "7za", "7zz", "rar", "unrar"), "-p+"),
    **dict.fromkeys(("mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport"), "-p"),
    **dict.fromkeys(("sshpass", "twine", "useradd", "usermod", "cqlsh", "cypher-shell", "unlock-keychain"), "-p"),
    **dict.fromkeys(("rdesktop", "influx", "create-keychain", "evil-winrm"), "-p"),
    **dict.fromkeys(("sqlcmd", "bcp", "zip", "unzip", "ipmitool", "mosquitto_pub", "mosquitto_sub"), "-P"),
    **dict.fromkeys(("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami"), "-w"),
    **dict.fromkeys(("add-generic-password", "add-internet-password"), "-w"),
    **dict.fromkeys(("redis-cli", "valkey-cli", "keydb-cli"), "-a; AUTH > $; auth > $"),
    **dict.fromkeys(("sqlplus", "sqlldr", "expdp", "impdp", "rman"), "*/"),
    **dict.fromkeys(("http", "https", "xh"), "-a:"),
    **dict.fromkeys(("lftp", "etcdctl"), "-u: --user:"),
    **dict.fromkeys(("smbclient", "rpcclient"), "-U: --user:"),
    **dict.fromkeys(("passwd", "smbpasswd", "vncpasswd", "cryptsetup", "kinit", "saslpasswd2"), "<"),
    **dict.fromkeys(("--password-stdin", "--with-token", "--passphrase-fd", "--passphrase-file"), "<"),
    **dict.fromkeys(("chpasswd", "base64"), "<:"),
    **dict.fromkeys(("vault", "bao"), "login > $ <; unseal > 1; kv put > *=; kv patch > *=; write > *=?"),
    **dict.fromkeys(("htpasswd", "mosquitto_passwd"), "-b > $; <"),
    **dict.fromkeys(("authtoken", "add-authtoken", "mkpasswd"), "$"),
    **dict.fromkeys(("set-initial-password", "reset-admin-password", "encrypt_string"), "1 <"),
    **dict.fromkeys(("input_pw", "user_pw", "owner_pw", "wifi-sec.psk", "802-1x.password"), "1"),
    **dict.fromkeys(("ldappasswd", "slappasswd"), "-w -s -a"),
    **dict.fromkeys(("poetry", "composer"), "config > 3"),
    "bundle": "config > $:",
    "upwd": "2",
    "curl": "-u: -U: --user: --proxy-user: -b= -E: --cert:",
    "login": "-p *? <",
    **dict.fromkeys(("wandb", "cargo"), "login > $"),
    **dict.fromkeys(("snmpwalk", "snmpget", "snmpset"), "-c -A -X"),
    **dict.fromkeys(("secrets", "user-secrets"), "set > *= 2?; create > <; add > <"),
    "security": "import > -P; set-key-partition-list > -k",
    "keyring": "set > <",
    "secret-tool": "store > <",
    "su": "-c > <",
    "dscl": "-passwd > $",
    "ab": "-A: -P:",
    "swaks": "-ap",
    "iwconfig": "key > 1",
    "ConvertTo-SecureString": "1",
    "net": "user > 2?",
    "SETUSER": "*>",
    "sudo": "-S > <; --stdin > <",
    "openssl": "-k -K -hmac; passwd > $",
    "ssh-keygen": "-N -P",
    "mysqladmin": "-p+; password > 1",
    "wpa_passphrase": "2",
    "rabbitmqctl": "add_user > 2; change_password > 2; authenticate_user > 2",
    "mc": "alias set > 4; host add > 4; user add > 3",
    "put-parameter": "--value",
    "secret": "set > -b --body --value <; put > <; create > <; --from-literal=",
    "vercel": "env add > <",
    "pulumi": "set --secret > $",
}
