"""A fleet of two nodes on a real server."""

import asyncio
import json
import random
import shutil
import subprocess
import time
from contextlib import contextmanager

import pexpect
import psutil
import pytest

from guardsh.audit import log
from guardsh.system.folders import user_state
from guardsh.system.process import this_caller
from tests.conftest import Account
from tests.fleet.servers import NATS_SERVER, SHIPPED, Servers
from tests.policy.conftest import rule, write
from tests.shell.conftest import POLICY

nats = pytest.importorskip("nats")
pytestmark = pytest.mark.skipif(not (NATS_SERVER and shutil.which("ssh-keygen")), reason="needs nats-server")

from guardsh.fleet import answers, shipping, signatures  # noqa: E402
from guardsh.fleet.nodes import Node  # noqa: E402
from guardsh.fleet.policies import membership  # noqa: E402
from guardsh.fleet.server import ASKS, LOG, Server  # noqa: E402
from guardsh.model.errors import FleetError  # noqa: E402

IMPATIENT = "approver_timeout = 1.5\n"
PROMPT = r"Enter = skip\] "


class Fleet:
    def __init__(self, servers, launcher, root, more=""):
        self.servers, self.url = servers, servers.urls[0]
        self.one, self.two, self.desk = (Account(launcher, root / name) for name in ("one", "two", "desk"))
        for name, node in (("one", self.one), ("two", self.two)):
            node.environment["XDG_CONFIG_DIRS"] = str(node.home / "etc")
            servers.join(name, node.home / "etc", more)

    def login(self, role):
        return {"NATS_USER": role, "NATS_PASSWORD": self.servers.settings(role)["password"]}

    def run(self, role, *words):
        return self.desk.run(*words, "--server", self.url, env=self.login(role))

    def publish(self, text, signer="admin"):
        write(self.desk.project / "fleet.toml", text)
        return self.run("admin", "policy", "publish", "fleet.toml", "--key", self.servers.key(signer))

    def on_server(self, role, work):
        async def run():
            async with Server(self.servers.settings(role), patience=0) as server:
                return await work(server)

        return asyncio.run(run())

    def store(self, subject, content):
        self.on_server("admin", lambda server: server.store(subject, content))

    def last(self, stream, subject):
        return self.on_server("admin", lambda server: server.last(stream, subject)).data

    def asks(self):
        async def listed(server):
            return [ask async for ask in answers.open_asks(server, None, False) if ask]

        return self.on_server("approver", listed)

    def ask_of(self, node, command="mkdir asked"):
        """Runs a command until its wait ends, and gives its ask."""
        for _ in range(5):  # on a busy machine, the wait may end before the ask is stored
            assert node.run("-c", command).returncode == 126
            if found := [ask for ask in self.asks() if ask.shown.cwd == str(node.project)]:
                return found[-1]
        raise AssertionError("no ask arrives")

    def grant(self, ask, signer="approver"):
        self.on_server("approver", lambda server: answers.answer(server, ask, self.servers.key(signer), True, "a", ""))
        return self.last(LOG, ask.subject)

    def records(self, *options):
        done = self.run("reviewer", "log", "--json", *options)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def nodes(self):
        return {node["node"]: node for node in json.loads(self.run("reviewer", "nodes", "--json").stdout)}

    def attend(self):
        key = self.servers.key("approver")
        return self.desk.spawn("approve", "--server", self.url, "--key", key, env=self.login("approver"))


@pytest.fixture
def fleet(launcher, tmp_path):
    with Servers(tmp_path, ["one", "two"]) as servers:
        fleet = Fleet(servers, launcher, tmp_path.resolve())
        done = fleet.publish(POLICY)
        assert done.returncode == 0, done.stderr
        done = fleet.one.run("sync")
        assert done.returncode == 0, done.stderr
        yield fleet


@contextmanager
def started(node, *words):
    options = {"env": node.environment, "cwd": node.project, "start_new_session": True, "text": True}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([node.launcher, *words], **options, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def decision(node, command):
    return json.loads(node.run("check", "--json", command).stdout)["decision"]


def test_from_a_policy_to_an_approval_and_its_records(fleet):
    desk = fleet.attend()
    desk.expect("Waiting for asks")
    with started(fleet.one, "-c", "mkdir asked") as shell:
        desk.expect(PROMPT)
        assert all(text in desk.before for text in ("mkdir asked", str(fleet.one.project), "node:      one"))
        desk.sendline("y")
        assert shell.wait(30) == 0
    with started(fleet.one, "-c", "mkdir asked") as shell:
        desk.expect(PROMPT)
        desk.sendline("n Once is Enough")
        assert shell.wait(30) == 126
        assert "approver@example.com said no: Once is Enough" in shell.stderr.read()
    desk.sendintr()
    desk.expect(pexpect.EOF)
    assert fleet.one.run("sync").stdout == "Shipped 2 records.\n"
    records = fleet.records("--host", "one")
    assert [record["outcome"] for record in records] == ["granted", "declined", "approved", "no"]
    assert records[2]["by"] == "approver@example.com"
    assert fleet.nodes()["one"]["policy"] == records[2]["policy"]
    assert "2 of 2 commands" in fleet.run("reviewer", "replay", "--policy", "/dev/null").stdout


def test_a_follower_takes_each_policy_also_after_the_servers_absence(fleet):
    with started(fleet.two, "sync", "--follow"):
        until(lambda: decision(fleet.two, "touch refused") == "refuse")
        fleet.servers.kill()
        assert fleet.two.run("-c", "true").returncode == 0
        assert "guardsh approve" in fleet.two.run("-c", "mkdir asked").stderr
        fleet.servers.start()
        assert fleet.publish(rule("refuse", "touch other")).returncode == 0
        until(lambda: decision(fleet.two, "touch other") == "refuse")
        until(lambda: len(fleet.records()) == 2)


def test_policies_that_are_turned_down(fleet):
    older = fleet.last("GUARDSH_POLICY", "guardsh.policy")
    fleet.publish(POLICY + rule("refuse", "touch other"))
    fleet.one.run("sync")
    path = fleet.one.home / "etc/guardsh/policy.d/published.toml"
    in_force, serial = path.read_bytes(), fleet.nodes()["one"]["serial"]
    loose = {"serial": serial + 1, "policy": "unmatched = 'allow'\n"}

    def by(signer, namespace=signatures.POLICIES, **changes):
        return signatures.signed(loose | changes, fleet.servers.key(signer), namespace)

    for message, cause in [
        (b"unmatched = 'allow'", "not signed"),
        (json.dumps({"statement": json.dumps(loose), "signature": ""}).encode(), "not signed"),
        (by("admin").replace(b"allow", b"ask"), "does not hold"),
        (by("admin", signatures.ANSWERS), "does not hold"),
        (by("approver"), "is not in"),
        (by("stranger"), "is not in"),
        (older, "is older"),
        (by("admin", policy="from_a_later_release = true\n"), "unknown key"),
    ]:
        fleet.store("guardsh.policy", message)
        done = fleet.one.run("sync")
        assert (done.returncode, cause in done.stderr, path.read_bytes()) == (1, True, in_force), done.stderr
    assert "unknown key" in fleet.nodes()["one"]["problem"]


@pytest.mark.parametrize("text", ["", "unmached = 1\n", '[fleet]\nserver = "nats://127.0.0.1:1"\nsigners = "/s"\n'])
def test_a_bad_policy_is_not_published(fleet, text):
    before = fleet.last("GUARDSH_POLICY", "guardsh.policy")
    assert fleet.publish(text).returncode == 1
    assert fleet.last("GUARDSH_POLICY", "guardsh.policy") == before


def test_a_broken_copy_is_mended(fleet):
    write(fleet.one.home / "etc/guardsh/policy.d/published.toml", "broken")
    assert fleet.one.run("sync").returncode == 0
    assert decision(fleet.one, "touch refused") == "refuse"


def test_a_grant_works_once_for_its_own_ask(fleet):
    fleet.two.run("sync")
    for node in (fleet.one, fleet.two):
        node.write_policy(IMPATIENT)
    spent = fleet.grant(fleet.ask_of(fleet.one))
    fleet.one.write_policy("")
    assert fleet.one.run("-c", "mkdir asked").returncode == 0  # a retry, after the wait has ended
    fleet.one.write_policy(IMPATIENT)
    (fleet.one.project / "asked").rmdir()
    ask = fleet.ask_of(fleet.one)
    good = {"approve": True, "ask": ask.shown.as_json(), "nonce": ask.nonce, "note": "", "expires": time.time() + 600}

    def by(signer, namespace=signatures.ANSWERS, **changes):
        return signatures.signed(good | changes, fleet.servers.key(signer), namespace)

    for message, cause in [
        (json.dumps({"statement": json.dumps(good)}).encode(), "not signed"),
        (by("stranger"), "is not in"),
        (by("admin"), "is not in"),
        (by("approver", approve=False).replace(b"false", b"true"), "does not hold"),
        (by("approver", signatures.POLICIES), "does not hold"),
        (spent, "another ask"),
        (by("approver", expires=time.time() - 1), "expired"),
        (fleet.grant(fleet.ask_of(fleet.two)), "another ask"),
        *[(by("approver", ask=good["ask"] | {key: "x"}), "another ask") for key in ("node", "command", "cwd")],
    ]:
        fleet.store(ask.subject, message)
        assert cause in fleet.ask_of(fleet.one).turned_down
    assert not (fleet.one.project / "asked").exists()
    fleet.store(ask.subject, by("approver"))
    fleet.one.write_policy("approver_timeout = 5")
    with started(fleet.one, "-c", "mkdir asked") as first, started(fleet.one, "-c", "mkdir asked") as second:
        assert sorted([first.wait(30), second.wait(30)]) == [0, 126]


def test_a_killed_shell_leaves_nobody_to_spend_the_grant(fleet):
    with started(fleet.one, "-c", "mkdir asked") as shell:
        until(fleet.asks)
        (asker,) = psutil.Process(shell.pid).children()
    until(lambda: not asker.is_running() or asker.status() == psutil.STATUS_ZOMBIE)
    fleet.grant(*fleet.asks())
    assert fleet.one.run("-c", "mkdir asked").returncode == 0


def test_a_nodes_text_stays_text_and_what_is_signed_is_what_was_shown(fleet):
    reason = dict.fromkeys(("rule", "justification", "part", "detail"), "\x1b[1A\u202e")
    fields = dict.fromkeys(("id", "cwd", "harness", "session", "host", "user"), "\x1b]0;x\x07\r")
    ask = fields | {"node": "one", "command": "true\x1b[2K\rls", "arguments": ["\x9b"], "reasons": [reason]}

    async def send(server):
        await server.store("guardsh.ask.one.a", b"[]")
        await server.store("guardsh.ask.one.b", json.dumps({"ask": ask | {"node": "two"}}).encode())
        await server.store("guardsh.ask.one.c", json.dumps({"ask": ask | {"x": 1}, "turned_down": "\x1b"}).encode())
        await server.store("guardsh.node.one", json.dumps({"problem": "\x1b[2J", "serial": []}).encode())

    fleet.on_server("one", send)
    desk = fleet.attend()
    desk.expect(PROMPT)
    assert desk.before.replace("\r\n", "").isprintable()
    swapped = json.dumps({"ask": ask | {"command": "other"}}).encode()
    fleet.on_server("one", lambda server: server.store("guardsh.ask.one.c", swapped))
    desk.sendline("y")
    desk.expect("Approved")
    desk.close()
    assert signatures.unverified(fleet.last(LOG, "guardsh.answer.one.c"))["ask"] == ask
    for command in ("nodes", "log"):
        shown = fleet.run("reviewer", command).stdout
        assert ("\\x1b" in shown, shown.replace("\n", "").isprintable()) == (True, True)


def test_a_node_reaches_only_its_own_subjects(fleet):
    fleet.one.write_policy(IMPATIENT)
    ask = fleet.ask_of(fleet.one)
    fleet.grant(ask)
    fleet.one.run("sync")
    others = ["guardsh.policy", "guardsh.log.one.x", "guardsh.ask.one.x", "guardsh.node.one", "guardsh.answer.two.x"]
    attempts = [lambda server, subject=subject: server.store(subject, b"x") for subject in others]
    attempts += [lambda server, one=one: server.last(LOG, one) for one in ("guardsh.log.one.*", ask.subject, ">")]
    attempts += [lambda server, one=one: anext(server.messages(one, ">")) for one in (LOG, ASKS)]
    for attempt in attempts:
        with pytest.raises(FleetError):
            fleet.on_server("two", attempt)

    async def listen():
        settings = fleet.servers.settings("two")
        client = await nats.connect(settings.pop("server"), **settings)
        heard = await client.subscribe(">")
        await client.publish("$JS.API.DIRECT.GET.GUARDSH_POLICY", b'{"seq": 1}', reply="guardsh.log.one.x")
        await client.flush()
        fleet.one.run("-c", "true mine")
        fleet.one.run("sync")
        await client.flush()
        texts = [(await heard.next_msg()).data for _ in range(heard.pending_msgs)]
        await client.close()
        return texts

    assert b"true mine" not in b"".join(asyncio.run(listen()))
    assert fleet.on_server("admin", lambda server: server.last(LOG, "guardsh.log.one.x")) is None


def append(node, numbers):
    for number in numbers:
        fields = {"v": 1, "time": "2026-01-01T00:00:00Z", "decision": "allow", "command": str(number)}
        log.append(log.log_path(node.environment), log.as_line(fields).encode())


def shipped(fleet):
    return [int(record["command"]) for record in fleet.records()]


@pytest.mark.parametrize("lost", ["batch", "receipt"])
def test_nothing_is_lost_or_doubled_by_a_death_at_each_batch(fleet, monkeypatch, lost):
    monkeypatch.setattr(log, "ROTATE_AT_BYTES", 3000)
    monkeypatch.setattr(shipping, "BATCH_BYTES", 500)
    path, warnings = log.log_path(fleet.one.environment), []

    async def ship(server):
        kept, store = shipping.Shipper("one", path, warnings.append), server.store

        async def dying(*arguments, **options):
            if lost == "receipt":
                await store(*arguments, **options)
            raise FleetError

        for step in range(40):
            append(fleet.one, range(step * 9, step * 9 + 9))
            shipper = kept if step % 3 else shipping.Shipper("one", path, warnings.append)
            server.store = dying
            with pytest.raises(FleetError):
                await shipper.ship(server, False)
            server.store = store
            if step % 2:
                await shipper.ship(server, False)

    fleet.on_server("one", ship)
    assert (shipped(fleet), warnings) == (list(range(360)), [])


def test_nothing_is_lost_or_doubled_when_sync_or_the_server_is_killed(fleet, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_AT_BYTES", 1_000_000)
    chance = random.Random(1)
    for step in range(8):
        append(fleet.one, range(step * 4000, step * 4000 + 4000))
        with started(fleet.one, "sync", "--follow"), started(fleet.one, "sync"):
            time.sleep(chance.uniform(0.2, 0.9))
            if step % 2:
                fleet.servers.kill()
                fleet.servers.start()
    assert fleet.one.run("sync").stderr == ""
    assert shipped(fleet) == list(range(32_000))


@pytest.mark.parametrize("fault", [asyncio.CancelledError, AttributeError])
def test_a_follower_outlives_any_fault_of_the_client(fleet, monkeypatch, fault):
    faults, request = [fault] * 3, nats.NATS.request

    async def faulty(*arguments, **options):
        if faults:
            raise faults.pop()
        return await request(*arguments, **options)

    async def follow():
        node = Node(*membership(this_caller(fleet.two.environment)), lambda _: installed.set(), print)
        installed, following = asyncio.Event(), asyncio.create_task(node.follow())
        await asyncio.wait_for(installed.wait(), 30)
        assert not following.done()

    monkeypatch.setattr(nats.NATS, "request", faulty)
    asyncio.run(follow())


def test_a_late_line_in_a_rotated_file_is_shipped_and_half_a_line_waits(fleet, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_AT_BYTES", 500)
    append(fleet.one, range(10))
    fleet.one.run("sync")
    late = b'{"v": 1, "time": "2026-01-01T00:00:00Z", "decision": "allow", "command": "10"}\n'
    with open(log.log_path(fleet.one.environment) + ".1", "ab", buffering=0) as file:
        for piece in (late[:30], late[30:]):
            file.write(piece)
            fleet.one.run("sync")
    assert shipped(fleet) == list(range(11))


def test_a_gap_is_reported(fleet, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_AT_BYTES", 500)
    append(fleet.one, range(2))
    fleet.one.run("sync")
    append(fleet.one, range(2, 100))
    assert "a gap in" in fleet.one.run("sync").stderr
    assert "a gap in the log of one" in fleet.run("reviewer", "log").stderr
    assert (fleet.one.run("sync").stderr, fleet.nodes()["one"]["gaps"]) == ("", 1)


def test_the_logs_of_other_accounts_are_shipped_but_no_other_file(fleet):
    homes = fleet.one.home.parent.parent
    fleet.servers.join("one", fleet.one.home / "etc", f"logs = ['{homes}/*/home/.local/state/guardsh/audit.jsonl']")
    append(fleet.one, [1])
    append(fleet.two, [2])
    append(fleet.desk, [3])
    write(fleet.desk.home / ".local/state/guardsh/audit.jsonl", "private\n")
    assert fleet.one.run("sync").stdout == "Shipped 2 records.\n"


def test_a_glob_may_name_the_logs_themselves_and_each_is_shipped_once(fleet, monkeypatch):
    monkeypatch.setattr(log, "ROTATE_AT_BYTES", 500)
    state = fleet.one.folder(user_state)
    fleet.servers.join("one", fleet.one.home / "etc", f"logs = ['{state}/audit*', '{fleet.one.home}/link']")
    done = fleet.one.run("sync")
    assert (done.returncode, "no log is at" in done.stderr) == (0, True)
    assert "no log is at" in fleet.nodes()["one"]["problem"]
    append(fleet.one, range(15))
    (fleet.one.home / "link").symlink_to(state / "audit.jsonl")
    assert fleet.one.run("sync").stderr == ""
    append(fleet.one, range(15, 17))
    (state / "audit.jsonl.2").rename(state / "audit.jsonl.3")
    (state / "audit.jsonl.1").rename(state / "audit.jsonl.2")
    (state / "audit.jsonl").rename(state / "audit.jsonl.1")
    assert fleet.one.run("sync").stderr == ""
    assert shipped(fleet) == list(range(17))


def test_an_allowed_command_loads_nothing_of_the_fleet(fleet):
    with open(fleet.one.launcher) as file:
        interpreter = file.readline()[2:].split()[0]

    def imports(node):
        node.run("-c", "true")
        done = node.run("-IS", "-X", "importtime", node.launcher, "-c", "true", program=interpreter)
        return {text.rpartition("|")[2].strip() for text in done.stderr.splitlines()}

    assert imports(fleet.one) == imports(fleet.desk)
    assert not any("socket" in name or "fleet" in name for name in imports(fleet.one))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_with_client_certificates(launcher, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    words = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(["openssl", *words.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    tls = f"tls {{ cert_file: '{cert}', key_file: '{key}', ca_file: '{cert}', verify: true }}"
    with Servers(tmp_path, ["one", "two"], more=tls) as servers:
        fleet = Fleet(servers, launcher, tmp_path, f"ca = '{cert}'\ncert = '{cert}'\nkey = '{key}'\n")
        assert "certificate" in fleet.publish(POLICY).stderr
        fleet.desk.environment |= {"NATS_CA": str(cert), "NATS_CERT": str(cert), "NATS_KEY": str(key)}
        assert fleet.publish(POLICY).returncode == 0
        assert fleet.one.run("sync").returncode == 0


def test_an_nkey_logs_in(fleet):
    import nkeys

    seed = nkeys.encode_seed(bytes(range(32)), nkeys.PREFIX_BYTE_USER)
    path, public = fleet.servers.root / "nats" / "0.conf", nkeys.from_seed(seed).public_key.decode()
    path.write_text(path.read_text().replace("{ user: admin,", f"{{ nkey: {public} }}\n{{ user: admin,"))
    fleet.servers.kill()
    fleet.servers.start()
    login = {"NATS_NKEY": str(write(fleet.desk.home / "seed", seed + b"\n"))}
    assert "one" in fleet.desk.run("nodes", "--server", fleet.url, env=login).stdout


def test_a_node_is_added_later(fleet, launcher):
    root = fleet.servers.root
    subprocess.run([SHIPPED / "configure.sh", root / "nats", "three"], check=True)
    fleet.servers.kill()
    fleet.servers.start()
    three = Account(launcher, root / "three")
    three.environment["XDG_CONFIG_DIRS"] = str(three.home / "etc")
    fleet.servers.join("three", three.home / "etc")
    for number, node in enumerate((fleet.one, three)):
        append(node, [number])
        assert node.run("sync").stderr == ""
    assert shipped(fleet) == [0, 1]
    assert [node["policy"] for node in fleet.nodes().values()] == [fleet.nodes()["one"]["policy"]] * 2


def test_a_wrong_password_is_named_and_not_shown(fleet):
    done = fleet.desk.run("nodes", "--server", fleet.url.replace("//", "//reviewer:hunter2@"))
    assert (done.returncode, "Authorization" in done.stderr, "hunter2" in done.stderr) == (1, True, False)
    assert "NATS_USER" in done.stderr


def test_a_wrong_role_and_a_missing_file_are_named(fleet):
    assert "another role" in fleet.run("approver", "nodes").stderr
    done = fleet.desk.run("nodes", "--server", fleet.url, env=fleet.login("reviewer") | {"NATS_CA": "/missing.pem"})
    assert (done.returncode, "/missing.pem cannot be read" in done.stderr) == (1, True)


def test_doctor_says_whether_the_server_answers(fleet):
    assert "ok    fleet: the server answers the node one" in fleet.one.run("doctor").stdout
    write(fleet.servers.root / "nats/nodes/one", "wrong")
    assert "warn  fleet: asks stop and the log waits here: cannot connect" in fleet.one.run("doctor").stdout
