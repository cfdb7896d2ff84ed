// Serialises a root signature of version 1.0, which every D3D12 device takes.
#ifndef UMBER_DXIL_ROOT_SIGNATURE_H
#define UMBER_DXIL_ROOT_SIGNATURE_H

#include "base/buffer.h"

// The contents of an RTS0 part. Every parameter is visible to every stage.
Text dxil_root_signature_part(Context *context, const UmberRootParameter *parameters, size_t count,
                              UmberStage stage);
// A signed container with that part alone.
Buffer dxil_root_signature_alone(Context *context, Text part);

#endif
