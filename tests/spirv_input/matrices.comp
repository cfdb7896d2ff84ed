void main() {
    mat4 a = mat4(real4(0), real4(4), real4(8), real4(12)) + mat4(16);
    mat3 b = mat3(a);
    mat2 c = mat2(a);
    mat4 inverse_a = inverse(a);
    for (int i = 0; i < 4; i++) near(inverse_a[i] * 16);
    for (int i = 0; i < 3; i++) near(inverse(b)[i] * 16);
    for (int i = 0; i < 2; i++) near(inverse(c)[i] * 16);
    near(vec3(determinant(a), determinant(b), determinant(c)));
    mat2x3 d = outerProduct(real4(1).xyz, real4(5).xy);
    mat3x2 e = transpose(d) * b * 0.5;
    near(d * e[ME % 3]); near(real4(0).xy * e); near(matrixCompMult(d, d)[1]);
    d[ME % 2][ME % 3] = 7;
    near(d[0]); near(d[1]);
}
