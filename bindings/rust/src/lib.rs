#![doc = include_str!("../../../docs/rust.md")]
#![warn(missing_docs)]

mod error;
mod ffi;
mod options;
mod reflection;

pub use error::{Error, ErrorKind, Message, Place, Severity};
pub use options::{Options, Runtime, ShareCalls, Target};
pub use reflection::*;

use ffi::{Handle, Slice};
use std::borrow::Cow;
use std::ffi::CStr;
use std::os::raw::c_int;
use std::{fmt, ptr};

/// Compiles one entry point of WGSL, or of SPIR-V if the source starts with its magic number.
pub fn compile(source: impl AsRef<[u8]>, options: &Options) -> Result<Output, Error> {
    let (source, options) = (Slice::new(source.as_ref()), options.build()?);
    // SAFETY: here and below, the library borrows its arguments for the call alone.
    Output::make(|output| unsafe {
        ffi::umber_compile(source, options.parse(), options.emit(), output)
    })
}

/// A key over the source, the options and Umber's version, which is the same on every machine.
pub fn cache_key(source: impl AsRef<[u8]>, options: &Options) -> Result<[u8; 32], Error> {
    let (source, options) = (Slice::new(source.as_ref()), options.build()?);
    Ok(unsafe { ffi::umber_cache_key(source, options.parse(), options.emit()) }.0)
}

/// A checked shader. It never changes, so any number of threads may emit from it at once.
pub struct Module(Handle);

// SAFETY: umber.h promises that a module or an output never changes once it is made.
unsafe impl Send for Module {}
unsafe impl Sync for Module {}
unsafe impl Send for Output {}
unsafe impl Sync for Output {}

impl Module {
    /// Reads and checks WGSL or SPIR-V, as WebGPU's `createShaderModule` does.
    pub fn parse(source: impl AsRef<[u8]>, options: &Options) -> Result<Self, Error> {
        let (source, options) = (Slice::new(source.as_ref()), options.build()?);
        let mut module = Self(ptr::null_mut());
        match unsafe { ffi::umber_parse(source, options.parse(), &mut module.0) } {
            ffi::OK => Ok(module),
            status => Err(Error::of_module(status, module)),
        }
    }

    /// The warnings.
    pub fn messages(&self) -> &[Message] {
        unsafe { ffi::umber_module_messages(self.0).get() }
    }

    /// The entry points, in the order of the source.
    pub fn entry_points(&self) -> &[EntryPoint] {
        unsafe { ffi::umber_module_entry_points(self.0).get() }
    }

    /// Compiles one entry point.
    pub fn emit(&self, options: &Options) -> Result<Output, Error> {
        self.call(ffi::umber_emit, options)
    }

    /// Makes the checks of pipeline creation. The output has warnings alone.
    pub fn check(&self, options: &Options) -> Result<Output, Error> {
        self.call(ffi::umber_check, options)
    }

    /// Estimates an entry point's size as DXIL, without compiling it.
    pub fn cost(&self, options: &Options) -> Result<Cost, Error> {
        let output = self.call(ffi::umber_cost, options)?;
        // SAFETY: a call that succeeds gives a cost.
        unsafe {
            let cost = ffi::umber_output_cost(output.0);
            Ok(Cost {
                inlined_bytes: (*cost).inlined_bytes,
                shared_bytes: (*cost).shared_bytes,
                json: ffi::format(|buffer, capacity| {
                    ffi::umber_format_cost(cost, buffer, capacity)
                }),
            })
        }
    }

    fn call(
        &self,
        function: unsafe extern "C" fn(Handle, Handle, &mut Handle) -> c_int,
        options: &Options,
    ) -> Result<Output, Error> {
        let options = options.build()?;
        Output::make(|output| unsafe { function(self.0, options.emit(), output) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        unsafe { ffi::umber_module_free(self.0) }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Module").field(&self.entry_points()).finish()
    }
}

/// Code, with its reflection and warnings. It may outlive its module.
pub struct Output(Handle);

impl Output {
    fn make(call: impl FnOnce(&mut Handle) -> c_int) -> Result<Self, Error> {
        let mut output = Self(ptr::null_mut());
        match call(&mut output.0) {
            ffi::OK => Ok(output),
            status => Err(Error::of_output(status, output)),
        }
    }

    /// The code, in any language.
    pub fn code(&self) -> &[u8] {
        unsafe { ffi::umber_output_code(self.0).get() }
    }

    /// HLSL, GLSL or WGSL. `None` for binary code.
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(self.code()).ok().filter(|text| !text.contains('\0'))
    }

    /// The code as 32-bit words, which is how Vulkan and wgpu take SPIR-V.
    pub fn words(&self) -> &[u32] {
        // SAFETY: umber.h promises the alignment.
        unsafe { ffi::items(self.code().as_ptr().cast(), self.code().len() / 4) }
    }

    /// The warnings.
    pub fn messages(&self) -> &[Message] {
        unsafe { ffi::umber_output_messages(self.0).get() }
    }

    /// What the host must bind. `None` for WGSL, which keeps the source's interface.
    pub fn reflection(&self) -> Option<&Reflection> {
        unsafe { ffi::umber_output_reflection(self.0).as_ref() }
    }

    /// With the option `root-signature`, the bytes for `CreateRootSignature`. Else empty.
    pub fn root_signature(&self) -> &[u8] {
        unsafe { ffi::umber_output_root_signature(self.0).get() }
    }

    /// With the option `list-ir`, the lowered IR. Else empty.
    pub fn listing(&self) -> Cow<'_, str> {
        unsafe { CStr::from_ptr(ffi::umber_output_listing(self.0)) }.to_string_lossy()
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        unsafe { ffi::umber_output_free(self.0) }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Output({} bytes)", self.code().len())
    }
}

/// An estimate of an entry point's size, in bytes of DXIL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// With every call inlined.
    pub inlined_bytes: f64,
    /// With calls shared.
    pub shared_bytes: f64,
    /// The same with each function and path of calls, as `umber cost --json` prints it.
    pub json: String,
}
