"""Runs inside the sandbox: serves the script to one harness, and plays the person. Usage: driver JOB.json"""

import json
import re
import sys
import threading
import time
from pathlib import Path

import pexpect

from e2e.harnesses import PORT
from e2e.model import Model

SECONDS = 150
_ESCAPES_AND_SPACES = re.compile(r"\x1b\[[0-9;?<>=]*[A-Za-z]|\s")
# An interface waits for its terminal to answer these: the cursor's position, and the kind of terminal.
_QUERIES = {"\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c"}


class Script:
    def __init__(self, job):
        self.job = job
        self.results = []
        self.finished = threading.Event()

    def next_call(self, results):
        self.results = [result if isinstance(result, str) else json.dumps(result) for result in results]
        if len(results) == len(self.job["calls"]):
            self.finished.set()
            return None
        call = self.job["calls"][len(results)]
        if call.pop("after_approval", False):
            self.approve(self.results[-1])
        return {"id": f"call_{len(results)}", **call}

    def approve(self, stop_message):
        """As a person would: in a terminal of their own, with the id that the model was given."""
        found = re.search(r"guardsh approve (\w+)", stop_message)
        if found:
            with pexpect.spawn(self.job["guardsh"], ["approve", found[1]], env=self.job["environment"]) as terminal:
                terminal.logfile_read = sys.stdout.buffer
                if terminal.expect([r"\[y/N\]", pexpect.EOF]) == 0:
                    terminal.sendline("y")
                    terminal.expect(pexpect.EOF)


def watch(agent, script):
    """Copies the screen to stdout, and types each answer once its question shows."""
    answers, screen, deadline = script.job["answers"], "", time.monotonic() + SECONDS
    while not script.finished.is_set() and time.monotonic() < deadline:
        try:
            text = agent.read_nonblocking(65536, timeout=0.1)
        except pexpect.TIMEOUT:
            continue
        except pexpect.EOF:
            return
        sys.stdout.write(text)
        agent.send("".join(reply for query, reply in _QUERIES.items() if query in text))
        screen += _ESCAPES_AND_SPACES.sub("", text)
        if answers and answers[0][0].replace(" ", "") in screen:
            time.sleep(1)
            agent.send(answers.pop(0)[1])
            screen = ""


def main(path):
    job = json.loads(path.read_text())
    script = Script(job)
    threading.Thread(target=Model(PORT, job["shell_tool"], script.next_call).serve_forever, daemon=True).start()
    program, *arguments = job["words"]
    options = {"encoding": "utf-8", "codec_errors": "replace", "dimensions": (50, 160)}
    agent = pexpect.spawn(program, arguments, env=job["environment"], cwd=job["project"], **options)
    watch(agent, script)
    path.with_name("results.json").write_text(json.dumps(script.results))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
