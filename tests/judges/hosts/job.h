// A job as device.py sends it; jobs.py says what the fields mean. Pointers lead into the request.
//
// The reply is an empty error, the contents of each buffer and then each texture that is read
// back, and optionally two times for each pass: to create its pipeline, and to run.
#ifndef UMBER_TESTS_JOB_H
#define UMBER_TESTS_JOB_H

#include "wire.h"

#define JOB_NONE UINT32_MAX
enum { JOB_MAX_RESOURCES = 128, JOB_MAX_PASSES = 16, JOB_MAX_TARGETS = 8, JOB_MAX_INPUTS = 32 };

typedef enum {
    JOB_UNIFORM,
    JOB_READ,
    JOB_WRITE,
    JOB_SAMPLED,
    JOB_READ_ONLY,
    JOB_WRITE_ONLY,
    JOB_READ_WRITE,
    JOB_SAMPLER,
    JOB_CONSTANTS,
} JobKind;
typedef enum { JOB_1D, JOB_2D, JOB_2D_ARRAY, JOB_CUBE, JOB_CUBE_ARRAY, JOB_3D } JobDimension;
typedef enum { JOB_FLOAT, JOB_UINT, JOB_SINT, JOB_DEPTH } JobSampleType;
enum { JOB_USE_SAMPLED = 1, JOB_USE_STORAGE = 2, JOB_USE_TARGET = 4 };

typedef struct {
    const char *name;
    uint32_t native, texel_size;
    JobSampleType type;
} JobFormat;

typedef struct {
    WireBytes data;
    bool read_back;
} JobBuffer;

typedef struct {
    JobFormat format;
    JobDimension dimension;
    uint32_t width, height, depth, levels, samples, usage;
    WireBytes data;
    bool read_back;
} JobTexture;

// Address modes, comparisons and topologies are in Vulkan's order.
typedef struct {
    uint32_t linear, address, compare; // compare may be JOB_NONE
} JobSampler;

typedef struct {
    uint32_t group, binding;
    JobKind kind;
    uint32_t element_count;
    const uint32_t *elements; // indices of buffers, textures or samplers
    uint32_t declared_count, offset, size, stride;
    JobFormat format;
} JobBinding;

typedef struct {
    uint32_t texture, clears;
    float clear[4];
    uint32_t source_factor, destination_factor; // JOB_NONE without blending
} JobTarget;

typedef struct {
    uint32_t buffer, stride, per_instance;
} JobVertices;

typedef struct {
    uint32_t slot, location;
    JobFormat format;
    uint32_t offset;
} JobAttribute;

typedef struct {
    uint32_t target_count, vertices_count, attribute_count;
    JobTarget targets[JOB_MAX_TARGETS];
    uint32_t depth_texture, depth_clears, depth_compare; // the texture may be JOB_NONE
    float depth_clear;
    JobVertices vertices[JOB_MAX_INPUTS];
    JobAttribute attributes[JOB_MAX_INPUTS];
    uint32_t index_buffer; // or JOB_NONE
    uint32_t count, instances, first_vertex, first_instance, topology;
    const char *semantic;
} JobDraw;

typedef struct {
    WireBytes code;
    const char *entry;
} JobShader;

typedef struct {
    bool is_draw;
    JobShader shaders[2]; // compute, or vertex and fragment
    uint32_t binding_count;
    JobBinding bindings[JOB_MAX_RESOURCES];
    uint32_t repeats;
    WireBytes extra;
    uint32_t groups[3];
    JobDraw draw;
} JobPass;

typedef struct {
    uint32_t buffer_count, texture_count, sampler_count, pass_count;
    JobBuffer buffers[JOB_MAX_RESOURCES];
    JobTexture textures[JOB_MAX_RESOURCES];
    JobSampler samplers[JOB_MAX_RESOURCES];
    JobPass passes[JOB_MAX_PASSES];
} Job;

static inline uint32_t job_level_length(uint32_t length, uint32_t level) {
    return length >> level ? length >> level : 1;
}

static inline uint32_t job_read_count(uint32_t limit) {
    uint32_t count = wire_word();
    if (count > limit) wire_fail("holding so long a list", (long)count);
    return count;
}

// Reads a structure that consists of words and floats alone.
static inline void job_read_words(void *words, size_t size) {
    memcpy(words, wire_cursor, size);
    wire_cursor += size / 4;
}

static inline JobFormat job_read_format(void) {
    JobFormat format;
    format.name = wire_bytes().data;
    format.native = wire_word();
    format.texel_size = wire_word();
    format.type = wire_word();
    return format;
}

static inline void job_read_texture(JobTexture *texture) {
    texture->format = job_read_format();
    texture->dimension = wire_word();
    texture->width = wire_word();
    texture->height = wire_word();
    texture->depth = wire_word();
    texture->levels = wire_word();
    texture->samples = wire_word();
    texture->usage = wire_word();
    texture->data = wire_bytes();
    texture->read_back = wire_word();
}

static inline void job_read_binding(JobBinding *binding) {
    binding->group = wire_word();
    binding->binding = wire_word();
    binding->kind = wire_word();
    binding->element_count = wire_word();
    binding->elements = wire_cursor;
    wire_cursor += binding->element_count;
    binding->declared_count = wire_word();
    binding->offset = wire_word();
    binding->size = wire_word();
    binding->stride = wire_word();
    binding->format = job_read_format();
}

static inline void job_read_draw(JobDraw *draw) {
    draw->target_count = job_read_count(JOB_MAX_TARGETS);
    job_read_words(draw->targets, draw->target_count * sizeof(JobTarget));
    draw->depth_texture = wire_word();
    draw->depth_clears = wire_word();
    draw->depth_clear = wire_float();
    draw->depth_compare = wire_word();
    draw->vertices_count = job_read_count(JOB_MAX_INPUTS);
    job_read_words(draw->vertices, draw->vertices_count * sizeof(JobVertices));
    draw->attribute_count = job_read_count(JOB_MAX_INPUTS);
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        draw->attributes[i].slot = wire_word();
        draw->attributes[i].location = wire_word();
        draw->attributes[i].format = job_read_format();
        draw->attributes[i].offset = wire_word();
    }
    draw->index_buffer = wire_word();
    draw->count = wire_word();
    draw->instances = wire_word();
    draw->first_vertex = wire_word();
    draw->first_instance = wire_word();
    draw->topology = wire_word();
    draw->semantic = wire_bytes().data;
}

static inline void job_read_pass(JobPass *pass) {
    uint32_t shader_count = job_read_count(2);
    pass->is_draw = shader_count == 2;
    for (uint32_t i = 0; i < shader_count; i++) {
        pass->shaders[i].code = wire_bytes();
        pass->shaders[i].entry = wire_bytes().data;
    }
    pass->binding_count = job_read_count(JOB_MAX_RESOURCES);
    for (uint32_t i = 0; i < pass->binding_count; i++)
        job_read_binding(&pass->bindings[i]);
    pass->repeats = wire_word();
    pass->extra = wire_bytes();
    if (pass->is_draw)
        job_read_draw(&pass->draw);
    else
        job_read_words(pass->groups, sizeof pass->groups);
}

// Waits for the next job. False when there is none.
static inline bool job_receive(Job *job) {
    if (!wire_receive()) return false;
    job->buffer_count = job_read_count(JOB_MAX_RESOURCES);
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        job->buffers[i].data = wire_bytes();
        job->buffers[i].read_back = wire_word();
    }
    job->texture_count = job_read_count(JOB_MAX_RESOURCES);
    for (uint32_t i = 0; i < job->texture_count; i++)
        job_read_texture(&job->textures[i]);
    job->sampler_count = job_read_count(JOB_MAX_RESOURCES);
    job_read_words(job->samplers, job->sampler_count * sizeof(JobSampler));
    job->pass_count = job_read_count(JOB_MAX_PASSES);
    for (uint32_t i = 0; i < job->pass_count; i++)
        job_read_pass(&job->passes[i]);
    return true;
}

#endif
