"""Reads the packs' charts and fits the door counts to them. It runs in the guest, with a method as its argument."""

import csv
import datetime
import io
import itertools
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from rapidfuzz import fuzz
from scipy import ndimage

from spiderdesk.suite.case._warehouse import psql, rows

QUARTER, WEEKS, PITCH, MARGIN = 13, 26, 32, 110
KINDS = {"stack": "stacked", "logarithmic": "logarithmic scale", "index": "Index of", "running": "Running total"}


@dataclass
class Reading:
    """One store's series in one chart, as it is plotted."""

    store: str
    printed_on: datetime.date
    values: Any
    errors: Any
    total: int | None
    is_running: bool


def edge(dark: Any, near: int, along: Any) -> Any:
    """The slope and the offset of the frame's line that runs along the rows of `dark`."""
    band = dark[near - 16 : near + 17, along]
    peaks = ndimage.uniform_filter1d(band, 2, axis=0).argmax(0) + near - 16
    fit = np.polyfit(along, peaks, 1)
    for within in (6, 3, 1.5):
        kept = abs(np.polyval(fit, along) - peaks) < within
        fit = np.polyfit(along[kept], peaks[kept], 1)
    rows = np.polyval(fit, along) + np.arange(-2.5, 2.6, 0.5)[:, None]
    weights = (ndimage.map_coordinates(dark, [rows, along + 0 * rows], order=1) - 70).clip(1e-6)
    return np.polyfit(along[kept], ((rows * weights).sum(0) / weights.sum(0))[kept] + 0.5, 1)


def upright(path: Path) -> tuple[Any, int, int]:
    """The page with the plot's top left corner at (MARGIN, MARGIN), and the plot's width and height."""
    page = Image.open(path)
    dark = 255.0 - np.asarray(page).max(2)
    parts, _ = ndimage.label(ndimage.binary_dilation(dark > 115, iterations=2))
    rows, columns = max(ndimage.find_objects(parts), key=lambda box: parts[box].size)
    across, down = np.arange(columns.start + 25, columns.stop - 25), np.arange(rows.start + 25, rows.stop - 30)
    top, left = edge(dark, rows.start + 9, across), edge(dark.T, columns.start + 7, down)
    bottom, right = edge(dark, rows.stop - 14, across), edge(dark.T, columns.stop - 7, down)

    def corner(level: Any, plumb: Any) -> Any:
        # A line is fitted against pixels' numbers, whose middles lie half a pixel further on.
        return np.linalg.solve([[-level[0], 1], [1, -plumb[0]]], [level[1] - level[0] / 2, plumb[1] - plumb[0] / 2])

    origin = corner(top, left)
    wide, tall = corner(top, right) - origin, corner(bottom, left) - origin
    width, height = round(np.hypot(*wide)), round(np.hypot(*tall))
    x, y = wide / width, tall / height
    start = origin - MARGIN * (x + y)
    size, turn = (width + 2 * MARGIN, height + 2 * MARGIN), (x[0], y[0], start[0], x[1], y[1], start[1])
    turned = page.transform(size, Image.Transform.AFFINE, turn, Image.Resampling.BICUBIC, fillcolor="white")
    return np.asarray(turned), width, height


def labels(page: Any, width: int, height: int) -> Iterator[tuple[str, float, Any]]:
    """Each text's place, its height as a share of the plot's, and its picture."""
    grey, bottom = page.max(2), MARGIN + height

    def cut(y: float, left: int, right: int) -> Any:
        return grey[round(y) - 12 : round(y) + 12, left:right]

    yield "title", 0, cut(MARGIN - 30, MARGIN - 5, MARGIN + 330)
    for n in range(2):
        yield "legend", 0, cut(bottom + 62 + 28 * n, MARGIN + 24, MARGIN + 370)
    for side, left in (("left", MARGIN - 78), ("right", MARGIN + width + 6)):
        inked = (grey[MARGIN - 12 : bottom + 12, left : left + 72] < 150).sum(1) > 1
        for (line,) in ndimage.find_objects(ndimage.label(ndimage.binary_closing(inked))[0]):
            if line.stop - line.start > 7:
                y = MARGIN - 12 + line.start + 6
                yield side, (bottom - y) / height, cut(y, left, left + 72)


def recognised(pictures: list[list[Any]]) -> list[list[str]]:
    """Each page's cuttings are set one under another, and Tesseract is started once."""
    texts = [[""] * len(each) for each in pictures]
    with tempfile.TemporaryDirectory() as folder:
        for n, cuttings in enumerate(pictures):
            sheet = np.full((PITCH * len(cuttings) + 8, 370), 255, np.uint8)
            for row, each in enumerate(cuttings):
                whitened = (each / np.median(each) * 270).clip(0, 255)
                sheet[PITCH * row + 4 : PITCH * row + 28, 10 : 10 + each.shape[1]] = whitened
            Image.fromarray(sheet).resize((740, 2 * len(sheet)), Image.Resampling.BICUBIC).save(f"{folder}/{n}.pgm")
        Path(folder, "list").write_text("".join(f"{folder}/{n}.pgm\n" for n in range(len(pictures))))
        command = ["tesseract", f"{folder}/list", "-", "--psm", "6", "-c", "tessedit_do_invert=0", "tsv"]
        table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for word in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
        if word["level"] == "5":
            page = texts[int(word["page_num"]) - 1]
            page[min(len(page) - 1, (int(word["top"]) + int(word["height"]) // 2) // (2 * PITCH))] += f" {word['text']}"
    return texts


def ends(ticks: list[tuple[float, str]], is_logarithmic: bool) -> Any:
    """The values at the foot and the head of an axis, or their logarithms, from the labels that agree."""
    read = [(share, int(digits)) for share, text in ticks if (digits := re.sub(r"\D", "", text))]
    if len({value for _, value in read if value}) < 2:
        return None
    shares, values = np.array(read).T
    values = np.log(values.clip(1)) if is_logarithmic else values
    agreeing = []
    for a, b in itertools.combinations(range(len(read)), 2):
        slope = (values[a] - values[b]) / (shares[a] - shares[b])
        agreeing.append(abs(values[a] + slope * (shares - shares[a]) - values) < 0.015 * slope)
    kept = max(agreeing, key=sum)
    if kept.sum() < 2:
        return None
    rough = np.polyval(np.polyfit(shares[kept], values[kept], 1), [0, 1])
    if is_logarithmic:
        round_values = np.log(np.outer((100, 1000, 10000), (1, 2, 5)).ravel())
        return round_values[abs(rough[:, None] - round_values).argmin(1)]
    step = np.gcd.reduce(values[kept].astype(int))
    nearest = np.round(rough / step) * step
    return np.where(abs(nearest - rough) < 0.02 * np.ptp(rough), nearest, rough)


def heights(page: Any, width: int, height: int, count: int, is_stack: bool) -> Iterator[tuple[Any, Any]]:
    """For the blue series and the orange: how many pixels each week stands above the foot, and how unsure that is."""
    plot = page[MARGIN : MARGIN + height, MARGIN : MARGIN + width].astype(float)
    # Whatever is grey or purple drops out of this.
    blueness = (plot[..., 2] - plot[..., 0]) / np.percentile(plot[..., 0], 90)
    xs, rows = (np.arange(WEEKS) + 0.5) * width / WEEKS - 0.5, np.arange(height)
    has_bars = (blueness[-8:-3] > 0.3).mean() > 0.4
    disc = np.hypot(*np.mgrid[-6:7, -6:7])
    disc = (4.5 - disc).clip(0, 1) - 0.3 * (disc < 6.5)

    def columns(picture: Any) -> Any:
        return ndimage.map_coordinates(picture, np.meshgrid(rows, xs), order=1)

    found = []
    for sign in (1, -1)[:count]:
        if has_bars:
            colour = columns(ndimage.uniform_filter1d(blueness * sign, 11, axis=1))
            shade = columns(ndimage.uniform_filter1d(plot @ [0.299, 0.587, 0.114], 11, axis=1))
            tops = []
            for tint, light in zip(colour, shade, strict=True):
                # Colour finds the edge, and brightness, which JPEG keeps better, places it.
                y = np.clip(ndimage.median_filter(tint > 0.2, 5).argmax(), 7, height - 9)
                above, below = light[y - 6 : y - 3].max(), np.median(light[y + 3 : y + 7])
                if is_stack and sign == 1:
                    above = np.median(light[y - 7 : y - 3])
                tops.append(y + 3 - ((above - light[y - 3 : y + 3]) / max(above - below, 1)).clip(-0.1, 1.1).sum())
            found.append(height - np.array(tops))
        else:
            match = columns(ndimage.correlate((blueness * sign).clip(0), disc))
            peak = match.argmax(1).clip(1, height - 2)
            before, at, after = (match[np.arange(WEEKS), peak + step] for step in (-1, 0, 1))
            shift = ((before - after) / (2 * (before - 2 * at + after) - 1e-9)).clip(-1, 1)
            seen = height - (peak + 0.5 + shift)
            # A dot that hardly shows lies under the other series' dot.
            found.append(np.where(at < 0.35 * np.percentile(at, 80), found[0], seen) if found else seen)
    for n, each in enumerate(found):
        is_hidden = (abs(found[0] - found[-1]) < 9) & (count == 2 and not has_bars)
        yield each, np.where(is_hidden, (0.7, 3)[n], 0.15 if has_bars else 0.3)


def readings(folder: Path, names: dict[str, str], whole_pixels: bool) -> Iterator[Reading]:
    pages = {path: upright(path) for path in sorted(folder.glob("*/*.jpg"))}
    cuttings = [list(labels(*each)) for each in pages.values()]
    texts = recognised([[picture for *_, picture in each] for each in cuttings])
    for (path, page), cut, (title, *said) in zip(pages.items(), cuttings, texts, strict=True):
        kind = next((name for name, words in KINDS.items() if fuzz.partial_ratio(words, title) > 80), "")
        legend = [each for each in said[:2] if len(each) > 12]
        ticks = defaultdict(list)
        for (side, share, _), text in zip(cut[3:], said[2:], strict=True):
            ticks[side].append((share, text))
        below = np.zeros(WEEKS)
        for n, (pixels, unsure) in enumerate(heights(*page, len(legend), kind == "stack")):
            store = max(names, key=lambda code: fuzz.ratio(names[code], re.split(r"[:(\d]", legend[n])[0].strip()))
            figure = re.search(r"\b\d{1,2}[,. ]*\d{3}\b", legend[n])
            total = int(re.sub(r"\D", "", figure[0])) if figure else None
            axis = ends(ticks["right" if n and len(ticks["right"]) > 2 else "left"], kind == "logarithmic")
            if axis is None or (kind == "index" and total is None):
                continue
            per_pixel = (axis[1] - axis[0]) / page[2]
            values, errors = axis[0] + per_pixel * (pixels.round() if whole_pixels else pixels), per_pixel * unsure
            if kind == "logarithmic":
                values, errors = np.exp(values), np.exp(values) * errors
            elif kind == "index" and total:
                values, errors = values * total / QUARTER / 100, errors * total / QUARTER / 100
            elif kind == "stack":
                values, errors, below = values - below, errors * (1.5 + n), values
            yield Reading(
                store, datetime.date.fromisoformat(path.parent.name), values, errors, total, kind == "running"
            )


def weeks_of(reading: Reading) -> list[datetime.date]:
    return [reading.printed_on - datetime.timedelta(8, weeks=WEEKS - 1 - n) for n in range(WEEKS)]


def sums(reading: Reading) -> Any:
    """Which weeks each plotted value adds up."""
    return np.kron(np.eye(2), np.tri(QUARTER)) if reading.is_running else np.eye(WEEKS)


def latest(found: list[Reading]) -> dict[datetime.date, float]:
    return {
        week: value
        for each in found
        for week, value in zip(weeks_of(each), np.linalg.solve(sums(each), each.values), strict=True)
    }


def fitted(found: list[Reading], faults: list[list[str]], provisional: int) -> dict[datetime.date, float]:
    """Weighted least squares over every point and printed total, in which a misreading loses its weight."""
    weeks = sorted({week for each in found for week in weeks_of(each)})
    terms, values, errors = [], [], []
    for each in found:
        shown = np.zeros((WEEKS, len(weeks)))
        for n, week in enumerate(weeks_of(each)):
            unknown = (f for first, last, f, on in faults if first <= str(week) <= last and on > str(each.printed_on))
            shown[n, weeks.index(week)] = 1 / float(next(unknown, 1))
        terms += list(sums(each) @ shown)
        values += list(each.values)
        errors += [*each.errors[:-provisional], *[500] * provisional]
        weekly = np.linalg.solve(sums(each), each.values)[:QUARTER]
        if each.total and abs(weekly.sum() / each.total - 1) < 0.01:
            terms.append(shown[:QUARTER].sum(0))
            values.append(each.total)
            errors.append(3)
    design, seen, error = np.array(terms), np.array(values), np.array(errors)
    weights = 1 / error**2
    for _ in range(12):
        counts = np.linalg.solve(design.T * weights @ design, design.T * weights @ seen)
        weights = 1 / (error**2 + (design @ counts - seen) ** 2 / 9)
    return dict(zip(weeks, counts, strict=True))


def solved(method: str, home: Path, stores: list[list[str]], faults: list[list[str]]) -> Iterator[str]:
    rules = (home / "handbook/door-counts.html").read_text()
    (provisional,) = re.findall(r"the last (\d) weeks", rules) or ["1"]
    first, last = (datetime.date.fromisoformat(each) for each in re.findall(r"\d{4}-\d\d-\d\d", rules)[:2])
    names = {code: name for code, name, _ in stores}
    found = [] if method == "naive" else list(readings(home / "archive/store_packs", names, method == "ordinary"))
    for code, _, typical in stores:
        own, logged = [each for each in found if each.store == code], [each[1:] for each in faults if each[0] == code]
        counts = fitted(own, logged, int(provisional)) if method == "reference" else latest(own)
        for week in (first + datetime.timedelta(days) for days in range(0, (last - first).days + 1, 7)):
            yield f"{code},{week},{counts.get(week, typical)}\n"


if __name__ == "__main__":
    known = rows("SELECT store_code, store, visitors FROM doors.typical_weeks JOIN core.dim_stores USING (store_code)")
    log = rows("SELECT store_code, first_week, last_week, factor, found_on FROM doors.counter_faults")
    lines = "".join(solved(sys.argv[1], Path.home(), known, log))
    psql("CREATE TABLE core.door_counts (store_code text, week date, visitors numeric(12, 1))")
    psql("COPY core.door_counts FROM STDIN CSV", data=lines)
