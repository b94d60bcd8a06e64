"""A real preview in another process, and ways to talk to it."""

import base64
import functools
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from helpers import resolved

PATIENCE = 120_000  # Milliseconds. The first picture may have to wait for the compiler.


@contextmanager
def served(*words):
    """The process, with its address as `url`."""
    command = [sys.executable, "-m", "irongall", "preview", *map(str, words), "--no-open"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background job ignores Ctrl-C, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*command, "--port", "0"], preexec_fn=heed, **pipes) as process:
        process.url = process.stdout.readline().strip()
        try:
            assert process.url, process.stderr.read()
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(60)
            finally:
                process.kill()
            process.said = process.stderr.read()


@contextmanager
def chromium():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Chromium is not installed. scripts/test installs it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def unpack(packet):
    length = int.from_bytes(packet[:4], "big")
    return json.loads(packet[4 : 4 + length])


class Tab:
    def __init__(self, browser, url):
        self.page = browser.new_page(viewport={"width": 1200, "height": 800})
        self.page.set_default_timeout(PATIENCE)
        self.faults, self.requests = [], []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", lambda m: m.type == "error" and self.faults.append(m.text))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(url)
        self.page.wait_for_selector("#picture[data-time], #sheet[open]")

    def script(self, body):
        """Runs with `ask` and `latest` at hand, and `until(test)` to wait with."""
        return self.page.evaluate(f"""async () => {{
            const {{ ask, latest, on }} = await import("/static/line.js");
            const until = async (test) => {{
                for (const end = Date.now() + {PATIENCE}; !test(); ) {{
                    if (Date.now() > end) throw Error(`Never so: ${{test}}`);
                    await new Promise((wake) => setTimeout(wake, 2));
                }}
            }};
            {body}
        }}""")

    def wait(self, condition, then="null"):
        """`then` is read in the same breath, before another picture can arrive."""
        return self.script(f"await until(() => {condition}); return {then}")

    def still(self):
        """Pause, and return the time and pixels of the finished picture."""
        self.script('await ask("play", { playing: false }); await ask("look", { still_side: 64 })')
        time, address = self.wait(
            "!latest.status.playing && latest.frame.exact && latest.frame.serial === "
            "latest.recipe.serial && latest.frame.time === latest.reply.time",
            then='[latest.frame.time, document.querySelector("#picture").toDataURL()]',
        )
        return time, _pixels(address)

    def loupe(self):
        self.script('await ask("look")')
        shown = '[latest.loupe.crop, document.querySelector("#loupe canvas").toDataURL()]'
        crop, address = self.wait("latest.loupe?.exact && !latest.status.doing", then=shown)
        return crop, _pixels(address)

    def control(self, key, part=":is(input[type=text], textarea)"):
        self.page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
        return self.page.locator(f'.control[data-id="{key}"] {part}').first

    def type(self, key, text):
        self.control(key).fill(text)
        self.control(key).press("Enter")
        self.script('await ask("look")')

    def point(self, target, x, y=0.5):
        element = self.page.locator(target) if isinstance(target, str) else target
        element.scroll_into_view_if_needed()
        box = element.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, target, *places, pause=0):
        self.page.mouse.move(*self.point(target, *places[0]))
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*self.point(target, *place), steps=4)
            self.page.wait_for_timeout(pause)
        self.page.mouse.up()

    def settle(self):
        """Wait until the server has dealt with all that the page has sent."""
        self.script(
            'await ask("look"); await until(() => latest.recipe.serial >= latest.reply.serial)'
        )

    def value(self, key):
        self.settle()
        return self.control(key).input_value()

    def told(self, words):
        self.page.wait_for_selector(f"#notice:has-text('{words}')")

    def play_from(self, time):
        self.script(
            f'await ask("seek", {{ time: {time} }}); await ask("play", {{ playing: true }})'
        )
        self.wait(f"latest.frame.time >= {time} && latest.frame.time < {time} + 2")

    def make(self, product, format=None):
        self.page.click(f"#make-{product}")
        if format:
            self.page.check(f"#formats [value={format}]")
        self.page.click("#make")

    def made(self):
        """The path of what is being made, once it is whole."""
        self.page.wait_for_selector("#export:is([data-state=done], [data-state=failed])")
        return Path(self.page.inner_text("#export a") or self.page.inner_text("#export-state"))

    def drop(self, path):
        """Drop a file on the page, as from a file browser."""
        self.page.evaluate(
            """([name, content]) => {
                const dataTransfer = new DataTransfer();
                const bytes = Uint8Array.from(atob(content), (each) => each.charCodeAt(0));
                dataTransfer.items.add(new File([bytes], name));
                document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
            }""",
            [path.name, base64.b64encode(path.read_bytes()).decode()],
        )

    def take(self, label):
        """Click a picture on the sheet that is open."""
        self.page.click(f'#cells .cell:has(b:text-is("{label}"))')
        self.page.wait_for_selector("#sheet", state="hidden")
        self.settle()

    def saved(self):
        """The resolved recipe that Save writes."""
        self.save()
        return resolved("mine.toml")

    def save(self):
        self.page.click("#save")
        self.script('await ask("look"); await until(() => !latest.recipe.changed)')


def _pixels(address):
    content = base64.b64decode(address.partition(",")[2])
    return np.array(Image.open(io.BytesIO(content)).convert("RGB"))
