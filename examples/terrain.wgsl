// Shades a landscape. The source is short, but Direct3D inlines
// every call, and so compiles `noise` 72 times.

@group(0) @binding(0) var<uniform> sun: vec3f;

fn gradient(cell: vec2f) -> vec2f {
    var bits = bitcast<vec2u>(cell) * 1664525u + 1013904223u;
    bits += bits.yx * 1664525u;
    bits ^= bits >> vec2(16);
    bits += bits.yx * 1664525u;
    bits ^= bits >> vec2(16);
    return normalize(vec2f(bits) / 2147483648.0 - 1.0);
}

fn corner(cell: vec2f, inside: vec2f, offset: vec2f) -> f32 {
    return dot(gradient(cell + offset), inside - offset);
}

fn noise(point: vec2f) -> f32 {
    let cell = floor(point);
    let inside = point - cell;
    let blend = smoothstep(vec2f(0), vec2f(1), inside);
    let left = vec2(corner(cell, inside, vec2(0, 0)),
                    corner(cell, inside, vec2(0, 1)));
    let right = vec2(corner(cell, inside, vec2(1, 0)),
                     corner(cell, inside, vec2(1, 1)));
    let rows = mix(left, right, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

fn octaves(point: vec2f) -> f32 {
    return noise(point) + noise(point * 2) / 2
         + noise(point * 4) / 4 + noise(point * 8) / 8;
}

fn height(point: vec2f) -> f32 {
    let warp = vec2(octaves(point + 5.2), octaves(point - 1.3));
    return octaves(point + warp);
}

fn normal(point: vec2f) -> vec3f {
    let step = vec2(0.01, 0);
    let across = height(point - step.xy) - height(point + step.xy);
    let along = height(point - step.yx) - height(point + step.yx);
    return normalize(vec3(across, along, 2 * step.x));
}

@fragment
fn main(@location(0) point: vec2f) -> @location(0) vec4f {
    let ground = height(point);
    let shadow = saturate(1 + ground - height(point + sun.xy));
    let light = shadow * saturate(dot(normal(point), sun));
    let colour = mix(vec3(0.4, 0.25, 0.15), vec3(1), saturate(ground));
    return vec4(colour * light, 1);
}
