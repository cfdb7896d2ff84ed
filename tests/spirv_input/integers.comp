void main() {
    uint a = word(0), b = word(1), high, low, carry;
    int s = int(a), t = int(b), divisor = int(word(2) % 19) - 9, signed_high, signed_low;
    if (divisor == 0) divisor = 11;
    put(s / divisor); put(a / (b | 1)); put(a % (b % 1000 + 1));
    put(abs(s >> 1) % abs(divisor));
    put(s >> (b & 31)); put(a >> (t & 31)); put(s << (b & 31));
    put(uaddCarry(a, b, carry)); put(carry);
    put(usubBorrow(a, b, carry)); put(carry);
    umulExtended(a, b, high, low); put(high); put(low);
    imulExtended(s, t, signed_high, signed_low); put(signed_high); put(signed_low);
    uvec4 highs, lows;
    umulExtended(uvec4(a, b, ~a, 1), uvec4(b, b, a, a), highs, lows); put(highs); put(lows);

    int offset = int(word(3) % 33), count = int(word(4) % (33 - offset));
    put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(s, offset, count));
    put(bitfieldInsert(a, b, offset, count)); put(bitfieldInsert(s, t, 0, 32));
    put(bitfieldReverse(s)); put(bitCount(a));
    put(findLSB(a << (b & 31))); put(findMSB(a >> (b & 31))); put(findMSB(s >> (b & 31)));
    put(findMSB(a & (ME & 1))); put(findLSB(a & (ME & 1)));
    put(min(s, t)); put(max(a, b)); put(clamp(s, -1000000000, 1000000000)); put(sign(s)); put(-s);
    put(s < t); put(a < b); put(any(lessThan(ivec2(s, t), ivec2(0))));
    put(mix(uvec4(a), uvec4(b), equal(lows & 1, uvec4(0))));
    put(int(real(0) * 1000)); put(uint(abs(real(1)) * 1e8));
    near(float(s)); near(float(a));
}
