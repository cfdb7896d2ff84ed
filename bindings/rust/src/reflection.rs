//! What a host needs to make a pipeline. These are the structs of umber.h, borrowed in place, so
//! they keep its order; tests/api.rs reads fields from the end of each.
#![allow(missing_docs)] // docs/reflection.md describes the fields

use crate::ffi::{self, Slice, Text};
use std::fmt;
use std::os::raw::{c_int, c_void};

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Vertex = 1,
    Fragment,
    Compute,
}

#[repr(C)]
#[derive(Debug)]
pub struct EntryPoint {
    name: Text,
    pub stage: Stage,
}

impl EntryPoint {
    pub fn name(&self) -> &str {
        self.name.as_str()
    }
}

/// In D3D, a register and its space. In SPIR-V, a binding and its set.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    pub index: u32,
    pub space: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    Uniform,
    Storage,
    ReadOnlyStorage,
    Sampler,
    ComparisonSampler,
    Texture,
    StorageTexture,
    ReadOnlyStorageTexture,
    ExternalTexture,
}

/// Some bindings take several registers, one for each part.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingPart {
    Main,
    Plane1,
    Plane2,
    Parameters,
    Sampler,
    SamplerIndices,
}

/// One register that the host fills.
#[repr(C)]
#[derive(Debug)]
pub struct Binding {
    name: Text,
    name_in_code: Text,
    pub group: u32,
    pub binding: u32,
    pub part: BindingPart,
    pub kind: BindingKind,
    layout: *const c_void,
    /// Elements of a binding array, or 1; 0 if the array has no bound.
    pub count: u32,
    /// Of a buffer, in bytes.
    pub minimum_size: u32,
    view_dimension: Text,
    sample_type: Text,
    format: Text,
    access: Text,
    pub multisampled: bool,
    register_class: u8,
    pub target: Register,
    /// False if it is statically used, as WebGPU's layouts count, but optimised away.
    pub in_code: bool,
}

impl Binding {
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// In GLSL, the uniform or block to look up.
    pub fn name_in_code(&self) -> Option<&str> {
        self.name_in_code.get()
    }

    /// `b`, `t`, `u` or `s`.
    pub fn register_class(&self) -> char {
        self.register_class.into()
    }

    /// Of a texture. This and the next three are spelt as in WebGPU's layouts.
    pub fn view_dimension(&self) -> Option<&str> {
        self.view_dimension.get()
    }

    pub fn sample_type(&self) -> Option<&str> {
        self.sample_type.get()
    }

    pub fn format(&self) -> Option<&str> {
        self.format.get()
    }

    pub fn access(&self) -> Option<&str> {
        self.access.get()
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RootConstantKind {
    Immediates,
    FirstVertex,
    FirstInstance,
    WorkgroupCount,
    DynamicOffset,
    BufferSize,
    FirstWorkgroup,
    FlipMask,
    DrawIndex,
    ViewIndex,
}

/// A value that the host must supply in a constant buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RootConstant {
    pub kind: RootConstantKind,
    /// With `binding`, the storage buffer of a dynamic offset or a buffer size.
    pub group: u32,
    pub binding: u32,
    pub buffer: Register,
    pub offset: u32,
    pub size: u32,
}

/// A compiled entry point. [`Reflection::to_json`] also has its types, inputs and outputs.
#[repr(C)]
pub struct Reflection {
    entry_point: Text,
    name: Text,
    pub stage: Stage,
    target: c_int,
    /// The shader model, SPIR-V version or GLSL version that was written: 62 is 6.2.
    pub version: u32,
    needs: u32,
    pub workgroup_size: [u32; 3],
    pub workgroup_storage: u32,
    pub subgroup_size: u32,
    pub uses_vertex_index: bool,
    pub uses_instance_index: bool,
    pub uses_num_workgroups: bool,
    pub sampler_heap: bool,
    bindings: Slice<Binding>,
    sampler_pairs: Slice<c_void>,
    root_constants: Slice<RootConstant>,
}

// SAFETY: what they point to never changes.
unsafe impl Sync for Binding {}
unsafe impl Sync for Reflection {}

impl Reflection {
    /// The entry point's name in the source.
    pub fn entry_point(&self) -> &str {
        self.entry_point.as_str()
    }

    /// Its name in the code.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    pub fn bindings(&self) -> &[Binding] {
        unsafe { self.bindings.get() }
    }

    pub fn root_constants(&self) -> &[RootConstant] {
        unsafe { self.root_constants.get() }
    }

    /// All of it, as `umber reflect` prints an entry point.
    pub fn to_json(&self) -> String {
        ffi::format(|buffer, capacity| unsafe {
            ffi::umber_format_reflection(self, buffer, capacity)
        })
    }
}

impl fmt::Debug for Reflection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.to_json())
    }
}
