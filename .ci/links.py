#!/usr/bin/env python3
"""Checks that every link and picture of the README and the manual works in the packaged crate."""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def prose(page: str) -> str:
    return re.sub(r"^```.*?^```", "", (ROOT / page).read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page: str) -> set[str]:
    titles = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page: str, packaged: set[str]) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page
        if target not in packaged or anchor and anchor not in anchors(target):
            yield f"{page}: {link} leads nowhere in the packaged crate"


def main() -> int:
    command = ["cargo", "package", "--list", "--allow-dirty", "-p", "bevy_navgrid"]
    packaged = set(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.split())
    pages = ["README.md", "CHANGELOG.md", *(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
    faults = [fault for page in pages for fault in broken_links(page, packaged)]
    print("\n".join(faults) or f"The links of {len(pages)} pages work.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
