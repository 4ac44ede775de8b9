kernel void scramble(global uint* words, ulong count, uint rounds) {
    const size_t i = get_global_id(0);
    if (i < count) {
        uint word = words[i];
        for (uint round = 0; round < rounds; ++round) {
            word = (word ^ (word >> 15)) * 0x2c1b3c6dU + 1;
        }
        words[i] = word;
    }
}
