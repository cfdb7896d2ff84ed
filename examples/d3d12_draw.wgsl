// A textured, tinted square for each instance.

struct Style {
    tint: vec4f,
}

struct Placement {
    first_center: vec2f,
    step: vec2f,
}

@group(0) @binding(0) var<uniform> style: Style;
@group(1) @binding(0) var pattern: texture_2d<f32>;
@group(1) @binding(1) var nearest: sampler;
var<immediate> placement: Placement;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn place(
    @location(0) offset: vec2f,
    @location(1) uv: vec2f,
    @builtin(instance_index) instance: u32,
) -> Corner {
    let center = placement.first_center + f32(instance) * placement.step;
    return Corner(vec4f(center + offset, 0, 1), uv);
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    return style.tint * textureSample(pattern, nearest, corner.uv);
}
