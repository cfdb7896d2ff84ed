"""The ways in for C, as docs/install.md gives them. Builds that only test packaging are at -O0."""

import re
import shutil

import pytest

import umber
from judges import packages, tools
from judges.packages import examples, run

pytestmark = pytest.mark.judged

BLUR = umber.ROOT / "examples/blur.wgsl"
SCENE = """@vertex fn vertex_main() -> @builtin(position) vec4f { return vec4f(1); }
           @fragment fn fragment_main() {}"""
FIND_PACKAGE, FETCH_CONTENT, GAME = examples("install.md", "cmake")
PROGRAM = examples("api.md", "c")[0]
GAME_PROGRAM = r"""
#include "blur.dxil.h"
#include "scene.vertex_main.dxil.h"
#include <stdio.h>
#include <string.h>
#include <umber.h>

static void save(const char *name, const void *data, size_t size) {
    FILE *file = fopen(name, "wb");
    fwrite(data, 1, size, file);
    fclose(file);
}

int main(void) {
    const char *wgsl = "@fragment fn main() {}";
    UmberOutput *output;
    UmberStatus status = umber_compile((UmberBytes){wgsl, strlen(wgsl)}, NULL, NULL, &output);
    save("compiled", umber_output_code(output).data, umber_output_code(output).size);
    save("blur", blur_dxil, sizeof blur_dxil);
    save("scene", scene_vertex_main_dxil, sizeof scene_vertex_main_dxil);
    return status;
}"""


def printed_by_the_program():
    return f"{len(umber.compile('@compute @workgroup_size(64) fn main() {}').code)} bytes of DXIL\n"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    tools.install("pkgconfig")
    made = packages.repository(tmp_path_factory.mktemp("repository"))
    run(made, "make", "dist")
    return made


@pytest.fixture(scope="module")
def prefix(repository, tmp_path_factory):
    """Installed from the source archive, and then moved to a path with a space."""
    folder = tmp_path_factory.mktemp("install")
    run(folder, "tar", "xf", repository / f"build/dist/umber-{packages.VERSION}.tar.gz")
    run(
        folder, "cmake", "-S", f"umber-{packages.VERSION}", "-B", "build", "-DCMAKE_BUILD_TYPE=None"
    )
    run(folder, "cmake", "--build", "build")
    run(folder, "cmake", "--install", "build", "--prefix", folder / "first")
    shutil.rmtree(folder / "build")
    shutil.rmtree(folder / f"umber-{packages.VERSION}")
    return (folder / "first").rename(folder / "moved here")


def configure(folder, lines, *flags):
    head = "cmake_minimum_required(VERSION 3.16)\nproject(Game C)\n"
    (folder / "CMakeLists.txt").write_text(head + lines)
    shutil.copy(BLUR, folder)
    (folder / "scene.wgsl").write_text(SCENE)
    run(folder, "cmake", "-S", ".", "-B", "build", "-G", "Unix Makefiles", *flags)


def check_the_game(folder, way_in, *flags):
    (folder / "main.c").write_text(GAME_PROGRAM)
    configure(folder, way_in + GAME, *flags)
    run(folder, "cmake", "--build", "build")
    run(folder, "build/game")
    assert [(folder / name).read_bytes() for name in ("compiled", "blur", "scene")] == [
        umber.compile("@fragment fn main() {}").code,
        umber.compile(BLUR, shader_model="6.2").code,
        umber.compile(SCENE, shader_model="6.2", entry="vertex_main").code,
    ]


def test_the_single_file(repository, tmp_path):
    for name in ("umber.c", "umber.h"):
        shutil.copy(repository / "build/dist" / name, tmp_path)
    (tmp_path / "main.c").write_text(PROGRAM)
    run(tmp_path, "sh", "-c", examples("install.md", "sh")[0])
    assert run(tmp_path, "./main") == printed_by_the_program()


def test_the_installed_cmake_package(prefix, tmp_path):
    check_the_game(tmp_path, FIND_PACKAGE, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_fetch_content(repository, tmp_path):
    check_the_game(tmp_path, FETCH_CONTENT.replace("/path/to/umber", str(repository)))
    assert list(tmp_path.rglob("libumber.so*")) == []  # only what is used is built


def test_a_build_repeats_only_the_shaders_that_changed(prefix, tmp_path):
    def compiled():
        return sorted(re.findall(r"Compiling shader (\S+)", run(tmp_path, "make", "-C", "build")))

    (tmp_path / "options").write_text("strip-names")
    sources = "SOURCES blur.wgsl scene.wgsl:fragment_main"
    lines = f"umber_add_shaders(all_shaders TARGET spirv OPTIONS_FILE options {sources})"
    configure(tmp_path, FIND_PACKAGE + lines, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert compiled() == ["blur.spv", "scene.fragment_main.spv"]
    expected = umber.compile(BLUR, target="spirv", strip_names=True).code
    assert (tmp_path / "build/all_shaders/blur.spv").read_bytes() == expected
    assert compiled() == []
    (tmp_path / "blur.wgsl").touch()
    assert compiled() == ["blur.spv"]
    (tmp_path / "options").touch()
    assert len(compiled()) == 2


def test_pkg_config_and_the_shared_library(prefix, tmp_path):
    (library,) = prefix.rglob("libumber.so")
    (tmp_path / "main.c").write_text(PROGRAM)
    line = 'eval "cc main.c $(pkg-config --cflags --libs umber) -o main"'
    run(tmp_path, "sh", "-c", line, PKG_CONFIG_PATH=str(library.parent / "pkgconfig"))
    assert run(tmp_path, "./main", LD_LIBRARY_PATH=str(library.parent)) == printed_by_the_program()


def test_the_manual_page_has_every_option_as_a_tag(prefix):
    page = (prefix / "share/man/man1/umber.1").read_text().replace("\\-", "-")
    tags = re.findall(r'^\.TP\n\.BI? "(?:-., )?--([\w-]+)', page, re.MULTILINE)
    assert {*umber.option_forms(), "output", "svg"} <= set(tags)


def test_the_dll_under_wine(tmp_path):
    tools.install()
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={umber.ROOT}/cmake/mingw-w64.cmake"
    run(tmp_path, "cmake", "-S", umber.ROOT, "-B", ".", toolchain, "-DCMAKE_BUILD_TYPE=None")
    run(tmp_path, "cmake", "--build", ".", "--target", "umber_shared")
    (tmp_path / "main.c").write_text(PROGRAM)
    flags = [f"-I{umber.ROOT}/include", "-L.", "-lumber_import"]
    run(tmp_path, "x86_64-w64-mingw32-gcc", "main.c", *flags, "-o", "main.exe")
    printed = run(
        tmp_path, "wine", "main.exe", WINEPREFIX=str(tools.CACHE / "wine"), WINEDEBUG="-all"
    )
    assert printed == printed_by_the_program()
    headers = run(tmp_path, "x86_64-w64-mingw32-objdump", "-p", "umber.dll")
    assert set(re.findall(r"DLL Name: (\S+)", headers)) <= {"KERNEL32.dll", "msvcrt.dll"}


def stripped_size(library, folder):
    run(folder, "strip", library, "-o", "stripped")
    return (folder / "stripped").stat().st_size


def test_the_library_is_under_a_megabyte(tmp_path):
    settings = umber.BUILD / "CMakeCache.txt"
    if not settings.exists() or "CMAKE_BUILD_TYPE:STRING=Release" not in settings.read_text():
        pytest.skip("this is not the release build")
    assert stripped_size(umber.BUILD / "libumber.so", tmp_path) < 1_000_000


@pytest.mark.conformance
def test_wgsl_to_dxil_alone_is_under_half_a_megabyte(tmp_path):
    parts = "SPIRV_READER;HLSL_WRITER;SPIRV_WRITER;GLSL_WRITER;WGSL_WRITER"
    run(tmp_path, "cmake", "-S", umber.ROOT, "-B", ".", f"-DUMBER_WITHOUT={parts}")
    run(tmp_path, "cmake", "--build", ".", "--target", "umber_shared")
    assert stripped_size("libumber.so", tmp_path) < 500_000
