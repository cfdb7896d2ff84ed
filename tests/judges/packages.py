"""Using Umber's packages as a stranger would: outside the checkout, and offline."""

import re
import shutil
import subprocess
from pathlib import Path

from . import tools

VERSION = re.findall(r'UMBER_VERSION "(.*)"', (tools.ROOT / "include/umber.h").read_text())[0]


def cargo(crates: Path = Path("/usr/share/cargo/registry")) -> list[str]:
    """The command, with Debian's crates in place of the registry."""
    replace, folder = (
        "source.crates-io.replace-with='debian'",
        f"source.debian.directory='{crates}'",
    )
    return ["cargo", "--config", replace, "--config", folder]


def run(folder: Path, *command: str | Path, **settings: str) -> str:
    """What a command prints. It must succeed."""
    environment = tools.environment(**settings)
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repository(folder: Path) -> Path:
    """Makes a git repository of the checkout as it is now, committed or not."""
    names = run(tools.ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in names.split("\0"):
        if (tools.ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tools.ROOT / name, folder / name)
    run(folder, "git", "init", "--initial-branch=main")
    run(folder, "git", "add", ".")
    author = ["-c", "user.name=Umber", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run(folder, "git", *author, "commit", "--message=Snapshot")
    return folder


def examples(page: str, language: str) -> list[str]:
    """The blocks of code on a page of docs/."""
    text = (tools.ROOT / "docs" / page).read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
