"""The preview at 640 px, in headless Chromium on the same cores."""

import statistics
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import skimage
from PIL import Image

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
    const styles = "nocturne pen cyanotype letterpress ink riso wash no-medium".split(" ");
    for (let i = 0; i < 16; i++) {
        const began = performance.now();
        const key = ["style", "layers", "LAYER", "width"];
        if (i % 2) await ask("set", { key, value: 1 + i / 50 });
        else await ask("style", { name: styles[i / 2] });
        await until(() => latest.frame.serial === latest.reply.serial);
        delays.push(performance.now() - began);
        await new Promise((wake) => setTimeout(wake, 400));
    }
    return delays;
"""
# The recipe and its options, its layer, and the least frames a second and share of real time.
PLAYED = (
    (("lodestone",), "filings", 20, 0.97),
    (("whorls",), "tendrils", 20, 0.97),
    (("whorls", "--style", "pen"), None, 20, None),
)


def playing(tab: Tab, name: str, least_rate: float, least_pace: float | None) -> Iterator[bool]:
    tab.wait("latest.frame.time > latest.recipe.film[0] + 0.5")
    first, *_, last = frames = tab.script(PLAYING)
    seconds = last[0] - first[0]
    rate, pace = (len(frames) - 1) / seconds, (last[1] - first[1]) / seconds
    yield verdict(f"{name}: frames a second", f"{rate:.1f}", f"{least_rate}", rate >= least_rate)
    if least_pace:
        yield verdict("  its pace against real time", f"{pace:.2f}x", "1x", pace >= least_pace)
    else:
        note("  its pace against real time", f"{pace:.2f}x")


def restyling(tab: Tab, layer: str) -> bool:
    tab.script('await ask("play", { playing: false })')
    tab.script(RESTYLING.replace("LAYER", layer))  # Loads each medium's kernels.
    delays = tab.script(RESTYLING.replace("LAYER", layer).replace("i / 50", "i / 40"))
    note("  median of 16 changes of style or medium", f"{statistics.median(delays):.0f} ms")
    return verdict("  the slowest", f"{max(delays):.0f} ms", "150 ms", max(delays) <= 150)


def dropping(tab: Tab) -> bool:
    """From picking a photograph to its first picture, in a preview that has only just started."""
    astronaut = Image.open(Path(skimage.data_dir) / "astronaut.png").resize((4000, 3000))
    noise = np.random.default_rng(1).normal(0, 3, (3000, 4000, 3))
    Path("camera").mkdir()
    Image.fromarray((astronaut + noise).clip(0, 255).astype(np.uint8)).save(
        "camera/a.jpg", quality=92
    )
    with tab.page.expect_file_chooser() as chooser:
        tab.page.click("#sheet-file")
    began = perf_counter()
    chooser.value.set_files("camera/a.jpg")
    tab.wait('latest.recipe.name === "portrait" && latest.frame?.serial === latest.recipe.serial')
    seconds = perf_counter() - began
    return verdict("A first picture from 12 megapixels", f"{seconds:.1f} s", "3 s", seconds <= 3)


def run() -> Iterator[bool]:
    with TemporaryDirectory() as folder, chdir(folder), chromium() as browser:
        for words, layer, *least in PLAYED:
            with served(*words) as preview:
                tab = Tab(browser, preview.url)
                yield from playing(tab, " ".join(words), *least)
                yield from [restyling(tab, layer)] if layer else ()
                tab.page.close()
        with served("--quiet") as preview:
            tab = Tab(browser, preview.url)
            yield dropping(tab)
            tab.page.close()
        with served("lodestone") as preview:
            tab = Tab(browser, preview.url)
            first, *_, last = tab.script(f"window.delay = 250; {PLAYING}")
            behind = (last[0] - first[0]) - (last[1] - first[1])
            what = "Lag after 6 s, in a tab that takes 4 frames a second"
            yield verdict(what, f"{behind:.2f} s", "under 1 s", behind < 1)
