"""Takes the manual's picture of the preview."""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent.absolute()
sys.path.append(str(ROOT / "tests"))
from previewing import Tab, chromium, served  # noqa: E402

if __name__ == "__main__":
    path = ROOT / "docs" / "gallery" / "preview.jpg"
    with TemporaryDirectory() as empty, chdir(empty), served("lodestone") as it, chromium() as web:
        tab = Tab(web, it.url)
        tab.page.set_viewport_size({"width": 1440, "height": 860})
        tab.script('await ask("play", { playing: false })')
        for theme, time in (("cyanotype", 4), ("nocturne", 14), ("ink", 9)):
            tab.script(f"""
                await ask("style", {{ name: "{theme}" }});
                await ask("seed", {{ pick: "next" }});
                await ask("seek", {{ time: {time} }});
                await ask("favor");""")
        tab.type("sim.memory_rate", "1.8")
        tab.page.hover('[data-id="sim.memory_rate"] label')
        tab.wait("latest.frame.exact && latest.frame.size[0] > 640 && !latest.status.doing")
        tab.page.wait_for_timeout(1500)
        tab.page.screenshot(path=path, quality=85)
    print(path)
