// The test sets constants 1 to 4, and leaves 5.
layout(constant_id = 1) const int count = 3;
layout(constant_id = 2) const bool doubles = false;
layout(constant_id = 3) const float scale = 1;
layout(constant_id = 4) const uint mask = 1;
layout(constant_id = 5) const int kept = -7;
const int length = count * 2 + (doubles ? 1 : 0);
const ivec2 pair = ivec2(count, kept).yx;
const uint shifted = (mask << 2) | uint(kept / count);
shared uint cells[length];

void main() {
    float local[length];
    for (int i = 0; i < local.length(); i++) local[i] = real(i) * scale;
    if (ME < length) cells[ME] = word(0) & mask;
    barrier();
    near(local[ME % length]); put(cells[ME % length]); put(pair.x); put(pair.y); put(shifted);
    if (doubles) put(length);
}
