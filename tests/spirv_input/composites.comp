struct Inner { vec3 v; uint n[3]; };
struct Outer { Inner inner[2]; mat2 m; bool b; };
const uint primes[6] = uint[](2, 3, 5, 7, 11, 13);
const Inner fixed_inner = Inner(vec3(1, 2, 3), uint[](4, 5, 6));
Outer kept;

Outer changed(Outer outer, out uint table[40]) {
    for (uint i = 0; i < 40; i++) table[i] = i * outer.inner[1].n[i % 3];
    outer.inner[ME % 2].n[ME % 3] = 99;
    return outer;
}

void main() {
    Inner mine = Inner(real4(0).wzy, uint[](word(0), word(1), word(2)));
    kept = Outer(Inner[](fixed_inner, mine), mat2(real4(4)), word(3) > word(4));
    uint table[40];
    Outer other = changed(kept, table);
    table[17] = 1;
    Outer chosen = word(5) % 2 == 0 ? kept : other;
    for (int i = 0; i < 6; i++) put(chosen.inner[i / 3].n[i % 3]);
    put(table[word(6) % 40]); put(primes[word(7) % 6]); put(chosen.b); put(chosen == kept);
    vec4 v = real4(8);
    v.zx = mine.v.xy;
    v[ME % 4] += 1;
    near(v); near((v * 2)[word(8) % 4]); near(chosen.m[1]); near(v.wwx);
}
