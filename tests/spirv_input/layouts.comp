// Bindings 4 to 6 and the push constants start with the reals. Binding 6 is compared whole.
struct Item { float f; mat3x2 m; vec3 v; float g[2]; };

layout(binding = 4, std140) uniform Padded {
    float scalars[5];
    mat2 two;
    layout(row_major) mat4x3 rows;
    layout(row_major) mat2x3 row_array[2];
    Item items[2];
    vec2 many[20];
} padded;

layout(binding = 5, scalar) uniform Packed {
    float first;
    vec4 straddles;
    vec3 triples[3];
    mat3 three;
    layout(row_major) Item item;
} tight;

struct Record { Item item; mat4 square; float long_array[18]; };
layout(binding = 6, scalar, row_major) buffer Records { float head; Record records[]; };

layout(push_constant) uniform Pushed {
    layout(offset = 48) vec2 later;
    layout(offset = 4) float earlier[3];
    layout(offset = 16, row_major) mat2x4 m;
} pushed;

void near(Item item) {
    near(item.f); near(item.m[0]); near(item.m[2]); near(item.v); near(item.g[1]);
}

void main() {
    uint i = word(0), j = word(1);
    near(padded.scalars[i % 5]); near(padded.two * real4(0).xy); near(padded.two[i % 2]);
    near(padded.rows * real4(0)); near(padded.rows[i % 4]); near(padded.rows[i % 4][j % 3]);
    near(padded.row_array[i % 2][j % 2]); near(padded.items[i % 2]);
    vec2 many[20] = padded.many;
    near(many[i % 20]);
    near(tight.straddles); near(tight.triples[i % 3]); near(tight.three * real4(0).xyz);
    near(tight.three[i % 3][j % 3]); near(tight.item); near(tight.straddles[i % 4]);
    near(pushed.later); near(pushed.earlier[i % 3]); near(pushed.m[j % 2]);

    put(records.length());
    Record record = records[ME];
    near(record.item); near(record.square[i % 4]); near(record.long_array[j % 18]);
    record.item = padded.items[j % 2];
    record.square = transpose(record.square);
    record.long_array[3] = 3;
    records[ME] = record;
    records[ME].square[i % 4] = real4(0);
    records[ME].item.m[j % 3][i % 2] = 5;
}
