void main() {
    float x = real(0), y = real(1), whole;
    vec3 u = real4(2).xyz, v = real4(5).xyz;
    near(mod(x, y)); near(mod(u, 1.5)); near(fract(x)); near(modf(x, whole)); near(whole);
    int exponent;
    near(frexp(x, exponent)); put(exponent); near(ldexp(x, int(word(0) % 9) - 4));
    near(vec4(floor(x), ceil(x), trunc(x), roundEven(x)));
    near(vec4(sign(x), step(x, y), smoothstep(-1, 2, x), mix(x, y, real(2))));
    near(vec4(sin(x), cos(x), atan(y, x), atan(x)));
    near(vec4(asin(x / 4), acos(x / 4), tanh(x), asinh(x)));
    near(vec4(exp(x), log(abs(x)), pow(abs(x), y), inversesqrt(abs(x))));
    near(vec4(radians(x), degrees(x), fma(x, y, x), clamp(x, -1, 1)));
    near(cross(u, v)); near(normalize(u)); near(reflect(u, normalize(v)));
    near(refract(normalize(u), normalize(v), 0.6)); near(faceforward(u, v, u.zxy));
    near(vec4(length(u), distance(u, v), length(x), distance(x, y)));
    near(vec4(normalize(x), reflect(x, sign(y)), faceforward(x, y, x), refract(sign(x), sign(y), 0.5)));

    float odd = uintBitsToFloat(word(1) % 3 == 0 ? 0x7FC00000u : word(1) % 3 == 1 ? 0xFF800000u : 7u << 27);
    put(isnan(odd)); put(isinf(odd)); put(odd != x); put(odd < x); put(odd >= x);
    precise float sum = x * 4096 + y;
    precise float error = y - (sum - x * 4096);
    put(floatBitsToUint(error));

    put(packUnorm4x8(unpackUnorm4x8(word(2)))); put(packSnorm2x16(unpackSnorm2x16(word(3))));
    put(packHalf2x16(floor(u.xy * 64))); near(unpackHalf2x16(word(4) & 0xBFFFBFFFu));
    near(unpackSnorm4x8(word(5))); near(unpackUnorm2x16(word(5)));
}
