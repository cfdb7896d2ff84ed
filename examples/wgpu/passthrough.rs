//! Compiles a shader for wgpu's DXIL pass-through, so that a program ships neither DXC nor FXC.
//!
//! This needs no GPU: it uses wgpu-types alone, whose types wgpu exports too. A real program asks
//! its DX12 device for `Features::PASSTHROUGH_SHADERS` and goes on with
//!
//! ```ignore
//! let module = unsafe { device.create_shader_module_passthrough(descriptor) };
//! ```
//!
//! wgpu cannot see inside that module. So give the pipeline an explicit layout, with the same
//! entries as Umber was given, and name the entry point. Each stage needs a module of its own.

use std::borrow::Cow;
use std::error::Error;
use wgpu_types as wgpu;

type Descriptor<'a> = wgpu::CreateShaderModuleDescriptorPassthrough<'a, Option<&'a str>>;

const SHADER: &str = "
@group(0) @binding(0) var<uniform> scale: f32;
@group(0) @binding(7) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    values[id.x] *= scale;
}";

/// The kind of a layout's entry, in the words of Umber's `layout` option.
fn kind_of(binding: wgpu::BindingType) -> Result<&'static str, &'static str> {
    use wgpu::{BindingType::*, BufferBindingType::*};
    Ok(match binding {
        Buffer { ty: Uniform, .. } => "uniform",
        Buffer { ty: Storage { read_only: true }, .. } => "read-only-storage",
        Buffer { .. } => "storage",
        Sampler(wgpu::SamplerBindingType::Comparison) => "comparison-sampler",
        Sampler(_) => "sampler",
        Texture { .. } => "texture",
        StorageTexture { access: wgpu::StorageTextureAccess::ReadOnly, .. } => {
            "read-only-storage-texture"
        }
        StorageTexture { .. } => "storage-texture",
        ExternalTexture => "external-texture",
        AccelerationStructure { .. } => return Err("Umber has no acceleration structures"),
    })
}

/// wgpu counts registers through the whole pipeline layout, so Umber needs every entry of it.
fn options_for(
    groups: &[&[wgpu::BindGroupLayoutEntry]],
    immediate_size: u32,
) -> Result<umber::Options<'static>, &'static str> {
    let mut options =
        umber::Options::new().runtime(umber::Runtime::Wgpu).set("immediate-size", immediate_size);
    for (group, entries) in groups.iter().enumerate() {
        for entry in *entries {
            let mut text = format!("{group}:{}={}", entry.binding, kind_of(entry.ty)?);
            if entry.ty.has_dynamic_offset() {
                text += ",dynamic";
            }
            if let Some(count) = entry.count {
                text += &format!(",count={count}");
            }
            for (stage, _) in entry.visibility.iter_names() {
                text += &format!(",{}", stage.to_lowercase());
            }
            options = options.set("layout", text);
        }
    }
    Ok(options)
}

fn descriptor_for<'a>(dxil: &'a [u8], reflection: &'a umber::Reflection) -> Descriptor<'a> {
    let entry_point = wgpu::PassthroughShaderEntryPoint {
        name: reflection.name().into(),
        workgroup_size: reflection.workgroup_size.into(),
    };
    Descriptor {
        entry_points: Cow::Owned(vec![entry_point]),
        dxil: Some(dxil.into()),
        ..Default::default()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let buffer = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let storage = wgpu::BufferBindingType::Storage { read_only: false };
    // The shader does not use binding 3, which takes a register all the same.
    let entries =
        [buffer(0, wgpu::BufferBindingType::Uniform), buffer(3, storage), buffer(7, storage)];

    let output = umber::compile(SHADER, &options_for(&[&entries], 0)?.entry("main"))?;
    let reflection = output.reflection().ok_or("no reflection")?;
    let descriptor = descriptor_for(output.code(), reflection);

    println!("{:?}", descriptor.entry_points);
    for binding in reflection.bindings() {
        println!("{} is {}{}", binding.name(), binding.register_class(), binding.target.index);
    }
    Ok(())
}
