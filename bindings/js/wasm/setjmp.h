// WebAssembly has no setjmp, so this stands in for the C library's header, and host.js unwinds
// with an exception. It is enough for the library's one use, in context_run:
//
//     if (setjmp(escape) == 0) work(argument);
//
// The host makes that call itself, inside a `try`, and a longjmp always goes to the innermost one.
#ifndef UMBER_WASM_SETJMP_H
#define UMBER_WASM_SETJMP_H

typedef char jmp_buf[1];

__attribute__((import_name("attempt"))) void host_attempt(void (*work)(void *), void *argument);
__attribute__((import_name("escape"))) _Noreturn void host_escape(void);

#define setjmp(buffer) (host_attempt(work, argument), 1)
#define longjmp(buffer, value) host_escape()

#endif
