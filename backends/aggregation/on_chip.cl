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

DEVICE u32 slot_for(const struct Chip* chip, u32 hash) {
    return find_on_chip(chip->tags, chip->slots, chip->probes, chip->is_part ? hash << chip->depth : hash,
                        chip->inserts);
}

DEVICE void deposit(struct Chip* chip, u32 slot, u32 hash, struct Totals totals) {
    if (slot != NO_SLOT) {
        LOCAL u32* cell = chip->cells + slot * chip->stride;
        const struct Wraps wraps = add_to_cell(cell, totals);
        if (LIKELY((wraps.count | wraps.sum | wraps.packed) == 0)) {
            return;
        }
        if (chip->is_part) {
            atomic_add(cell + cell_count_and_sum_wraps, wraps.count | wraps.sum << 16);
            atomic_add(cell + cell_packed_wraps, wraps.packed);
            return;
        }
        totals = lost_in(wraps);
    } else if (!chip->inserts) {
        return;
    }
    chip->lost = chip->lost || chip->is_part || !add_to_table(&chip->rest, hash, totals);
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
    deposit(chip, slot_for(chip, run->hash), run->hash, totals);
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
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        const u32 slot = is_live(&quad, i) ? slot_for(chip, quad.hash[i]) : NO_SLOT;
        RECONVERGE; // probes end unevenly, and the atomics are cheaper for a whole warp at once
        if (is_live(&quad, i)) {
            deposit(chip, slot, quad.hash[i], totals_of(quad.value[i]));
        }
    }
}

/// Every thread of the block calls this, and goes round equally often.
DEVICE void add_rows(struct Chip* chip, struct Source source, struct Range range) {
    struct Run run = {0, 0, 0, 0};
    for (u32 first = range.begin / 4; first < end_quad(range); first += 2 * THREADS) {
        const struct Quad one = load_quad(source, range, first + THREAD);
        const struct Quad other = load_quad(source, range, first + THREADS + THREAD);
        add_quad(chip, &run, one);
        add_quad(chip, &run, other);
    }
    if (run.count > 0) {
        end_run(chip, &run);
    }
}
