// Runs jobs on OpenGL 4.5 through EGL, which compiles the ES versions of GLSL too.
//
// A binding's number is its GL binding or unit, and its group is ignored. Shaders are expected to
// flip Y, which puts rows and winding as WebGPU has them. A 1D texture is a 2D one with one row.
// `extra` has a name for each binding, or an empty one where the GLSL itself says where it is.
// Constants are an array of uint, which always goes by name.
#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include "job.h"

// How the texels or attributes of a format are passed. opengl.py packs these into one word.
typedef struct {
    GLenum internal, layout, type;
    GLint channels;
} Format;

static Job job;
static GLuint buffers[JOB_MAX_RESOURCES], textures[JOB_MAX_RESOURCES], samplers[JOB_MAX_RESOURCES];
static char error[4096];

static Format unpack_format(JobFormat format) {
    static const GLenum layouts[2][4] = {
        {GL_RED, GL_RG, GL_RGB, GL_RGBA},
        {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER}};
    Format unpacked = {format.native & 0xFFFF, 0, GL_BYTE + (format.native >> 16 & 0xF),
                       (GLint)(format.native >> 20)};
    bool integer = format.type == JOB_UINT || format.type == JOB_SINT;
    unpacked.layout =
        format.type == JOB_DEPTH ? GL_DEPTH_COMPONENT : layouts[integer][unpacked.channels - 1];
    if (unpacked.internal == GL_RGB10_A2 || unpacked.internal == GL_RGB10_A2UI)
        unpacked.type = GL_UNSIGNED_INT_2_10_10_10_REV;
    if (unpacked.internal == GL_R11F_G11F_B10F) unpacked.type = GL_UNSIGNED_INT_10F_11F_11F_REV;
    return unpacked;
}

// As storage, BGRA is plain bytes that the shader swizzles.
static Format texture_format(const JobTexture *texture) {
    Format format = unpack_format(texture->format);
    if (texture->format.name[0] == 'b' && !(texture->usage & JOB_USE_STORAGE))
        format.layout = GL_BGRA;
    return format;
}

// Resources

static bool is_flat(const JobTexture *texture) {
    return texture->dimension == JOB_1D || texture->dimension == JOB_2D;
}

static void copy_texture(uint32_t index, bool upload) {
    const JobTexture *texture = &job.textures[index];
    Format format = texture_format(texture);
    char *data = texture->data.data;
    for (uint32_t level = 0; level < texture->levels; level++) {
        uint32_t width = job_level_length(texture->width, level);
        uint32_t height = job_level_length(texture->height, level);
        uint32_t depth = job_level_length(texture->depth, texture->dimension == JOB_3D ? level : 0);
        uint32_t size = width * height * depth * texture->format.texel_size;
        if (!upload)
            glGetTextureImage(textures[index], level, format.layout, format.type, size, data);
        else if (is_flat(texture))
            glTextureSubImage2D(textures[index], level, 0, 0, width, height, format.layout,
                                format.type, data);
        else
            glTextureSubImage3D(textures[index], level, 0, 0, 0, width, height, depth,
                                format.layout, format.type, data);
        data += size;
    }
}

static void create_texture(uint32_t index) {
    static const GLenum targets[] = {GL_TEXTURE_2D,
                                     GL_TEXTURE_2D,
                                     GL_TEXTURE_2D_ARRAY,
                                     GL_TEXTURE_CUBE_MAP,
                                     GL_TEXTURE_CUBE_MAP_ARRAY,
                                     GL_TEXTURE_3D};
    const JobTexture *texture = &job.textures[index];
    GLenum format = texture_format(texture).internal;
    if (texture->samples > 1) {
        glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &textures[index]);
        glTextureStorage2DMultisample(textures[index], texture->samples, format, texture->width,
                                      texture->height, GL_TRUE);
        return;
    }
    glCreateTextures(targets[texture->dimension], 1, &textures[index]);
    GLuint name = textures[index];
    if (is_flat(texture) || texture->dimension == JOB_CUBE)
        glTextureStorage2D(name, texture->levels, format, texture->width, texture->height);
    else
        glTextureStorage3D(name, texture->levels, format, texture->width, texture->height,
                           texture->depth);
    // With no sampler, an integer texture is complete only if it does not filter.
    glTextureParameteri(name, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTextureParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    copy_texture(index, true);
}

static void create_sampler(uint32_t index) {
    static const GLint modes[] = {GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP_TO_EDGE};
    JobSampler sampler = job.samplers[index];
    glCreateSamplers(1, &samplers[index]);
    GLuint name = samplers[index];
    glSamplerParameteri(name, GL_TEXTURE_MAG_FILTER, sampler.linear ? GL_LINEAR : GL_NEAREST);
    glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER,
                        sampler.linear ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST_MIPMAP_NEAREST);
    glSamplerParameteri(name, GL_TEXTURE_WRAP_S, modes[sampler.address]);
    glSamplerParameteri(name, GL_TEXTURE_WRAP_T, modes[sampler.address]);
    glSamplerParameteri(name, GL_TEXTURE_WRAP_R, modes[sampler.address]);
    if (sampler.compare == JOB_NONE) return;
    glSamplerParameteri(name, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glSamplerParameteri(name, GL_TEXTURE_COMPARE_FUNC, GL_NEVER + sampler.compare);
}

static void bind_element(const JobBinding *binding, uint32_t element) {
    uint32_t resource = binding->elements[element], unit = binding->binding + element;
    switch (binding->kind) {
    case JOB_CONSTANTS: break;
    case JOB_UNIFORM:
        glBindBufferRange(GL_UNIFORM_BUFFER, unit, buffers[resource], binding->offset,
                          binding->size);
        break;
    case JOB_READ:
    case JOB_WRITE:
        glBindBufferRange(GL_SHADER_STORAGE_BUFFER, unit, buffers[resource], binding->offset,
                          binding->size);
        break;
    case JOB_SAMPLED: glBindTextureUnit(unit, textures[resource]); break;
    case JOB_SAMPLER: glBindSampler(unit, samplers[resource]); break;
    default:
        glBindImageTexture(unit, textures[resource], 0, GL_TRUE, 0, GL_READ_WRITE,
                           texture_format(&job.textures[resource]).internal);
    }
}

// Passes

// Leaves the driver's log in `error` if it refuses.
static GLuint create_program(const JobPass *pass) {
    GLuint program = glCreateProgram();
    GLint succeeded = true;
    for (int i = 0; i <= pass->is_draw && succeeded; i++) {
        GLenum stage = i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER;
        GLuint shader = glCreateShader(pass->is_draw ? stage : GL_COMPUTE_SHADER);
        const char *code = pass->shaders[i].code.data;
        glShaderSource(shader, 1, &code, NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
        if (!succeeded) glGetShaderInfoLog(shader, sizeof error, NULL, error);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    if (!succeeded) return program;
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &succeeded);
    if (!succeeded) glGetProgramInfoLog(program, sizeof error, NULL, error);
    return program;
}

static void bind_by_name(GLuint program, const JobBinding *binding, const char *name) {
    if (binding->kind == JOB_UNIFORM) {
        GLuint block = glGetUniformBlockIndex(program, name);
        if (block != GL_INVALID_INDEX) glUniformBlockBinding(program, block, binding->binding);
    } else if (binding->kind == JOB_SAMPLED) {
        glUniform1i(glGetUniformLocation(program, name), (GLint)binding->binding);
    } else if (binding->kind == JOB_CONSTANTS) {
        glUniform1uiv(glGetUniformLocation(program, name), binding->size / 4,
                      job.buffers[binding->elements[0]].data.data);
    }
}

static void bind_resources(GLuint program, const JobPass *pass) {
    glBindSamplers(0, 32, NULL);
    wire_cursor = pass->extra.data;
    for (uint32_t i = 0; i < pass->binding_count; i++) {
        const char *name = wire_bytes().data;
        if (*name) bind_by_name(program, &pass->bindings[i], name);
        for (uint32_t element = 0; element < pass->bindings[i].element_count; element++)
            bind_element(&pass->bindings[i], element);
    }
}

static void attach_target(uint32_t index, const JobTarget *target) {
    static const GLenum factors[] = {GL_ZERO,       GL_ONE,
                                     GL_SRC_ALPHA,  GL_ONE_MINUS_SRC_ALPHA,
                                     GL_SRC1_COLOR, GL_ONE_MINUS_SRC1_COLOR,
                                     GL_SRC1_ALPHA, GL_ONE_MINUS_SRC1_ALPHA};
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + index, textures[target->texture],
                         0);
    if (target->source_factor == JOB_NONE) {
        glDisablei(GL_BLEND, index);
        return;
    }
    glEnablei(GL_BLEND, index);
    glBlendFunci(index, factors[target->source_factor], factors[target->destination_factor]);
}

static void clear_target(GLint index, const JobTarget *target) {
    GLuint integers[4];
    for (int i = 0; i < 4; i++)
        integers[i] = (GLuint)(int64_t)target->clear[i];
    switch (job.textures[target->texture].format.type) {
    case JOB_UINT: glClearBufferuiv(GL_COLOR, index, integers); break;
    case JOB_SINT: glClearBufferiv(GL_COLOR, index, (GLint *)integers); break;
    default: glClearBufferfv(GL_COLOR, index, target->clear);
    }
}

static void set_up_framebuffer(const JobDraw *draw) {
    GLenum attachments[JOB_MAX_TARGETS];
    for (uint32_t i = 0; i < draw->target_count; i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + i;
        attach_target(i, &draw->targets[i]);
    }
    glDrawBuffers(draw->target_count, attachments);
    glDisable(GL_DEPTH_TEST);
    if (draw->depth_texture != JOB_NONE) {
        glFramebufferTexture(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, textures[draw->depth_texture], 0);
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_NEVER + draw->depth_compare);
        if (draw->depth_clears) glClearBufferfv(GL_DEPTH, 0, &draw->depth_clear);
    }
    for (uint32_t i = 0; i < draw->target_count; i++)
        if (draw->targets[i].clears) clear_target((GLint)i, &draw->targets[i]);
    const JobTexture *frame =
        &job.textures[draw->target_count ? draw->targets[0].texture : draw->depth_texture];
    glViewport(0, 0, frame->width, frame->height);
}

static void set_up_vertices(const JobDraw *draw) {
    for (uint32_t i = 0; i < draw->vertices_count; i++) {
        glBindVertexBuffer(i, buffers[draw->vertices[i].buffer], 0, draw->vertices[i].stride);
        glVertexBindingDivisor(i, draw->vertices[i].per_instance);
    }
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        JobAttribute attribute = draw->attributes[i];
        Format format = unpack_format(attribute.format);
        glEnableVertexAttribArray(attribute.location);
        glVertexAttribBinding(attribute.location, attribute.slot);
        if (attribute.format.type == JOB_FLOAT)
            glVertexAttribFormat(attribute.location, format.channels, format.type, GL_TRUE,
                                 attribute.offset);
        else
            glVertexAttribIFormat(attribute.location, format.channels, format.type,
                                  attribute.offset);
    }
}

// A plane that is enabled and never written clips at random, so the code decides which are.
static void enable_clip_planes(const char *vertex_code) {
    const char *declaration = strstr(vertex_code, "float gl_ClipDistance[");
    long count = declaration ? strtol(strchr(declaration, '[') + 1, NULL, 10) : 0;
    for (int i = 0; i < 8; i++)
        (i < count ? glEnable : glDisable)(GL_CLIP_DISTANCE0 + i);
}

static void run_draw(const JobPass *pass) {
    static const GLenum topologies[] = {GL_POINTS, GL_LINES, GL_LINE_STRIP, GL_TRIANGLES,
                                        GL_TRIANGLE_STRIP};
    const JobDraw *draw = &pass->draw;
    GLuint framebuffer, vertex_array;
    glCreateFramebuffers(1, &framebuffer);
    glCreateVertexArrays(1, &vertex_array);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindVertexArray(vertex_array);
    set_up_framebuffer(draw);
    set_up_vertices(draw);
    enable_clip_planes(pass->shaders[0].code.data);
    GLenum topology = topologies[draw->topology];
    if (draw->index_buffer == JOB_NONE) {
        glDrawArraysInstancedBaseInstance(topology, draw->first_vertex, draw->count,
                                          draw->instances, draw->first_instance);
    } else {
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[draw->index_buffer]);
        glDrawElementsInstancedBaseVertexBaseInstance(topology, draw->count, GL_UNSIGNED_INT, NULL,
                                                      draw->instances, draw->first_vertex,
                                                      draw->first_instance);
    }
    glDeleteVertexArrays(1, &vertex_array);
    glDeleteFramebuffers(1, &framebuffer);
}

static void run_pass(const JobPass *pass) {
    GLuint program = create_program(pass);
    if (!*error) {
        glUseProgram(program);
        bind_resources(program, pass);
        if (pass->is_draw)
            run_draw(pass);
        else
            glDispatchCompute(pass->groups[0], pass->groups[1], pass->groups[2]);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    }
    glDeleteProgram(program);
}

static void run_job(void) {
    *error = 0;
    glCreateBuffers(job.buffer_count, buffers);
    for (uint32_t i = 0; i < job.buffer_count; i++)
        glNamedBufferData(buffers[i], job.buffers[i].data.size, job.buffers[i].data.data,
                          GL_DYNAMIC_COPY);
    for (uint32_t i = 0; i < job.texture_count; i++)
        create_texture(i);
    for (uint32_t i = 0; i < job.sampler_count; i++)
        create_sampler(i);
    for (uint32_t i = 0; i < job.pass_count && !*error; i++)
        run_pass(&job.passes[i]);

    wire_reply_text(error);
    for (uint32_t i = 0; i < job.buffer_count; i++) {
        WireBytes data = job.buffers[i].data;
        if (!job.buffers[i].read_back) continue;
        glGetNamedBufferSubData(buffers[i], 0, data.size, data.data);
        wire_reply(data.data, data.size);
    }
    for (uint32_t i = 0; i < job.texture_count; i++) {
        if (!job.textures[i].read_back) continue;
        copy_texture(i, false);
        wire_reply(job.textures[i].data.data, job.textures[i].data.size);
    }
    wire_end_reply();
    glDeleteBuffers(job.buffer_count, buffers);
    glDeleteTextures(job.texture_count, textures);
    glDeleteSamplers(job.sampler_count, samplers);
}

static void note_error(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                       const GLchar *message, const void *user) {
    (void)id, (void)severity, (void)user;
    if (source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR && !*error)
        snprintf(error, sizeof error, "%.*s", length, message);
}

static void create_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        wire_fail("starting EGL", eglGetError());
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION,
                              4,
                              EGL_CONTEXT_MINOR_VERSION,
                              5,
                              EGL_CONTEXT_OPENGL_DEBUG,
                              EGL_TRUE,
                              EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        wire_fail("creating a context", eglGetError());

    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(note_error, NULL);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glDisable(GL_DITHER);
    glFrontFace(GL_CW);
    glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
}

int main(void) {
    create_context();
    while (job_receive(&job))
        run_job();
    return 0;
}
