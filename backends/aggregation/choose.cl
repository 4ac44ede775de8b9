// Chooses between tables on chip and partitioning, and lays the tables out. A wrong choice costs time and
// never exactness.

/// Lanes with different replicas of a cell never meet in a bank, so with 32 no atomic waits for another.
enum { most_replicas = 32 };

/// How full a table on chip may be, in percent. Replicas are worth only as much room as lookups can spare.
enum {
    fullest_arranged = 80,
    fullest_unarranged = 60,
    fullest_arranged_with_replicas = 40,
    fullest_unarranged_with_replicas = 15
};

/// A table in that many words, whose slots each have `own_words` beside their cells.
DEVICE u32 slots_in(u32 words, u32 own_words, u32 replicas) {
    return words / (own_words + cell_words * replicas);
}

/// Whether a table's rows repay the time that arrange.cl takes.
DEVICE bool repays_arranging(u64 rows, u64 groups) {
    return rows >= 48 * groups + 32 * THREADS;
}

/// The most that leave the table at most `percent` full.
DEVICE u32 replicas_for(u32 words, u32 own_words, u64 groups, u32 percent) {
    u32 replicas = THREADS >= most_replicas ? most_replicas : 1;
    while (replicas > 1 && 100 * groups > percent * slots_in(words, own_words, replicas)) {
        replicas /= 2;
    }
    return replicas;
}

/// How `aggregate_shared` holds that many groups.
struct SharedPlan {
    bool fits;
    u32 bits; ///< If 1, two blocks read the same rows, and each takes half of the keys.
    u32 replicas;
    bool arranged;
};

DEVICE struct SharedPlan shared_plan(const struct Job* job, u64 groups) {
    const u32 words = job->sizes.chip_words;
    const bool arranged = repays_arranging(job->sizes.rows / job->sizes.blocks, groups);
    const u32 room = slots_in(words, 1, 1) * (arranged ? fullest_arranged : fullest_unarranged) / 100;
    const bool fits = groups <= room * min(job->sizes.blocks, 2U) && 2 * groups <= job->sizes.table_slots;
    const bool crowded = 10 * groups > slots_in(words, 1, most_replicas);
    const struct SharedPlan plan = {
        fits, fits && groups > room,
        replicas_for(words, 1, groups,
                     arranged ? fullest_arranged_with_replicas : fullest_unarranged_with_replicas),
        arranged && fits && crowded};
    return plan;
}

/// Until the second pass is placed, these words hold the fine counts.
DEVICE GLOBAL u32* second_starts(const struct Job* job) {
    return job->bounds + at_second_cursors + (1U << job->sizes.most_bits);
}

/// Makes the choice from the sample, if there is one, and writes it into the state. One thread calls this.
/// Gives the number of fine counts that must then be cleared.
DEVICE u32 record_choice(const struct Job* job) {
    const bool sampled = job->sizes.sample_rows > 0;
    u64 groups = job->sizes.output_groups;
    u64 stretches = 0;
    if (sampled) {
        const u64 seen = job->state[at_seen_once];
        const u64 once = seen - job->state[at_seen_twice];
        const u64 twice = job->state[at_seen_twice] - job->state[at_seen_thrice];
        // Chao's estimate of the keys that the sample missed. It reads low where keys have a long tail; there
        // the table is sized as if each key seen once stood for a stretch of distinct ones.
        const bool long_tail = once > 2 * twice;
        const u64 missed = once * once / (2 * twice + 2) * (long_tail ? 3 : 2) / 2;
        groups = job->sizes.sample_rows == job->sizes.rows ? seen : seen + missed;
        stretches = long_tail ? once + 1 : min(once + 1, (u64)8);
    }
    const struct SharedPlan plan = shared_plan(job, groups);
    const bool partitioned = sampled && (job->sizes.always_partition || !plan.fits);
    u64 table_slots = job->sizes.table_slots;
    if (sampled) {
        const u64 wanted = partitioned
                               ? 2 * hot_slots
                               : 2 * (groups + stretches * (job->sizes.rows / job->sizes.sample_rows)) + 64;
        table_slots = wanted < table_slots ? wanted : table_slots;
    }
    // Fine counts take long to merge, so they are for inputs that look like two passes.
    const u32 fine_bits = partitioned && groups > job->sizes.chip_words * 32 ? job->sizes.fine_bits : 0;
    job->state[at_fine_bits] = fine_bits;
    job->state[at_estimate] = (u32)groups;
    job->state[at_partitioned] = partitioned;
    job->state[at_hot_count] = partitioned ? job->state[at_seen_hot] : 0;
    job->state[at_table_slots] = (u32)table_slots;
    job->state[at_replicas] = partitioned ? 1 : plan.replicas;
    job->state[at_shared_bits] = partitioned ? 0 : plan.bits;
    job->state[at_arranged] = !partitioned && plan.arranged;
    return 1U << fine_bits;
}

/// One thread chooses, since the same divisions in every thread would take half a microsecond longer.
STEP(choose) {
    // After a sample, the table may be far larger than its content, so write_dense clears what was used.
    clear_in_memory(block, job->table,
                    job->sizes.sample_rows > 0 ? 0 : (u64)job->sizes.table_slots * group_words);
    if (THREAD == 0) {
        chip[0] = block.index == 0 ? record_choice(job) : 0;
    }
    BARRIER;
    const struct Block alone = {0, 1};
    clear_in_memory(alone, second_starts(job), chip[0]);
}

/// The keys that partitioning leaves to `aggregate_shared`, since each would swamp its partition.
DEVICE u32 hot_count(const struct Job* job) {
    return job->state[at_hot_count];
}

/// Into cleared tags. Every thread of the block calls this, and a barrier must follow.
DEVICE void insert_hot_keys(const struct Job* job, LOCAL u32* tags, u32 slots) {
    const u32 count = hot_count(job);
    for (u32 i = THREAD; i < count; i += THREADS) {
        find_on_chip(tags, slots, slots + choices, job->state[at_hot_hashes + i], true);
    }
}
