"""A short, seeded round of each fuzzer. docs/fuzzing.md tells of the long ones."""

import pytest

import fuzz
from fuzz import judging
from judges import corpora

pytestmark = pytest.mark.judged  # they are built with sanitizers of their own


def run_round(name, folder, runs):
    # Comparisons are not traced, since those of addresses differ from run to run.
    flags = "-seed=1", f"-runs={runs}", "-use_cmp=0", "-verbosity=0"
    status = fuzz.run(name, folder, *flags, seed_count=300)
    findings = {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
    assert (status, findings) == (0, {})


def test_wgsl(tmp_path, microsoft, dawn):
    run_round("wgsl", tmp_path, 2000)
    kept = sorted((tmp_path / "corpus").iterdir())
    judging.judge(corpora.sample(kept, 60), microsoft, dawn).assert_none()


def test_spirv(tmp_path):
    corpora.path("spirv-samples.tar.xz")
    run_round("spirv", tmp_path, 5000)


def test_options(tmp_path):
    run_round("options", tmp_path, 5000)
