// Microsoft's validator, DXC and FXC as a host, for Wine. The one argument is the DLLs' folder.
#define COBJMACROS
#include <d3dcompiler.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "wire.h"

enum { VALIDATE, DISASSEMBLE, COMPILE_DXC, COMPILE_FXC };
enum { VALIDATOR_IN_PLACE_EDIT = 1, MAX_ARGUMENTS = 64 };

// The parts of dxcapi.h that are used here; MinGW does not have it. An IDxcBlob is an ID3DBlob.
#define UNKNOWN_METHODS                                                                            \
    void *QueryInterface, *AddRef;                                                                 \
    ULONG (*Release)(void *self)

typedef struct {
    const void *data;
    SIZE_T size;
    UINT encoding;
} DxcBuffer;

typedef struct {
    const struct {
        UNKNOWN_METHODS;
        HRESULT (*GetStatus)(void *self, HRESULT *status);
        HRESULT (*GetResult)(void *self, ID3DBlob **result);
        HRESULT (*GetErrorBuffer)(void *self, ID3DBlob **errors);
    } * methods;
} DxcResult;

typedef struct {
    const struct {
        UNKNOWN_METHODS;
        HRESULT(*Compile)
        (void *self, const DxcBuffer *source, WCHAR **arguments, UINT32 count, void *includes,
         REFIID iid, DxcResult **result);
        HRESULT (*Disassemble)(void *self, const DxcBuffer *code, REFIID iid, DxcResult **result);
    } * methods;
} DxcCompiler;

typedef struct {
    const struct {
        UNKNOWN_METHODS;
        HRESULT (*Validate)(void *self, ID3DBlob *shader, UINT32 flags, DxcResult **result);
    } * methods;
} DxcValidator;

static const GUID compiler_class = {
    0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID compiler_interface = {
    0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID validator_class = {
    0x8ca3e215, 0xf728, 0x4cf3, {0x8c, 0xdd, 0x88, 0xaf, 0x91, 0x75, 0x87, 0xa1}};
static const GUID validator_interface = {
    0xa6e82bd2, 0x1fd7, 0x4826, {0x98, 0x11, 0x28, 0x57, 0xe7, 0x97, 0xf4, 0x9a}};
static const GUID result_interface = {
    0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static DxcCompiler *compiler;
static DxcValidator *validator;
static pD3DCompile fxc_compile;
static HRESULT (*create_blob)(SIZE_T size, ID3DBlob **blob);

static void check(HRESULT status, const char *what) {
    if (FAILED(status)) wire_fail(what, status);
}

static double now(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

static void release_blob(ID3DBlob *blob) {
    if (blob) ID3D10Blob_Release(blob);
}

static void reply_blob(ID3DBlob *blob) {
    if (blob)
        wire_reply(ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob));
    else
        wire_reply_text("");
}

// Replies with the error (the messages, if the call failed), the output and the messages.
static void reply_outcome(HRESULT status, ID3DBlob *output, ID3DBlob *messages) {
    if (SUCCEEDED(status))
        wire_reply_text("");
    else if (messages && ID3D10Blob_GetBufferSize(messages))
        reply_blob(messages);
    else
        wire_reply_text("failed without a message");
    reply_blob(output);
    reply_blob(messages);
    release_blob(output);
    release_blob(messages);
}

static void reply_result(DxcResult *result) {
    HRESULT status;
    ID3DBlob *output = NULL, *messages = NULL;
    check(result->methods->GetStatus(result, &status), "GetStatus");
    result->methods->GetResult(result, &output);
    result->methods->GetErrorBuffer(result, &messages);
    reply_outcome(status, output, messages);
    result->methods->Release(result);
}

// The output is the container as the validator signed it.
static void validate(WireBytes container) {
    ID3DBlob *blob;
    DxcResult *result;
    check(create_blob(container.size, &blob), "D3DCreateBlob");
    memcpy(ID3D10Blob_GetBufferPointer(blob), container.data, container.size);
    check(validator->methods->Validate(validator, blob, VALIDATOR_IN_PLACE_EDIT, &result),
          "Validate");
    reply_result(result);
    release_blob(blob);
}

static void disassemble(WireBytes container) {
    DxcBuffer buffer = {container.data, container.size, 0};
    DxcResult *result;
    check(compiler->methods->Disassemble(compiler, &buffer, &result_interface, &result),
          "Disassemble");
    reply_result(result);
}

static void compile_dxc(WireBytes source) {
    DxcBuffer buffer = {source.data, source.size, CP_UTF8};
    WCHAR *arguments[MAX_ARGUMENTS];
    uint32_t runs = wire_word();
    uint32_t count = wire_word();
    if (count > MAX_ARGUMENTS || runs == 0) wire_fail("reading the arguments", 0);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = wire_bytes().data;

    DxcResult *result = NULL;
    double best = 1e9;
    while (runs--) {
        if (result) result->methods->Release(result);
        double start = now();
        check(compiler->methods->Compile(compiler, &buffer, arguments, count, NULL,
                                         &result_interface, &result),
              "Compile");
        double seconds = now() - start;
        if (seconds < best) best = seconds;
    }
    reply_result(result);
    wire_reply_seconds(best);
}

static void compile_fxc(WireBytes source) {
    const char *entry = wire_bytes().data;
    const char *profile = wire_bytes().data;
    uint32_t flags = wire_word();
    ID3DBlob *code = NULL, *messages = NULL;
    double start = now();
    HRESULT status = fxc_compile(source.data, source.size, "shader.hlsl", NULL, NULL, entry,
                                 profile, flags, 0, &code, &messages);
    double seconds = now() - start;
    reply_outcome(status, code, messages);
    wire_reply_seconds(seconds);
}

typedef void (*Function)(void);

static Function load_function(const char *folder, const char *library, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, library);
    HMODULE module = LoadLibraryA(path);
    if (!module) wire_fail(path, (long)GetLastError());
    return (Function)GetProcAddress(module, name);
}

static void load_compilers(const char *folder) {
    typedef HRESULT (*Create)(REFCLSID, REFIID, void *);
    typedef HRESULT (*CreateBlob)(SIZE_T, ID3DBlob **);
    Create create = (Create)load_function(folder, "dxcompiler.dll", "DxcCreateInstance");
    check(create(&compiler_class, &compiler_interface, &compiler), "making the compiler");
    check(create(&validator_class, &validator_interface, &validator), "making the validator");
    fxc_compile = (pD3DCompile)load_function(folder, "d3dcompiler_47.dll", "D3DCompile");
    create_blob = (CreateBlob)load_function(folder, "d3dcompiler_47.dll", "D3DCreateBlob");
}

// Keeps Wine from starting its debugger when a compiler crashes.
static LONG WINAPI report_crash(EXCEPTION_POINTERS *exception) {
    wire_fail("the compiler crashed: it", (long)exception->ExceptionRecord->ExceptionCode);
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    SetUnhandledExceptionFilter(report_crash);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    load_compilers(argv[1]);
    while (wire_receive()) {
        uint32_t command = wire_word();
        WireBytes input = wire_bytes();
        switch (command) {
        case VALIDATE: validate(input); break;
        case DISASSEMBLE: disassemble(input); break;
        case COMPILE_DXC: compile_dxc(input); break;
        case COMPILE_FXC: compile_fxc(input); break;
        default: wire_fail("reading the command", (long)command);
        }
        wire_end_reply();
    }
    return 0;
}
