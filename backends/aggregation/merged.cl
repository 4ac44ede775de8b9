// The strategies that end in one table in device memory, and the kernel that makes a result of it.

KERNEL(aggregate_global, WIDE) {
    BEGIN;
    const struct Table table = table_of(&job);
    const struct Range range = share_of(this_block(), job.sizes.rows);
    for (u64 row = (u64)range.begin + THREAD; row < range.end; row += THREADS) {
        if (!add_to_table(&table, hash_of(job.keys[row]), totals_of(job.values[row]))) {
            job.state[at_overflowed] = 1;
            return;
        }
    }
}

/// A table per block, merged at the end. Rows whose key finds no room on chip go straight to device memory.
/// Ahead of partitioning, it takes the hot keys alone.
KERNEL(aggregate_shared, WIDE) {
    BEGIN;
    const bool only_hot = job.state[at_partitioned] != 0;
    if (only_hot && hot_count(&job) == 0) {
        return;
    }
    const u32 replicas = job.state[at_replicas];
    const u32 slots = shared_slots(&job, replicas);
    const u32 stride = cell_words * replicas;
    struct Chip table = {chip,
                         chip + slots + (THREAD & (replicas - 1)) * cell_words,
                         stride,
                         slots,
                         only_hot                          ? slots
                         : job.state[at_estimate] <= slots ? 32
                                                           : 4,
                         !only_hot,
                         replicas == 1,
                         false,
                         0,
                         0,
                         table_of(&job),
                         false};
    clear_on_chip(chip, job.sizes.chip_words);
    BARRIER;
    insert_hot_keys(&job, chip, slots);
    BARRIER;
    add_rows(&table, input_of(&job), share_of(this_block(), job.sizes.rows));
    BARRIER;

    for (u32 slot = THREAD; slot < slots; slot += THREADS) {
        struct Totals totals = {0, 0, 0};
        for (u32 i = 0; i < replicas && (slot == 0 || chip[slot] != 0); ++i) {
            totals =
                plus_cell(totals, chip + slots + slot * stride + ((slot + i) & (replicas - 1)) * cell_words);
        }
        if ((totals.count | totals.sum | totals.squares) != 0) {
            table.lost = table.lost || !add_to_table(&table.rest, chip[slot], totals);
        }
    }
    if (table.lost) {
        job.state[at_overflowed] = 1;
    }
}

STEP(write_dense) {
    const struct Range range = share_of(block, job->state[at_overflowed] ? 0 : job->state[at_table_slots]);
    for (u32 slot = range.begin + THREAD; slot < range.end; slot += THREADS) {
        GLOBAL const uint4* group = (GLOBAL const uint4*)(job->table + (u64)slot * group_words);
        const uint4 front = group[0];
        const uint4 back = group[1];
        const struct Totals totals = {front.z | (u64)front.w << 32, back.x | (u64)back.y << 32,
                                      back.z | (u64)back.w << 32};
        if (totals.count != 0) {
            write_group(job, atomic_inc(job->state + at_group_count), front.x, totals);
        }
    }
}
