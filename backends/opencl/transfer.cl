// Each work-item has one vector.
kernel void write(global uint4* to, ulong vectors, uint factor) {
    const size_t i = get_global_id(0);
    if (i < vectors) {
        to[i] = ((uint4)(0, 1, 2, 3) + 4 * (uint)i) * factor;
    }
}

kernel void copy(global uint4* restrict to, ulong vectors, global const uint4* restrict from) {
    const size_t i = get_global_id(0);
    if (i < vectors) {
        to[i] = from[i];
    }
}

kernel void triad(global uint4* restrict to, ulong vectors, global const uint4* restrict b,
                  global const uint4* restrict c) {
    const size_t i = get_global_id(0);
    if (i < vectors) {
        to[i] = b[i] + 2 * c[i];
    }
}
