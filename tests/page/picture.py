"""Remake the picture of the demo's report: `python -m tests.page.picture`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from rulekit.cli import main
from tests.page.chromium import chromium

PICTURE = Path(__file__).parents[2] / "docs" / "report.png"

if __name__ == "__main__":
    with TemporaryDirectory() as folder, chromium() as browser:
        report = Path(folder, "demo.html")
        main(["demo", "--report", str(report)])
        page = browser.new_page(viewport={"width": 1160, "height": 1200})
        page.goto(report.as_uri())
        row = page.locator(".rules tbody tr").nth(2).bounding_box()
        clip = {"x": 0, "y": 0, "width": 1160, "height": row["y"] + row["height"] + 1}
        page.screenshot(path=PICTURE, clip=clip)
