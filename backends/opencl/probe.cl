// The counters are NVIDIA's, read through inline PTX. `words` are those of a Probe.
kernel void probe(global ulong* words, ulong length_ns, ulong least_slice_ns, uint most_polls) {
    ulong running_ns = 0;
    ulong cycles = 0;
    ulong taken_ns = 0;
    ulong longest_ns = 0;
    // The timer moves in steps of up to a microsecond, so cycles are counted from one step to another.
    ulong last_ns;
    ulong last_cycle = 0;
    __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(last_ns));
    for (uint poll = 0; poll < most_polls && running_ns + taken_ns < length_ns; ++poll) {
        ulong now_ns;
        ulong cycle;
        __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
        __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(cycle));
        if (now_ns <= last_ns) {
            continue;
        }
        const ulong step_ns = now_ns - last_ns;
        if (step_ns >= least_slice_ns) {
            taken_ns += step_ns;
            longest_ns = max(longest_ns, step_ns);
        } else if (last_cycle != 0 && cycle > last_cycle) {
            running_ns += step_ns;
            cycles += cycle - last_cycle;
        }
        last_ns = now_ns;
        last_cycle = cycle;
    }
    vstore4((ulong4)(running_ns, cycles, taken_ns, longest_ns), 0, words);
}

// Its groups end at uneven times, which differ by `seed`.
kernel void shuffle(uint seed) {
    const uint most_cycles = 2048;
    uint hash = ((uint)get_group_id(0) + seed * (uint)get_num_groups(0)) * 0x9e3779b9U;
    hash = (hash ^ (hash >> 15)) * 0x2c1b3c6dU;
    ulong cycle;
    __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(cycle));
    const ulong end = cycle + (hash >> 16) % most_cycles;
    for (uint poll = 0; poll < most_cycles && cycle < end; ++poll) {
        __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(cycle));
    }
}
