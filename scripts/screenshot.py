"""Takes the manual's picture of the preview."""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import skimage

ROOT = Path(__file__).parent.parent.absolute()
sys.path.append(str(ROOT / "tests"))
from previewing import Tab, chromium, served  # noqa: E402

if __name__ == "__main__":
    path = ROOT / "docs" / "gallery" / "preview.jpg"
    with TemporaryDirectory() as empty, chdir(empty), served("portrait") as it, chromium() as web:
        tab = Tab(web, it.url)
        tab.page.set_viewport_size({"width": 1440, "height": 860})
        tab.drop(Path(skimage.data_dir) / "chelsea.png")
        tab.drop(ROOT / "sounds" / "pavane.flac")
        tab.wait("latest.recipe.sound")
        tab.script("""
            await ask("play", { playing: false });
            await ask("set", { key: ["video", "size"], value: "1620x1080" });
            await ask("vary", { key: ["sim", "swim"], form: "sound" });
            await ask("set", { key: ["camera", "zoom"], value: { keys: [[0.5, 1], [9, 1.3]] } });
            for (const [name, time] of [["cyanotype", 1], ["nocturne", 2], ["ink", 3]]) {
                await ask("style", { name });
                await ask("seek", { time });
                await ask("favor");
            }""")
        tab.page.hover('[data-id="sim.swim"] label')
        tab.wait("latest.frame.exact && latest.frame.size[0] > 640 && !latest.status.doing")
        tab.page.wait_for_selector("#notice", state="hidden")
        tab.page.screenshot(path=path, quality=85)
    print(path)
