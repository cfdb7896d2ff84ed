// The GLSL target, for OpenGL, OpenGL ES and WebGL2.
#ifndef UMBER_GLSL_WRITE_H
#define UMBER_GLSL_WRITE_H

#include "lower/lower.h"

extern const LowerTarget glsl_target;

// Writes the entry point of a shader that was lowered for `glsl_target`, with combined samplers.
// Each resource's Global.name becomes the name by which a host looks it up.
Buffer glsl_write(Shader *shader);

#endif
