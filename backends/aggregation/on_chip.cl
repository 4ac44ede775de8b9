// Adding rows to a block's table on chip: the inner loop of `aggregate_shared` and of `aggregate_parts`.

/// After its three words, a partition's cell counts its own wraps.
enum { cell_count_and_sum_wraps = cell_words, cell_packed_wraps, part_cell_words };

/// One thread's view of the table.
struct Chip {
    LOCAL u32* tags;
    LOCAL u32* cells; ///< This thread's replica of slot 0.
    u32 stride;       ///< From one slot's cell to the next one's.
    u32 slots;
    u32 probes;
    bool inserts;  ///< Otherwise rows with other keys are passed over.
    bool has_runs; ///< Whether it pays to look for them.
    bool is_part;  ///< Nothing may leave the chip. Only hashes that start with `prefix` count.
    u32 depth;     ///< The bits in `prefix`.
    u32 prefix;
    struct Table rest; ///< For what does not fit, unless `is_part`.
    bool lost;         ///< A row found no place.
};

DEVICE u32 tag_of(const struct Chip* chip, u32 hash) {
    return chip->is_part ? hash << chip->depth : hash;
}

/// For totals that have no place on chip.
DEVICE void spill(struct Chip* chip, u32 hash, struct Totals totals) {
    chip->lost = chip->lost || chip->is_part || !add_to_table(&chip->rest, hash, totals);
}

DEVICE void keep_wraps(struct Chip* chip, u32 slot, u32 hash, u32 wrapped) {
    if (LIKELY(wrapped == 0)) {
        return;
    }
    const struct Wraps wraps = {wrapped & 1, wrapped >> 1 & 1, wrapped >> 2};
    if (chip->is_part) {
        LOCAL u32* cell = chip->cells + slot * chip->stride;
        atomic_add(cell + cell_count_and_sum_wraps, wraps.count | wraps.sum << 16);
        atomic_add(cell + cell_packed_wraps, wraps.packed);
    } else {
        spill(chip, hash, lost_in(wraps));
    }
}

/// The rows of one key that a thread keeps in registers. Atomics on one address run one after another, so a
/// hot key or sorted input would otherwise be many times as slow.
struct Run {
    u32 hash;
    u32 count;
    u32 sum;
    u64 squares;
};

DEVICE void end_run(struct Chip* chip, struct Run* run) {
    const struct Totals totals = {run->count, run->sum, run->squares};
    const u32 slot =
        find_on_chip(chip->tags, chip->slots, chip->probes, tag_of(chip, run->hash), chip->inserts);
    if (slot != NO_SLOT) {
        keep_wraps(
            chip, slot, run->hash,
            wrapped_in(add_to_cell(chip->cells + slot * chip->stride, run->count, run->sum, run->squares)));
    } else if (chip->inserts) {
        spill(chip, run->hash, totals);
    }
    run->count = 0;
    run->sum = 0;
    run->squares = 0;
}

/// A run starts at three equal keys, and takes that key's rows out of the quad until the next starts.
DEVICE void follow_run(struct Chip* chip, struct Run* run, struct Quad* quad) {
    const bool starts = quad->hash[0] == quad->hash[1] && quad->hash[1] == quad->hash[2] && is_live(quad, 0);
    if (LIKELY(!starts && run->count == 0)) {
        return;
    }
    if (run->count >= 0x7000 || (starts && run->count > 0 && quad->hash[0] != run->hash)) {
        end_run(chip, run);
    }
    run->hash = starts ? quad->hash[0] : run->hash;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        if (is_live(quad, i) && quad->hash[i] == run->hash) {
            run->count += 1;
            run->sum += quad->value[i];
            run->squares += (u64)quad->value[i] * quad->value[i];
            quad->live ^= 1U << i;
        }
    }
}

/// Adds the rows whose tag is in its home pair, and gives the set of those that need a search. Each step is
/// done for all four before the next, so that the latencies overlap. Any other row adds zeros to a slot of
/// the lane's own.
DEVICE u32 add_at_home(struct Chip* chip, const struct Quad* quad) {
    u32 slots[4];
    u32 counts[4];
    u32 left = 0;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        const struct Glance glance = glance_at(chip->tags, chip->slots, tag_of(chip, quad->hash[i]));
        counts[i] = glance.found && is_live(quad, i);
        slots[i] = counts[i] != 0 ? glance.slot : THREAD % 32;
        left |= glance.found || (!chip->inserts && glance.has_room) ? 0 : 1U << i;
    }
    struct Addition additions[4];
    u32 fullest = 0;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        const u32 value = counts[i] * quad->value[i];
        additions[i] = add_to_cell(chip->cells + slots[i] * chip->stride, counts[i], value, value * value);
        fullest = max(fullest, fullest_field(additions[i]));
    }
    if (!LIKELY(fullest < NEARLY_FULL)) {
        u32 wrapped[4];
        UNROLL
        for (u32 i = 0; i < 4; ++i) {
            wrapped[i] = wrapped_in(additions[i]);
        }
        NO_UNROLL
        for (u32 row = 1; row < 16; row *= 2) {
            keep_wraps(chip, first_of(slots, row), first_of(quad->hash, row), first_of(wrapped, row));
        }
    }
    return left & quad->live;
}

DEVICE void add_quad(struct Chip* chip, struct Run* run, struct Quad quad) {
    quad.live = chip->lost ? 0 : quad.live;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        if (chip->is_part && quad.hash[i] >> (32 - chip->depth) != chip->prefix) {
            quad.live &= ~(1U << i);
        }
    }
    if (chip->has_runs) {
        follow_run(chip, run, &quad);
    }
    // After a loop with an atomic in it, a warp's threads stay apart until they are told to meet.
    RECONVERGE;
    // All threads search for their first such row at once, whichever of the four it is.
    NO_UNROLL
    for (u32 left = quad.live != 0 ? add_at_home(chip, &quad) : 0; left != 0; left &= left - 1) {
        const u32 value = first_of(quad.value, left);
        struct Run row = {first_of(quad.hash, left), 1, value, value * value};
        end_run(chip, &row);
    }
    RECONVERGE;
}

/// Every thread of the block calls this, and goes round equally often.
DEVICE void add_rows(struct Chip* chip, struct Source source, struct Range range) {
    if (range.begin == range.end) {
        return;
    }
    struct Run run = {0, 0, 0, 0};
    struct Loaded next = load_rows(source, range, range.begin / 4 + THREAD);
    NO_UNROLL
    for (u32 first = range.begin / 4; first < end_quad(range); first += THREADS) {
        const struct Quad quad = unpack(next, source, range, first + THREAD);
        next = load_rows(source, range, first + THREADS + THREAD);
        add_quad(chip, &run, quad);
    }
    if (run.count > 0) {
        end_run(chip, &run);
    }
}
