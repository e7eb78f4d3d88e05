"""usage: terminal.py PROGRAM [KEYS WANTED]...
Runs PROGRAM on a pseudo-terminal. It types each KEYS at a prompt, or at once if they are Ctrl-C, and
waits for WANTED. Then it types Ctrl-D, and exits as the program does."""
import os
import pty
import select
import sys
import termios
import time

child, terminal = pty.fork()
if child == 0:
    os.execve(sys.argv[1], sys.argv[1:2], dict(os.environ, TERM="xterm"))
seen = b""


def wait_until(holds, what):
    global seen
    deadline = time.time() + 60
    while not holds():
        if time.time() > deadline:
            os.kill(child, 9)
            sys.exit(f"no {what} in {seen!r}")
        if select.select([terminal], [], [], 0.01)[0]:
            seen += os.read(terminal, 65536)


def type_keys(keys):
    global seen
    if keys != b"\x03":
        wait_until(lambda: b"> " in seen and not termios.tcgetattr(terminal)[3] & termios.ICANON, "prompt")
    seen = b""
    os.write(terminal, keys)


for keys, wanted in zip(sys.argv[2::2], sys.argv[3::2]):
    type_keys(os.fsencode(keys))
    wait_until(lambda: os.fsencode(wanted) in seen, wanted)
type_keys(b"\x04")
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
