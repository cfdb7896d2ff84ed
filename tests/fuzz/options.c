// A libFuzzer target for options files: what they set is then used to compile a fixed shader.
#include "harness.h"

enum { LARGEST_FILE = 4096, TRIES = 16 };

static const char shader[] =
    "override scale: f32 = 2; @id(7) override size = 4u;"
    "struct Varying { @builtin(position) at: vec4f, @location(0) uv: vec2f,"
    "                 @location(3) @interpolate(flat) layer: u32 }"
    "var<immediate> shift: vec4f;"
    "var<workgroup> tile: array<u32, size>;"
    "@group(0) @binding(0) var<uniform> view: mat4x4f;"
    "@group(0) @binding(1) var<storage, read_write> data: array<u32>;"
    "@group(1) @binding(0) var image: texture_2d_array<f32>;"
    "@group(1) @binding(1) var smoothing: sampler;"
    "@group(1) @binding(2) var video: texture_external;"
    "@group(2) @binding(0) var stored: texture_storage_2d<r32uint, read>;"
    "@vertex fn vertex(@location(0) at: vec4f, @builtin(vertex_index) v: u32,"
    "                  @builtin(instance_index) i: u32) -> Varying {"
    "    return Varying(view * at + shift, at.xy * scale, v + i); }"
    "@fragment fn fragment(given: Varying) -> @location(0) vec4f {"
    "    return textureSample(image, smoothing, given.uv, given.layer) +"
    "           textureSampleBaseClampToEdge(video, smoothing, given.uv); }"
    "@compute @workgroup_size(size) fn compute(@builtin(num_workgroups) count: vec3u,"
    "                                          @builtin(global_invocation_id) id: vec3u) {"
    "    tile[id.x] = textureLoad(stored, id.xy).x / count.y;"
    "    while data[id.x] < arrayLength(&data) { data[id.y] += tile[id.z]; } }";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    UmberOptions *options = umber_options_new(NULL);
    if (umber_options_read(options, (UmberBytes){data, size}) == UMBER_OK) {
        UmberParseOptions parse = *umber_options_for_parse(options);
        UmberEmitOptions emit = *umber_options_for_emit(options);
        if (!emit.entry_point && !emit.stage) emit.stage = UMBER_VERTEX + size % 3;
        emit.guard_spirv = true; // as it is for all WGSL
        fuzz_limit_device(&emit);
        UmberBytes source = {shader, sizeof shader - 1};
        umber_cache_key(source, &parse, &emit);
        UmberOutput *output;
        UmberStatus status = umber_compile(source, &parse, &emit, &output);
        fuzz_finish((UmberBytes){data, size}, &emit, status, output);
    } else {
        fuzz_require(*umber_options_error(options), "a failure with no message");
    }
    umber_options_free(options);
    return 0;
}

static bool is_readable(const uint8_t *data, size_t size) {
    UmberOptions *options = umber_options_new(NULL);
    UmberStatus status = umber_options_read(options, (UmberBytes){data, size});
    umber_options_free(options);
    return status == UMBER_OK;
}

// Mostly it looks for a mutant that can be read, so that the options reach the compiler.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static uint8_t original[LARGEST_FILE];
    if (size > sizeof original || pick(&seed, 4) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    memcpy(original, data, size);
    for (int tries = 0; tries < TRIES; tries++) {
        size_t mutated = LLVMFuzzerMutate(data, size, capacity);
        if (is_readable(data, mutated)) return mutated;
        memcpy(data, original, size);
    }
    return size;
}

// The lines of one file, and then those of another.
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *data, size_t capacity,
                                 unsigned seed) {
    (void)seed;
    if (first_size + 1 + second_size > capacity) return 0;
    memcpy(data, first, first_size);
    data[first_size] = '\n';
    memcpy(data + first_size + 1, second, second_size);
    return first_size + 1 + second_size;
}
