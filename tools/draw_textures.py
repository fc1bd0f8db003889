"""Draws the pictures in worlds/textures: four workshop walls and four printed cartons."""

import random
from pathlib import Path

from PIL import Image, ImageDraw

FOLDER = Path(__file__).parents[1] / "worlds" / "textures"
GOODS = ["#b23a2e", "#2f5f9e", "#d9a521", "#3d7a47", "#33363b", "#c9772b", "#e8e4da", "#8a6a45"]
rng = random.Random(0)


def goods(draw: ImageDraw.ImageDraw, left: int, right: int, base: int, tallest: int) -> None:
    while left < right - 24:
        width = rng.randint(8, 24)
        draw.rectangle((left, base - rng.randint(8, tallest), left + width, base), rng.choice(GOODS), "#222")
        left += width + rng.randint(2, 10)


def workbench(draw: ImageDraw.ImageDraw) -> None:
    draw.rectangle((30, 8, 270, 58), "#a98a5c")
    goods(draw, 36, 270, 50, 36)
    draw.rectangle((20, 66, 280, 74), "#5e4126")
    for leg in (24, 146, 268):
        draw.rectangle((leg, 74, leg + 8, 150), "#3b3f45")
    goods(draw, 40, 140, 149, 45)
    draw.rectangle((305, 60, 380, 146), "#b3261e")
    for drawer in range(68, 140, 14):
        draw.line((312, drawer, 373, drawer), "#ddd", 2)


def shelves(draw: ImageDraw.ImageDraw) -> None:
    for board in (36, 74, 112, 148):
        goods(draw, 64, 350, board, 30)
        draw.rectangle((56, board, 350, board + 3), "#d8711c")
    for post in (54, 200, 348):
        draw.rectangle((post, 0, post + 5, 150), "#24508f")


def door(draw: ImageDraw.ImageDraw) -> None:
    draw.rectangle((50, 0, 140, 150), "#2f6b4f", "#1c1c1c", 3)
    draw.rectangle((124, 46, 136, 50), "#ddd")
    draw.rectangle((160, 60, 174, 104), "#c4161c")
    draw.rectangle((220, 6, 370, 66), "#a9d3ee", "white", 4)
    for fin in range(230, 360, 9):
        draw.rectangle((fin, 86, fin + 5, 134), "#f2f2f2", "#999")


def lockers(draw: ImageDraw.ImageDraw) -> None:
    for left in range(20, 200, 36):
        draw.rectangle((left, 0, left + 34, 146), "#5d7f9c", "#26333d", 2)
        draw.rectangle((left + 26, 60, left + 29, 74), "#111")
    draw.rectangle((230, 10, 340, 62), "white", "#777", 2)
    draw.rectangle((250, 80, 306, 149), "#e0b310", "#444")
    goods(draw, 316, 398, 149, 50)


def main() -> None:
    for furnish in (workbench, shelves, door, lockers):
        picture = Image.new("RGB", (400, 150), "#d6d2c6")
        draw = ImageDraw.Draw(picture)
        draw.rectangle((0, 141, 400, 150), "#55524c")
        furnish(draw)
        picture.save(FOLDER / f"{furnish.__name__}.png", optimize=True)
    for number, colour in enumerate(GOODS[:4], 1):
        picture = Image.new("RGB", (200, 60), colour)
        draw = ImageDraw.Draw(picture)
        draw.rectangle((0, 0, 199, 59), outline="#8a6a45", width=4)
        draw.ellipse((14, 12, 50, 48), "white")
        draw.text((20, 12), str(number), "black", font_size=32)
        for line in range(14, 48, 10):
            draw.line((66, line, rng.randint(110, 150), line), "white", 4)
        for bar in range(160, 188, 4):
            draw.line((bar, 26, bar, 48), rng.choice(["black", "white"]), 3)
        picture.save(FOLDER / f"carton_{number}.png", optimize=True)


if __name__ == "__main__":
    main()
