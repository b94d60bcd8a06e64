"""Writes pictures/ammonite.png, the photograph-like subject of the bundled portraits.

It is a logarithmic spiral of ribbed whorls, as a height field under one soft lamp. The picture is
released, so this only records how it was made.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, shift

PATH = Path(__file__).parent.parent / "pictures" / "ammonite.png"
WIDTH, HEIGHT, OVERSAMPLED = 800, 1000, 2
GROWTH, RIBS = 2.05, 38  # For each turn.
LAMP = np.array([-0.55, -0.62, 0.56])


def mottling(shape: tuple[int, ...], size: float, seed: int) -> np.ndarray:
    smooth = gaussian_filter(np.random.default_rng(seed).normal(size=shape), size * OVERSAMPLED)
    return smooth / smooth.std()


def shell(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Its height above the table, in the units of x and y."""
    radius, angle = np.hypot(x, y) + 1e-9, np.arctan2(x, y) % (2 * np.pi) / (2 * np.pi)
    height = np.zeros_like(x)
    for lap in range(-8, 1):
        turns = lap - angle + 0.09
        middle = 0.42 * GROWTH**turns
        across = (radius - middle) / (0.40 * middle)
        phase = RIBS * (turns + 0.016 * np.sin(2.2 * across) + 0.012 * across)
        fork = np.clip(1.4 * across, 0, 1) ** 2  # Each rib parts in two toward the keel.
        ribs = (1 - fork) * np.cos(2 * np.pi * phase) - 0.55 * fork * np.cos(4 * np.pi * phase)
        lip = np.sqrt(np.clip((0.075 - turns + 0.008 * np.sin(2.2 * across)) / 0.03, 0, 1))
        tube = np.sqrt(np.clip(((1 + 0.035 * ribs) * lip) ** 2 - across**2, 0, None))
        height = np.maximum(height, 0.36 * middle * tube)
    return height


def main() -> None:
    scale = WIDTH * OVERSAMPLED
    y, x = np.mgrid[: HEIGHT * OVERSAMPLED, :scale] / scale
    height = 0.86 * shell((x - 0.42) / 0.86, (y - 0.535) / 0.86)
    is_shell = gaussian_filter((height > 0) * 1.0, 1)
    rough = 1e-4 * mottling(x.shape, 1.5, 1) + 5e-4 * mottling(x.shape, 9, 2)
    down, across = np.gradient(gaussian_filter(height + rough * is_shell, 1.5) * scale)
    normal = (
        np.dstack([-across, -down, np.ones_like(x)])
        / np.hypot(1, np.hypot(across, down))[..., None]
    )
    lit = np.ones_like(x)
    for step in np.linspace(0.004, 0.3, 60):
        above = shift(height, -step * scale * LAMP[1::-1], order=0) - height - step * LAMP[2]
        lit = np.minimum(lit, np.clip(0.5 - above / (0.3 * step), 0, 1))
    facing = np.clip(normal @ LAMP, 0, 1) * gaussian_filter(lit, 5)
    open_sky = np.clip(1 - 14 * (gaussian_filter(height, 45) - height), 0.1, 1)
    stone = np.array([0.66, 0.43, 0.24]) * (1 + 0.07 * mottling(x.shape, 14, 3))[..., None]
    albedo = stone * is_shell[..., None] + np.array([1.12, 1.1, 1.05]) * (1 - is_shell[..., None])
    pool = 1 - 0.75 * np.hypot(x - 0.3, 0.8 * (y - 0.35)) ** 2
    shine = 0.5 * facing**24 * is_shell
    light = albedo * ((1.15 * facing + 0.1 * open_sky) * pool)[..., None] + shine[..., None]
    picture = Image.fromarray(np.rint(255 * light.clip(0, 1) ** (1 / 2.2)).astype(np.uint8))
    picture.reduce(OVERSAMPLED).save(PATH, optimize=True)
    print(PATH)


if __name__ == "__main__":
    main()
