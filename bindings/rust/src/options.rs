//! Options, which the library reads by name.

use crate::ffi::{self, Handle};
use crate::{Error, Module};
use std::ffi::CString;
use std::fmt::{Debug, Display};
use std::ptr;

/// The language to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Target {
    #[default]
    Dxil,
    Hlsl,
    SpirV,
    Glsl,
    Wgsl,
}

/// Whose rules the bindings follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Runtime {
    /// A group is a space, and a binding is a register.
    #[default]
    Plain,
    Dawn,
    Wgpu,
    Sdl,
    Mesa,
}

/// When to keep one copy of a heavy function, where D3D would inline every call of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum ShareCalls {
    /// Where a cost model says that it pays.
    Auto,
    Never,
    /// Wherever it is legal.
    Always,
}

/// How to compile. The call that takes them reports any that is wrong.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options<'a> {
    settings: Vec<(String, String)>,
    linked_module: Option<&'a Module>,
}

impl<'a> Options<'a> {
    /// The defaults: DXIL for the only entry point, with all of WebGPU's guarantees.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets any option by the name of its flag, or adds to one that is a list.
    ///
    /// ```
    /// let options = umber::Options::new().set("shader-model", "6.2").set("fast-math", true);
    /// ```
    pub fn set(mut self, name: &str, value: impl Display) -> Self {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    fn choose(self, name: &str, variant: impl Debug) -> Self {
        self.set(name, format!("{variant:?}").to_ascii_lowercase())
    }

    /// The entry point.
    pub fn entry(self, name: &str) -> Self {
        self.set("entry", name)
    }

    /// The language to write.
    pub fn target(self, target: Target) -> Self {
        self.choose("target", target)
    }

    /// Whose rules the bindings follow.
    pub fn runtime(self, runtime: Runtime) -> Self {
        self.choose("runtime", runtime)
    }

    /// By default calls are shared in DXIL and HLSL, where that pays.
    pub fn share_calls(self, when: ShareCalls) -> Self {
        self.choose("share-calls", when)
    }

    /// The value of an `override` or a specialisation constant, by its name or id.
    pub fn constant(self, name: &str, value: impl Into<f64>) -> Self {
        let value = format!("{:?}", value.into()).to_ascii_lowercase();
        self.set("override", format_args!("{name}={value}"))
    }

    /// The source's name in messages.
    pub fn file_name(self, name: &str) -> Self {
        self.set("file-name", name)
    }

    /// The entry point of the pipeline's other stage.
    pub fn link(self, entry: &str) -> Self {
        self.set("link", entry)
    }

    /// The module of the pipeline's other stage, if that is another.
    pub fn link_module(mut self, module: &'a Module) -> Self {
        self.linked_module = Some(module);
        self
    }

    pub(crate) fn build(&self) -> Result<Built, Error> {
        let built = Built(unsafe { ffi::umber_options_new(ptr::null_mut()) });
        if built.0.is_null() {
            return Err(Error::of_options(ffi::NO_MEMORY, ""));
        }
        let to_c = |text: &str| {
            CString::new(text)
                .map_err(|_| Error::of_options(ffi::BAD_OPTIONS, "an option holds a NUL"))
        };
        for (name, value) in &self.settings {
            let (name, value) = (to_c(name)?, to_c(value)?);
            let status = unsafe { ffi::umber_options_set(built.0, name.as_ptr(), value.as_ptr()) };
            if status != ffi::OK {
                let text = unsafe { ffi::umber_options_error(built.0) };
                return Err(Error::of_options(status, text.as_str()));
            }
        }
        if let Some(module) = self.linked_module {
            unsafe { ffi::umber_options_link(built.0, module.0) };
        }
        Ok(built)
    }
}

/// An `UmberOptions`, for the length of one call.
pub(crate) struct Built(Handle);

impl Built {
    pub fn parse(&self) -> Handle {
        unsafe { ffi::umber_options_for_parse(self.0) }
    }

    pub fn emit(&self) -> Handle {
        unsafe { ffi::umber_options_for_emit(self.0) }
    }
}

impl Drop for Built {
    fn drop(&mut self) {
        unsafe { ffi::umber_options_free(self.0) }
    }
}
