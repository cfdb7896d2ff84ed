struct Cell { uint counts[2]; float plain; int extreme; };
layout(binding = 6) coherent buffer Cells { uvec4 lanes; float total; uint flag; Cell cells[]; };
shared uint histogram[8];
shared Cell own[64];
shared int lowest;

void main() {
    if (ME < 8) histogram[ME] = 0;
    if (ME == 0) { lowest = 0; total = 0; flag = 0; }
    own[ME] = Cell(uint[](word(0), word(1)), real(0), int(word(2)));
    memoryBarrierShared();
    memoryBarrierBuffer();
    barrier();

    atomicAdd(histogram[word(3) % 8], 1);
    atomicMin(lowest, int(word(4)));
    atomicXor(lanes[ME % 4], word(5));
    atomicAdd(total, float(ME));
    atomicOr(flag, 1u << ME % 32, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    put(atomicMax(own[ME].counts[ME % 2], word(6)));
    put(atomicExchange(own[ME].extreme, 5));
    put(atomicCompSwap(cells[ME].counts[0], ME % 2 == 0 ? cells[ME].counts[0] : 0, 77));
    put(atomicAnd(cells[ME].counts[1], word(7)));
    put(atomicMax(cells[ME].extreme, int(word(8))));
    groupMemoryBarrier();
    barrier();

    put(histogram[ME % 8]); put(lowest); near(total);
    put(atomicLoad(flag, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire));
    Cell neighbour = own[ME ^ 1];
    put(neighbour.counts[0]); put(neighbour.counts[1]); near(neighbour.plain);
    cells[ME + 64] = neighbour;
}
