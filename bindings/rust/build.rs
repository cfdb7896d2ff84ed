//! Compiles the library as one translation unit, with nothing but a C compiler.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension() == Some(extension.as_ref())
}

/// The files with definitions under a folder, in the same order everywhere.
fn find_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.file_name());
    for path in entries.iter().map(|entry| entry.path()) {
        if path.is_dir() {
            find_sources(&path, sources)?;
        } else if has_extension(&path, "c") || has_extension(&path, "inc") {
            sources.push(path);
        }
    }
    Ok(())
}

/// The function or table that a line of C starts to define, if only other files of src/ use it.
fn internal_name(line: &str) -> Option<&str> {
    let head = &line[..line.find(['(', '[', '='])?];
    let (kind, name) = head.trim_end().rsplit_once([' ', '*'])?;
    let is_definition = kind.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let is_local = kind.split(' ').any(|word| word == "static" || word == "typedef");
    let is_internal = name.starts_with(char::is_lowercase) && !name.starts_with("umber_");
    (is_definition && !is_local && is_internal).then_some(name)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=src");
    println!("cargo:rerun-if-changed=include");
    println!("cargo:include={}", env::current_dir()?.join("include").display());

    // Internal names get a prefix, or they could clash with those of another C library.
    let (mut sources, mut renames, mut includes) = (Vec::new(), String::new(), String::new());
    find_sources(Path::new("src"), &mut sources)?;
    for source in &sources {
        for name in fs::read_to_string(source)?.lines().filter_map(internal_name) {
            writeln!(renames, "#define {name} umber_internal_{name}")?;
        }
        if has_extension(source, "c") {
            writeln!(includes, "#include \"{}\"", source.strip_prefix("src")?.display())?;
        }
    }
    let unit = PathBuf::from(env::var_os("OUT_DIR").ok_or("no OUT_DIR")?).join("umber.c");
    fs::write(&unit, renames + &includes)?;

    let mut build = cc::Build::new();
    build.file(unit).include("include").include("src").warnings(false);
    if build.get_compiler().is_like_msvc() {
        build.flag("/std:c11").flag("/utf-8");
    } else {
        build.flag("-std=c11").flag("-ffp-contract=off").flag("-fvisibility=hidden");
    }
    if env::var("OPT_LEVEL")? == "3" {
        build.opt_level(2); // as the library is tested and measured
    }
    let readers = ["WGSL", "SPIRV"].map(|language| (language, "IN", "READER"));
    let writers =
        ["DXIL", "HLSL", "SPIRV", "GLSL", "WGSL"].map(|language| (language, "OUT", "WRITER"));
    for (language, direction, part) in readers.into_iter().chain(writers) {
        if env::var_os(format!("CARGO_FEATURE_{language}_{direction}")).is_none() {
            build.define(&format!("UMBER_NO_{language}_{part}"), None);
        }
    }
    build.compile("umber");
    Ok(())
}
