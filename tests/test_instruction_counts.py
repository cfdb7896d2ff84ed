"""Guards speed by counting the optimised command's instructions, which no load disturbs."""

import re
import subprocess
from statistics import geometric_mean

import pytest

import umber
from generated.scaling import AXES
from judges import corpora

pytestmark = pytest.mark.judged  # Valgrind cannot run a build with sanitizers.

# About a fifth above what GCC 12 gives at -O2. Lower them when Umber gets faster.
BUDGETS = {"dxil": 640e3, "hlsl": 520e3, "spirv": 480e3, "glsl": 510e3, "wgsl": 490e3}
MOST_GROWTH = 11.5


def instructions(source, *flags):
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    command = [*counter, umber.BUILD / "umber", "compile", "-", "-o", "-", *flags]
    done = subprocess.run(command, input=source.encode(), capture_output=True, check=True)
    return int(re.search(rb"I\s+refs:\s+([\d,]+)", done.stderr)[1].replace(b",", b""))


@pytest.mark.parametrize("target", BUDGETS)
def test_real_shaders_keep_to_their_budget(target):
    points = [point for point in corpora.entry_points("real") if not point.overrides]
    counts = [
        instructions(p.source, "-e", p.entry, "-t", target) for p in corpora.sample(points, 4)
    ]
    assert geometric_mean(counts) < BUDGETS[target]


@pytest.mark.parametrize("axis", AXES)
def test_work_grows_in_step_with_the_input(axis):
    make, usual = AXES[axis]
    small, large = (instructions(make(usual * n), "-e", "main", "-t", "dxil") for n in (10, 100))
    assert large / small < MOST_GROWTH
