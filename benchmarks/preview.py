"""The preview at 640 px, in headless Chromium on the same cores."""

import statistics
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import note, verdict

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from previewing import Tab, chromium, served

PLAYING = """
    const frames = [];
    on("frame", async ({ time }) => {
        frames.push([performance.now() / 1000, time]);
        if (window.delay) await new Promise((wake) => setTimeout(wake, window.delay));
    });
    await until(() => frames.length && frames.at(-1)[0] > frames[0][0] + 6);
    return frames;
"""
RESTYLING = """
    const delays = [];
    for (let i = 1; i <= 15; i++) {
        const began = performance.now();
        const key = ["style", "layers", "LAYER", "width"];
        if (i % 3) await ask("set", { key, value: 1 + i / 50 });
        else await ask("style", { name: i % 2 ? "nocturne" : "cyanotype" });
        await until(() => latest.frame.serial === latest.reply.serial);
        delays.push(performance.now() - began);
        await new Promise((wake) => setTimeout(wake, 400));
    }
    return delays;
"""


def run() -> Iterator[bool]:
    with TemporaryDirectory() as folder, chdir(folder), chromium() as browser:
        for recipe, layer in (("lodestone", "filings"), ("whorls", "tendrils")):
            with served(recipe) as preview:
                tab = Tab(browser, preview.url)
                tab.wait("latest.frame.time > latest.recipe.film[0] + 0.5")
                first, *_, last = frames = tab.script(PLAYING)
                seconds = last[0] - first[0]
                rate = (len(frames) - 1) / seconds
                yield verdict(f"{recipe}: frames a second", f"{rate:.1f}", "20", rate >= 20)
                note("  its pace against real time", f"{(last[1] - first[1]) / seconds:.2f}x")
                tab.script('await ask("play", { playing: false })')
                tab.page.wait_for_timeout(1000)
                delays = tab.script(RESTYLING.replace("LAYER", layer))
                worst = max(delays)
                yield verdict(
                    "  slowest of 15 style changes", f"{worst:.0f} ms", "150 ms", worst <= 150
                )
                note("  their median", f"{statistics.median(delays):.0f} ms")
                tab.page.close()
        with served("lodestone") as preview:
            tab = Tab(browser, preview.url)
            first, *_, last = tab.script(f"window.delay = 250; {PLAYING}")
            behind = (last[0] - first[0]) - (last[1] - first[1])
            what = "Lag after 6 s, in a tab that takes 4 frames a second"
            yield verdict(what, f"{behind:.2f} s", "under 1 s", behind < 1)
