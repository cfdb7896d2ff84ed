//! naga as a host: see wire.h for the framing.
//!
//! Request: source (WGSL or SPIR-V), target, entry point, "name=value" words, runs.
//! Reply: error, output, best time in seconds as text.
use naga::back::{glsl, hlsl, pipeline_constants, spv, wgsl, PipelineConstants};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::error::Error;
use std::io::{stdin, stdout, Read, Write};
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The clamps that wgpu asks for where the driver guards buffers and textures.
fn guards() -> BoundsCheckPolicies {
    BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() }
}

fn parse(source: &[u8]) -> Outcome<naga::Module> {
    if source.starts_with(&0x0723_0203u32.to_le_bytes()) {
        return Ok(naga::front::spv::parse_u8_slice(source, &Default::default())?);
    }
    let text = std::str::from_utf8(source)?;
    Ok(naga::front::wgsl::parse_str(text).map_err(|error| error.emit_to_string(text))?)
}

fn translate(source: &[u8], target: &str, entry: &str, values: &PipelineConstants) -> Outcome<Vec<u8>> {
    let module = parse(source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    if target == "check" {
        return Ok(Vec::new());
    }
    let found = module.entry_points.iter().find(|point| point.name == entry);
    let stage = found.ok_or("no such entry point")?.stage;
    let (module, info) =
        pipeline_constants::process_overrides(&module, &info, Some((stage, entry)), values)?;
    let mut text = String::new();
    match target {
        "spirv" => {
            let options = spv::Options {
                lang_version: (1, 3),
                flags: spv::WriterFlags::LABEL_VARYINGS,
                bounds_check_policies: guards(),
                ..Default::default()
            };
            let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.into() };
            let words = spv::write_vec(&module, &info, &options, Some(&pipeline))?;
            return Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect());
        }
        "hlsl" => {
            let options = hlsl::Options {
                shader_model: hlsl::ShaderModel::V6_5,
                immediates_target: Some(hlsl::BindTarget { space: 8, ..Default::default() }),
                ..Default::default()
            };
            let pipeline = hlsl::PipelineOptions { entry_point: Some((stage, entry.into())) };
            hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None)?;
        }
        "glsl" => {
            let options = glsl::Options { version: glsl::Version::Desktop(450), ..Default::default() };
            let pipeline =
                glsl::PipelineOptions { shader_stage: stage, entry_point: entry.into(), multiview: None };
            glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, guards())?.write()?;
        }
        "wgsl" => text = wgsl::write_string(&module, &info, wgsl::WriterFlags::empty())?,
        _ => return Err("no such target".into()),
    }
    Ok(text.into_bytes())
}

fn take_word(request: &mut &[u8]) -> u32 {
    let (word, rest) = request.split_at(4);
    *request = rest;
    u32::from_le_bytes(word.try_into().unwrap())
}

fn take_bytes<'a>(request: &mut &'a [u8]) -> &'a [u8] {
    let size = take_word(request) as usize;
    let (bytes, rest) = request.split_at(size / 4 * 4 + 4);
    *request = rest;
    &bytes[..size]
}

fn serve(mut request: &[u8]) -> Outcome<Vec<Vec<u8>>> {
    let source = take_bytes(&mut request);
    let target = std::str::from_utf8(take_bytes(&mut request))?;
    let entry = std::str::from_utf8(take_bytes(&mut request))?;
    let mut values = PipelineConstants::default();
    for word in std::str::from_utf8(take_bytes(&mut request))?.split_whitespace() {
        let (name, value) = word.split_once('=').ok_or("an override needs a value")?;
        values.insert(name.into(), value.parse()?);
    }
    let (mut output, mut best) = (Vec::new(), f64::INFINITY);
    for _ in 0..take_word(&mut request) {
        let start = Instant::now();
        output = translate(source, target, entry, &values)?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(vec![Vec::new(), output, best.to_string().into_bytes()])
}

fn describe(error: &dyn Error) -> String {
    match error.source() {
        Some(cause) => format!("{error}: {}", describe(cause)),
        None => error.to_string(),
    }
}

fn main() -> Outcome<()> {
    let mut size = [0; 4];
    while stdin().read_exact(&mut size).is_ok() {
        let mut request = vec![0; u32::from_le_bytes(size) as usize];
        stdin().read_exact(&mut request)?;
        let fields = serve(&request).unwrap_or_else(|error| vec![describe(&*error).into_bytes()]);
        let mut reply = Vec::new();
        for field in fields {
            reply.extend((field.len() as u32).to_le_bytes());
            reply.extend(field);
        }
        reply.extend(u32::MAX.to_le_bytes());
        stdout().write_all(&reply)?;
        stdout().flush()?;
    }
    Ok(())
}
