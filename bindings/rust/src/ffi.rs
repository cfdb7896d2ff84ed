//! The functions of umber.h, and the pointers that its structs hold.

use crate::{EntryPoint, Message, Reflection};
use std::ffi::CStr;
use std::os::raw::{c_char, c_int, c_void};
use std::{fmt, ptr, slice};

pub const OK: c_int = 0;
pub const INVALID: c_int = 1;
pub const LIMIT: c_int = 2;
pub const NO_MEMORY: c_int = 3;
pub const BAD_OPTIONS: c_int = 4;

pub const PLAIN_TEXT: c_int = 0;

/// A pointer and a count, such as `UmberBytes`.
#[repr(C)]
pub struct Slice<T> {
    items: *const T,
    count: usize,
}

impl<T> Slice<T> {
    pub fn new(items: &[T]) -> Self {
        Self { items: items.as_ptr(), count: items.len() }
    }

    /// # Safety
    /// The items must live for `'a`.
    pub unsafe fn get<'a>(&self) -> &'a [T] {
        items(self.items, self.count)
    }
}

/// # Safety
/// The items must live for `'a`. With none, the pointer may be null.
pub unsafe fn items<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        &[]
    } else {
        slice::from_raw_parts(first, count)
    }
}

/// A string of the library's, or null. It lives as long as the struct that holds it.
#[repr(transparent)]
pub struct Text(*const c_char);

// SAFETY: the string never changes.
unsafe impl Send for Text {}
unsafe impl Sync for Text {}

impl Text {
    pub fn get(&self) -> Option<&str> {
        // SAFETY: only the library makes these, and no struct that holds one can be copied out.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) })?;
        Some(text.to_str().unwrap_or("\u{FFFD}"))
    }

    pub fn as_str(&self) -> &str {
        self.get().unwrap_or_default()
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}

/// Calls one of the `umber_format_*` functions, given a buffer and its capacity.
pub fn format(write: impl Fn(*mut c_char, usize) -> usize) -> String {
    let mut bytes = vec![0u8; write(ptr::null_mut(), 0) + 1];
    write(bytes.as_mut_ptr().cast(), bytes.len());
    bytes.pop();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A module, an output, a cost, or options in one of their forms.
pub type Handle = *mut c_void;

extern "C" {
    pub fn umber_parse(source: Slice<u8>, options: Handle, module: &mut Handle) -> c_int;
    pub fn umber_module_messages(module: Handle) -> Slice<Message>;
    pub fn umber_module_entry_points(module: Handle) -> Slice<EntryPoint>;
    pub fn umber_module_free(module: Handle);

    pub fn umber_compile(
        source: Slice<u8>,
        parse: Handle,
        emit: Handle,
        output: &mut Handle,
    ) -> c_int;
    pub fn umber_emit(module: Handle, options: Handle, output: &mut Handle) -> c_int;
    pub fn umber_check(module: Handle, options: Handle, output: &mut Handle) -> c_int;
    pub fn umber_cost(module: Handle, options: Handle, output: &mut Handle) -> c_int;
    pub fn umber_cache_key(source: Slice<u8>, parse: Handle, emit: Handle) -> Key;

    pub fn umber_output_code(output: Handle) -> Slice<u8>;
    pub fn umber_output_messages(output: Handle) -> Slice<Message>;
    pub fn umber_output_listing(output: Handle) -> *const c_char;
    pub fn umber_output_root_signature(output: Handle) -> Slice<u8>;
    pub fn umber_output_reflection(output: Handle) -> *const Reflection;
    pub fn umber_output_cost(output: Handle) -> *const CostHead;
    pub fn umber_output_free(output: Handle);

    pub fn umber_format_messages(
        messages: Slice<Message>,
        style: c_int,
        buffer: *mut c_char,
        capacity: usize,
    ) -> usize;
    pub fn umber_format_reflection(
        reflection: *const Reflection,
        buffer: *mut c_char,
        capacity: usize,
    ) -> usize;
    pub fn umber_format_cost(cost: *const CostHead, buffer: *mut c_char, capacity: usize) -> usize;

    pub fn umber_options_new(allocator: Handle) -> Handle;
    pub fn umber_options_set(options: Handle, name: *const c_char, value: *const c_char) -> c_int;
    pub fn umber_options_error(options: Handle) -> Text;
    pub fn umber_options_link(options: Handle, module: Handle);
    pub fn umber_options_for_parse(options: Handle) -> Handle;
    pub fn umber_options_for_emit(options: Handle) -> Handle;
    pub fn umber_options_free(options: Handle);
}

#[repr(C)]
pub struct Key(pub [u8; 32]);

/// The first fields of `UmberCost`.
#[repr(C)]
pub struct CostHead {
    pub inlined_bytes: f64,
    pub shared_bytes: f64,
}
