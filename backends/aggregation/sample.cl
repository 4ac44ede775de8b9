// Counts the distinct keys in a sample of the rows, and finds the hot ones.

/// Clears this block's share of the words. Every thread of the block calls it.
DEVICE void clear_in_memory(struct Block block, GLOBAL u32* words, u64 count) {
    for (u64 i = (u64)block.index * THREADS + THREAD; i < count / 4; i += (u64)block.count * THREADS) {
        ((GLOBAL uint4*)words)[i] = UINT4(0U, 0U, 0U, 0U);
    }
}

STEP(reset) {
    clear_in_memory(block, job->state, at_sample_table + 2 * job->sizes.sample_slots);
}

/// `seen` counts the keys that this has brought to one, two and three sightings.
DEVICE void add_sightings(const struct Job* job, LOCAL u32* seen, u32 hash, u32 count) {
    GLOBAL u32* pairs = job->state + at_sample_table;
    const u32 slots = job->sizes.sample_slots;
    const u32 before = atomic_add(pairs + 2 * find_in_memory(pairs, 2, slots, slots, hash) + 1, count);
    for (u32 times = before; times < min(before + count, 3U); ++times) {
        atomic_inc(seen + times);
    }
    const u32 hot = max(job->sizes.sample_rows / most_hot_keys + 1, 16U);
    if (before < hot && before + count >= hot) {
        job->state[at_hot_hashes + atomic_inc(job->state + at_seen_hot)] = hash;
    }
}

/// Takes one row from each equal stretch, at a place that follows no period of the input. A block first
/// counts on chip, so that a hot key does not make every thread queue at one address.
STEP(sample) {
    const u32 slots = min((job->sizes.chip_words - 3) / 2, 2048U);
    LOCAL u32* seen = chip + 2 * slots;
    clear_on_chip(chip, 2 * slots + 3);
    BARRIER;
    const u32 stretch = job->sizes.rows / job->sizes.sample_rows;
    const u32 left_over = job->sizes.rows - stretch * job->sizes.sample_rows;
    for (u32 i = block.index * THREADS + THREAD; i < job->sizes.sample_rows; i += block.count * THREADS) {
        // i × rows / sample_rows, without a slow division of 64 bits: a sample has under 2^16 rows.
        const u32 first = i * stretch + i * left_over / job->sizes.sample_rows;
        const u32 hash = hash_of(job->keys[first + mul_hi(hash_of(i + 1), stretch)]);
        const u32 slot = find_on_chip(chip, slots, 8, hash, true);
        if (slot != NO_SLOT) {
            atomic_inc(chip + slots + slot);
        } else {
            add_sightings(job, seen, hash, 1);
        }
    }
    BARRIER;
    for (u32 slot = THREAD; slot < slots; slot += THREADS) {
        if (chip[slots + slot] > 0) {
            add_sightings(job, seen, chip[slot], chip[slots + slot]);
        }
    }
    BARRIER;
    for (u32 times = THREAD; times < 3; times += THREADS) {
        if (seen[times] > 0) {
            atomic_add(job->state + at_seen_once + times, seen[times]);
        }
    }
}
