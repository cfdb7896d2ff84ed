"""A short, seeded round of each fuzzer. docs/fuzzing.md tells of the long ones."""

import pytest

import fuzz
from fuzz import judging
from judges import corpora

pytestmark = pytest.mark.judged  # they are built with sanitizers of their own


@pytest.mark.parametrize(("name", "runs"), [("wgsl", 2000), ("spirv", 5000), ("options", 5000)])
def test_a_round(name, runs, tmp_path, microsoft, dawn):
    corpora.path("spirv-samples.tar.xz")
    # Comparisons are not traced, since those of addresses differ from run to run.
    flags = "-seed=1", f"-runs={runs}", "-use_cmp=0", "-verbosity=0"
    status = fuzz.run(name, tmp_path, *flags, seed_count=300)
    findings = {file.name: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    assert (status, findings) == (0, {})
    kept = corpora.sample(sorted((tmp_path / "corpus").iterdir()), 100)
    failures, excuses = judging.judge(fuzz.program(name), kept, tmp_path, microsoft, dawn)
    failures.assert_none()
    assert excuses.total() <= 1 + failures.total // 100, excuses
