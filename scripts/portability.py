"""The checks that scripts/portability runs on an emulated machine. Any failure ends it."""

import json
import platform
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import freezing
from helpers import decode

IRONGALL = (sys.executable, "-m", "irongall")
RECIPE = """
sim = { kind = "dipoles", count = 200, swim = 0.005 }
plate = { title = "Łódź", notes = ["Iron in a field."] }
video = { size = "320x180", duration = 24, fps = 30 }
poster = { size = "1200x800", at = 3 }
"""


def check(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"This is not so: {claim}")
    print(f"  {claim}", flush=True)


def hashes() -> None:
    pinned, found = json.loads((freezing.FROZEN / "hashes.json").read_text()), freezing.hashes()
    wrong = [name for name in pinned if found[name] != pinned[name]]
    for name in wrong:
        print(f"  The hash of {name} differs.")
    check(not wrong, f"All {len(pinned)} pinned hashes hold.")


def irongall(command: str) -> str:
    """What a command prints, if it succeeds."""
    done = subprocess.run([*IRONGALL, *command.split()], capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"This failed: irongall {command}\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def kill_after_a_part(command: str) -> None:
    with subprocess.Popen([*IRONGALL, *command.split(), "--quiet"]) as job:
        while job.poll() is None and not list(Path().glob(".irongall-*/part-1.sha256")):
            time.sleep(0.05)
        job.kill()


def outputs() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("a.toml").write_text(RECIPE, encoding="utf-8")
        for name in ("Łódź.png", "a.pdf"):
            check(name in irongall(f"poster a.toml -o {name}"), f"It makes the poster {name!a}.")
            check("byte for byte" in irongall(f"verify {name}"), "That verifies, byte for byte.")
        irongall("render a.toml -o whole.mp4")
        frames = decode("whole.mp4")[1]
        check(frames.shape == (720, 180, 320, 3) and frames[-1].std() > 5, "It makes a film.")
        kill_after_a_part("render a.toml -o resumed.mp4")
        said = irongall("render a.toml -o resumed.mp4")
        check("Carrying on" in said, "A film that was killed carries on.")
        same = Path("resumed.mp4").read_bytes() == Path("whole.mp4").read_bytes()
        check(same, "It ends with the same bytes.")
        check(not list(Path().glob(".irongall-*")), "No working folder is left.")


if __name__ == "__main__":
    print(f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}")
    for each in sys.argv[1:]:
        {"hashes": hashes, "outputs": outputs}[each]()
