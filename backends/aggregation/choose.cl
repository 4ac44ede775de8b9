// Looks at a sample of the keys, and chooses between a table on chip and partitioning. A wrong choice costs
// time and never exactness.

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
        job->state[at_hot_hashes + atomic_inc(job->state + at_hot_count)] = hash;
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
    for (u32 i = block.index * THREADS + THREAD; i < job->sizes.sample_rows; i += block.count * THREADS) {
        const u32 first = (u32)((u64)i * job->sizes.rows / job->sizes.sample_rows);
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
        atomic_add(job->state + at_seen_once + times, seen[times]);
    }
}

/// With 32 replicas each lane of a warp has cells of its own, in its own bank.
DEVICE u32 shared_slots(const struct Job* job, u32 replicas) {
    return job->sizes.chip_words / (1 + cell_words * replicas);
}

/// Every thread comes to the same choice, and clears its part of the table that this needs.
STEP(choose) {
    u64 groups = job->sizes.output_groups;
    u64 table_slots = job->sizes.table_slots;
    bool partitioned = false;
    if (job->sizes.sample_rows > 0) {
        const u64 seen = job->state[at_seen_once];
        const u64 once = seen - job->state[at_seen_twice];
        const u64 twice = job->state[at_seen_twice] - job->state[at_seen_thrice];
        // Chao's estimate of the keys that the sample missed. It reads low on skewed keys, where the missed
        // ones have few rows; so the table is sized as if each key seen once stood for a stretch of distinct
        // ones.
        groups = job->sizes.sample_rows == job->sizes.rows ? seen : seen + once * once / (2 * twice + 2);
        partitioned = job->sizes.always_partition || 5 * groups > 3 * (u64)shared_slots(job, 1);
        const u64 wanted = partitioned
                               ? 2 * hot_slots
                               : 2 * (seen + (once + 1) * (job->sizes.rows / job->sizes.sample_rows)) + 64;
        table_slots = wanted < table_slots ? wanted : table_slots;
    }
    clear_in_memory(block, job->table, table_slots * group_words);
    if (block.index == 0 && THREAD == 0) {
        job->state[at_estimate] = (u32)groups;
        job->state[at_partitioned] = partitioned;
        job->state[at_table_slots] = (u32)table_slots;
        job->state[at_replicas] =
            THREADS >= 32 && !partitioned && 4 * groups <= shared_slots(job, 32) ? 32 : 1;
    }
}

/// The keys that partitioning leaves to `aggregate_shared`, since each would swamp its partition.
DEVICE u32 hot_count(const struct Job* job) {
    return job->state[at_partitioned] ? job->state[at_hot_count] : 0;
}

/// Into cleared tags. Every thread of the block calls this, and a barrier must follow.
DEVICE void insert_hot_keys(const struct Job* job, LOCAL u32* tags, u32 slots) {
    const u32 count = hot_count(job);
    for (u32 i = THREAD; i < count; i += THREADS) {
        find_on_chip(tags, slots, slots, job->state[at_hot_hashes + i], true);
    }
}
