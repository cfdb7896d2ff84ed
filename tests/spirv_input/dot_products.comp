void main() {
    uint a = word(0), b = word(1);
    put(dotPacked4x8EXT(a, int(b))); put(dotEXT(ivec3(a >> 20, b >> 20, -7), ivec3(9, -3, a >> 9)));
    put(dotPacked4x8EXT(a, b)); put(dotPacked4x8EXT(int(a), int(b)));
    put(dotPacked4x8AccSatEXT(a, b, ~0u - word(2) % 100000));
    put(dotPacked4x8AccSatEXT(int(a), int(b), int(0x7FFFFFFFu + ME % 2)));
}
