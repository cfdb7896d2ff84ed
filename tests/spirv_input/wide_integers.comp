layout(binding = 6) buffer Wide { uint64_t total; i64vec2 pairs[]; };
void put(uint64_t value) { put(uint(value)); put(uint(value >> 32)); }
void put(int64_t value) { put(uint64_t(value)); }

void main() {
    uint64_t a = packUint2x32(uvec2(word(0), word(1))), b = uint64_t(word(2)) * word(3);
    int64_t s = int64_t(a), t = int(word(4));
    put(a + b); put(a * b); put(a / (b >> 20 | 1)); put(s / (t | 1)); put(a % 1000003ul);
    put(a << word(5) % 64); put(s >> word(6) % 64); put(a >> uint64_t(7)); put(-s); put(~a);
    put(min(s, t)); put(max(a, b)); put(abs(s)); put(sign(s)); put(clamp(s, -5l, 1l << 62));
    put(s < t); put(a >= b); put(int64_t(real(0) * 1e8)); near(float(s)); near(float(a));
    put(unpackUint2x32(b).y); put(pairs[ME].y);
    pairs[ME] = i64vec2(s, t) + 1;
}
