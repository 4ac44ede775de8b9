// One block aggregates a whole partition on chip and writes its groups straight to the result, so no table in
// device memory has to be sized. If they do not fit, it takes each half of the partition's hashes in turn.
// That ends, since a range with fewer hashes than slots cannot overflow.

enum { header_part, header_lost, header_found, header_place };

DEVICE bool holds_group(const struct Chip* table, u32 slot) {
    return slot == 0 ? (table->cells[cell_packed] | table->cells[cell_count_and_sum_wraps]) != 0
                     : table->tags[slot] != 0;
}

/// Writes the groups out unless a row was lost, and leaves the table clear. Every thread of the block calls
/// it.
DEVICE bool empty_part(const struct Job* job, struct Chip* table, LOCAL u32* header) {
    if (table->lost) {
        atomic_inc(header + header_lost);
    }
    table->lost = false;
    BARRIER;
    const bool fitted = header[header_lost] == 0;
    u32 found = 0;
    for (u32 slot = THREAD; slot < table->slots; slot += THREADS) {
        found += holds_group(table, slot);
    }
    u32 place = atomic_add(header + header_found, found);
    BARRIER;
    if (THREAD == 0) {
        header[header_place] = atomic_add(job->state + (fitted ? at_group_count : at_splits),
                                          fitted ? header[header_found] : 1U);
        header[header_found] = 0;
        header[header_lost] = 0;
    }
    BARRIER;
    place += header[header_place];
    for (u32 slot = THREAD; slot < table->slots; slot += THREADS) {
        if (holds_group(table, slot)) {
            LOCAL u32* cell = table->cells + slot * part_cell_words;
            const struct Wraps wraps = {cell[cell_count_and_sum_wraps] & 0xffff,
                                        cell[cell_count_and_sum_wraps] >> 16, cell[cell_packed_wraps]};
            if (fitted) {
                write_group(job, place++,
                            table->prefix << (32 - table->depth) | table->tags[slot] >> table->depth,
                            plus_cell(lost_in(wraps), cell));
            }
            table->tags[slot] = 0;
            for (u32 i = 0; i < part_cell_words; ++i) {
                cell[i] = 0;
            }
        }
    }
    return fitted;
}

KERNEL(aggregate_parts, WIDE) {
    BEGIN;
    if (!is_partitioning(&job)) {
        return;
    }
    const bool second = job.state[at_second_bits] > 0;
    const u32 bits = job.state[at_first_bits] + job.state[at_second_bits];
    GLOBAL const u32* starts = second ? second_starts(&job) : job.bounds + at_first_starts;
    const u32 slots = part_slots(&job);
    struct Chip table = {chip + part_header_words,
                         chip + part_header_words + slots,
                         part_cell_words,
                         slots,
                         128,
                         true,
                         true,
                         true,
                         bits,
                         0,
                         {0, 0, 0},
                         false};
    clear_on_chip(chip, job.sizes.chip_words);
    BARRIER;

    // Each round takes a new partition, or the next range of this one. There are fewer than 2^32 in all.
    for (u32 round = 0; round != 0xffffffffU; ++round) {
        if (THREAD == 0 && table.depth == bits) {
            chip[header_part] = atomic_inc(job.state + at_next_part);
        }
        BARRIER;
        const u32 part = chip[header_part];
        if (part >= 1U << bits) {
            break;
        }
        table.prefix = table.depth == bits ? part : table.prefix;
        const struct Range range = {starts[part], starts[part + 1]};
        add_rows(&table, partitions_of(&job, second), range);
        if (empty_part(&job, &table, chip)) {
            for (++table.prefix; table.depth > bits && table.prefix % 2 == 0; --table.depth) {
                table.prefix /= 2;
            }
        } else {
            ++table.depth;
            table.prefix *= 2;
        }
    }
}
