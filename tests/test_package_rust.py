"""The crate, from its archive and from a git URL. Its own tests are in bindings/rust/tests."""

import shlex
from pathlib import Path

import pytest

import umber
from judges import packages, tools
from judges.packages import cargo, examples, run

pytestmark = pytest.mark.judged

BLUR = umber.ROOT / "examples/blur.wgsl"
PROGRAM = """
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = std::fs::read(std::env::args().nth(1).unwrap())?;
    Ok(std::fs::write("blur.dxil", umber::compile(source, &umber::Options::new())?.code())?)
}"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    tools.install("rust")
    return packages.repository(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """A cargo of our own, whose projects share what they build."""
    home = tmp_path_factory.mktemp("cargo")
    return {
        "CARGO_HOME": str(home),
        "CARGO_TARGET_DIR": str(home / "target"),
        "CARGO_PROFILE_DEV_DEBUG": "0",
    }


def check_a_program(folder, dependencies, settings):
    (folder / "src").mkdir()
    (folder / "src/main.rs").write_text(PROGRAM)
    head = '[package]\nname = "game"\nversion = "0.0.0"\nedition = "2021"\n'
    (folder / "Cargo.toml").write_text(head + dependencies)
    run(folder, *cargo(), "run", "--", BLUR, **settings)
    assert (folder / "blur.dxil").read_bytes() == umber.compile(BLUR).code


def test_the_packed_crate(repository, settings, tmp_path):
    """With its own tests, and the examples of docs/rust.md."""
    run(repository, "make", "crate", f"CARGO={shlex.join(cargo())}")
    name = f"umber-{packages.VERSION}"
    run(tmp_path, "tar", "xf", repository / f"build/dist/{name}.crate")
    check_a_program(
        tmp_path, f'[dependencies]\number = {{ path = "{name}" }}\n[workspace]', settings
    )
    report = run(tmp_path, *cargo(), "test", "--package=umber", **settings)
    assert report.count(" - (line ") == len(examples("rust.md", "rust"))

    archive = next(Path(settings["CARGO_TARGET_DIR"]).rglob("libumber.a"))
    names = run(tmp_path, "nm", "-gj", "--defined-only", archive).split()
    assert "umber_compile" in names
    assert [name for name in names if not name.startswith("umber_") and ".o:" not in name] == []


def test_the_crate_by_a_git_url(repository, settings, tmp_path):
    dependencies = examples("rust.md", "toml")[0].replace("/path/to/umber", str(repository))
    check_a_program(tmp_path, dependencies, settings)


@pytest.mark.conformance
def test_the_wgpu_example_compiles_against_wgpus_own_types(repository, settings):
    """It also builds the crate with most of its features off."""
    tools.install("wgpu")
    command = cargo(tools.UNSTABLE / "usr/share/cargo/registry")
    assert run(repository / "examples/wgpu", *command, "run", **settings).splitlines() == [
        '[PassthroughShaderEntryPoint { name: "main", workgroup_size: (64, 1, 1) }]',
        "scale is b0",
        "values is u1",
    ]
