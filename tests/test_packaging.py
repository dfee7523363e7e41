"""The wheel, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
MAPPED = ("agents", "aggregation", "config", "migrations", "orchestrator", "sources")


def test_the_wheel_holds_every_file_and_runs_the_demo(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    no_caches = shutil.ignore_patterns("__pycache__")
    for name in ("newsd", *MAPPED):
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=no_caches)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    wanted = {
        str(Path("newsd", name, path.relative_to(source / name)))
        for name in MAPPED
        for path in (source / name).rglob("*")
        if path.is_file()
    } | {str(path.relative_to(source)) for path in (source / "newsd").rglob("*") if path.is_file()}

    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        source,
    ]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        wheel.extractall(site)

    # -S leaves out the hook that puts the checkout on the path.
    demo = subprocess.run(
        [sys.executable, "-S", "-m", "newsd", "demo"],
        cwd=tmp_path,
        env={"PYTHONPATH": f"{site}:{sysconfig.get_path('purelib')}", "HOME": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0, demo.stderr
    assert "delivered" in demo.stdout
