layout(binding = 6) buffer Wide { dvec3 triples[]; };
void put(double value) { put(unpackDouble2x32(value).xyxy); }

void main() {
    double x = double(real(0)) * real(1), y = double(int(word(0))) + real(2);
    dvec3 v = dvec3(x, y, real(3));
    put(x + y); put(x * y); put(-x); put(abs(y)); put(min(x, y)); put(clamp(x, -1.0lf, 1.0lf));
    put(floor(y)); put(ceil(y)); put(trunc(y)); put(roundEven(y)); put(fract(x)); put(sign(y));
    put(roundEven(floor(x * 8) / 2)); put(floor(y * 1e5)); put(ceil(y * 1e9));
    put(x < y); put(int(y / 4)); put(uint(abs(y))); put(isnan(x)); put(isinf(x));
    near(float(x / y * 1e9)); near(float(sqrt(abs(y)))); near(float(inversesqrt(abs(x))));
    near(float(dot(v, v))); near(vec3(normalize(v))); near(float(length(v))); near(float(mod(x, 0.75lf)));
    near(float(fma(x, x, x))); near(float(mix(x, y, 0.25lf))); near(vec3(dmat3(v, v.yzx, v.zxy) * v));
    int exponent;
    put(frexp(y, exponent)); put(exponent); put(ldexp(x, 40));
    triples[ME] = v;
}
