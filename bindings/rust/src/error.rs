//! Messages, and the error that holds them.

use crate::ffi::{self, Slice, Text};
use crate::{Module, Output};
use std::os::raw::c_int;
use std::{fmt, slice};

/// How grave a message is.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Severity {
    Error,
    Warning,
    Info,
    /// Explains the nearest message before it that is not a note.
    Note,
}

/// A place in the source.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// In bytes.
    pub offset: u32,
    /// In bytes.
    pub length: u32,
    /// From 1. It is 0 where there is no place, and in SPIR-V.
    pub line: u32,
    /// From 1, in code points.
    pub column: u32,
    /// As `GPUCompilationMessage` counts.
    pub utf16_offset: u32,
    /// As `GPUCompilationMessage` counts.
    pub utf16_length: u32,
    /// As `GPUCompilationMessage` counts.
    pub utf16_column: u32,
}

/// An error, a warning or a note. It displays with its place and an excerpt of the source.
#[repr(C)]
#[derive(Debug)]
pub struct Message {
    /// How grave it is.
    pub severity: Severity,
    text: Text,
    file: Text,
    /// What it is about.
    pub place: Place,
    source_line: Text,
    carets: Text,
}

impl Message {
    /// The sentence alone.
    pub fn text(&self) -> &str {
        self.text.as_str()
    }
}

fn write_messages(formatter: &mut fmt::Formatter, messages: &[Message]) -> fmt::Result {
    let text = ffi::format(|buffer, capacity| unsafe {
        ffi::umber_format_messages(Slice::new(messages), ffi::PLAIN_TEXT, buffer, capacity)
    });
    formatter.write_str(text.trim_end())
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write_messages(formatter, slice::from_ref(self))
    }
}

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader is at fault, or does not fit the pipeline or the target.
    Invalid,
    /// The shader is over a limit or the budget.
    Limit,
    /// Memory ran out.
    NoMemory,
    /// The options are wrong in themselves, or misname the entry point.
    BadOptions,
}

enum Cause {
    Module(Module),
    Output(Output),
    Options(String),
}

/// A failed call. It displays as the command would print it.
pub struct Error {
    kind: ErrorKind,
    cause: Cause,
}

impl Error {
    fn new(status: c_int, cause: Cause) -> Self {
        let kind = match status {
            ffi::INVALID => ErrorKind::Invalid,
            ffi::LIMIT => ErrorKind::Limit,
            ffi::NO_MEMORY => ErrorKind::NoMemory,
            _ => ErrorKind::BadOptions,
        };
        Self { kind, cause }
    }

    pub(crate) fn of_module(status: c_int, module: Module) -> Self {
        Self::new(status, Cause::Module(module))
    }

    pub(crate) fn of_output(status: c_int, output: Output) -> Self {
        Self::new(status, Cause::Output(output))
    }

    pub(crate) fn of_options(status: c_int, text: impl Into<String>) -> Self {
        Self::new(status, Cause::Options(text.into()))
    }

    /// Why the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The compiler's messages. There are none if an option could not be read.
    pub fn messages(&self) -> &[Message] {
        match &self.cause {
            Cause::Module(module) => module.messages(),
            Cause::Output(output) => output.messages(),
            Cause::Options(_) => &[],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.cause {
            _ if self.kind == ErrorKind::NoMemory => formatter.write_str("out of memory"),
            Cause::Options(text) => formatter.write_str(text),
            _ => write_messages(formatter, self.messages()),
        }
    }
}

/// The same as `Display`, so that `unwrap` and a failed `main` show the excerpt.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
