layout(binding = 6, scalar) buffer Narrow { u16vec3 triples[]; };
layout(binding = 4) uniform Constants { uint16_t first; i16vec2 pairs[4]; } constants;

void main() {
    uint16_t a = uint16_t(word(0)), b = triples[ME].y;
    int16_t s = int16_t(word(1)), t = constants.pairs[ME % 4].y;
    put(uint(a + b)); put(uint(a * b)); put(int(s / (t | 1s))); put(int(s >> (a & 15us)));
    put(int(min(s, t))); put(int(abs(s >> 1s))); put(s < t); put(uint(constants.first));
    put(pack32(u16vec2(a, b))); put(uint(unpack16(word(2)).y));
    float16_t h = float16_t(floor(real(0) * 8));
    near(float(h * 3.0hf + float16_t(s >> 12s))); put(int(int16_t(h))); put(packFloat2x16(f16vec2(h, 1)));
    triples[ME].xz = u16vec2(a, s);
}
