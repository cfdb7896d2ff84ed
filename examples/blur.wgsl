// One pass of a separable Gaussian blur. Each workgroup blurs 64 texels of a row or a column.

struct Settings {
    direction: vec2i, // (1, 0) or (0, 1)
    sigma: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var blurred: texture_storage_2d<rgba16float, write>;

const width = 64;
override radius = 8;

var<workgroup> texels: array<vec4f, width + 2 * radius>;

fn weight(distance: i32) -> f32 {
    let x = f32(distance) / settings.sigma;
    return exp(-0.5 * x * x);
}

@compute @workgroup_size(width)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    let along = settings.direction;
    let start = i32(group.x) * width * along + i32(group.y) * along.yx;
    let last = vec2i(textureDimensions(source)) - 1;

    for (var i = i32(index); i < width + 2 * radius; i += width) {
        texels[i] = textureLoad(source, clamp(start + (i - radius) * along, vec2(0), last), 0);
    }
    workgroupBarrier();

    var sum = vec4f();
    var total = 0.0;
    for (var distance = -radius; distance <= radius; distance++) {
        sum += texels[i32(index) + radius + distance] * weight(distance);
        total += weight(distance);
    }
    textureStore(blurred, start + i32(index) * along, sum / total);
}
