uint falls_through(uint n) {
    uint r = 1;
    switch (n % 9) {
    case 0: r += 2;
    case 1:
    case 2: r *= 3; if (n > 0x80000000u) break;
    default: r += 5;
    case 5: r *= 7; break;
    case 6: return 11;
    case 7: if ((n & 16) != 0) { r = 13; break; } r += 17;
    case 8: r ^= 19;
    }
    return r;
}

int searches(uint n) {
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 4; j++) {
            if (((n >> (i + j)) & 7) == 5) return i * 4 + j;
            if (((n >> j) & 3) == 0) continue;
            if (((n >> i) & 15) == 9) break;
            n = n * 5 + 1;
        }
    }
    return -1;
}

bool counted(inout uint calls, uint n) { calls++; return (n & 1) == 0; }
void swap(inout uint a, inout uint b) { uint t = a; a = b; b = t; }

void main() {
    for (uint i = 0; i < 6; i++) put(falls_through(word(i)));
    put(searches(word(0)));

    uint a = word(1), b = word(2), c = word(3), turns = 0;
    do { swap(a, b); swap(b, c); turns++; } while (turns < word(4) % 7);
    put(uvec4(a, b, c, turns));

    uint sum = 0, calls = 0;
    [[dont_unroll]] for (uint i = 0; i < 12 && (i < 3 || counted(calls, word(i))); i += i > 4 ? 2 : 1) {
        switch (word(i) & 3) {
        case 0: continue;
        case 1: sum += i;
        case 2: if ((word(i) & 4) != 0) continue; sum *= 3; break;
        }
        sum++;
    }
    put(sum); put(calls);

    uint last;
    while (true) {
        last = a * 3 + 1;
        if (last % 5 == 0 || turns++ > 20) break;
        a = last;
    }
    put(last); put(a);
    if (a % 4 == 0) put(1); else if (a % 4 == 1) put(2); else if (a % 4 == 2) return; else put(4);
    put(5);
}
