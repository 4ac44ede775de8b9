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

DEVICE void keep_wraps(struct Chip* chip, u32 slot, u32 hash, struct Addition addition) {
    const struct Wraps wraps = wraps_in(addition);
    if ((wraps.count | wraps.sum | wraps.packed) == 0) {
        return;
    }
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
        keep_wraps(chip, slot, run->hash,
                   add_to_cell(chip->cells + slot * chip->stride, run->count, run->sum, run->squares));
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

// The next two do a step for all four rows before the next step, and branch once for whatever is rare. The
// latencies then overlap.

/// A row that is not to be added on chip becomes a count and a value of 0, for a slot of the lane's own.
DEVICE void find_slots(struct Chip* chip, struct Quad* quad, u32* slots, u32* counts) {
    u32 held[4];
    u32 differences = quad->live ^ 15;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        counts[i] = 1;
        slots[i] = home_slot(tag_of(chip, quad->hash[i]), chip->slots);
        held[i] = PEEK_ON_CHIP(chip->tags + slots[i]);
        differences |= held[i] ^ tag_of(chip, quad->hash[i]);
    }
    if (LIKELY(differences == 0)) {
        return;
    }
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        const u32 tag = tag_of(chip, quad->hash[i]);
        if (is_live(quad, i) && held[i] == tag) {
            continue;
        }
        slots[i] = is_live(quad, i) ? probe_on_chip(chip->tags, chip->slots, chip->probes, tag, chip->inserts,
                                                    slots[i], held[i])
                                    : NO_SLOT;
        if (slots[i] == NO_SLOT) {
            if (is_live(quad, i) && chip->inserts) {
                spill(chip, quad->hash[i], totals_of(quad->value[i]));
            }
            slots[i] = THREAD % 32;
            counts[i] = 0;
            quad->value[i] = 0;
        }
    }
}

DEVICE void add_to_slots(struct Chip* chip, const struct Quad* quad, const u32* slots, const u32* counts) {
    struct Addition additions[4];
    u32 fullest = 0;
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        additions[i] = add_to_cell(chip->cells + slots[i] * chip->stride, counts[i], quad->value[i],
                                   quad->value[i] * quad->value[i]);
        fullest = max(fullest, fullest_field(additions[i]));
    }
    if (LIKELY(fullest < NEARLY_FULL)) {
        return;
    }
    UNROLL
    for (u32 i = 0; i < 4; ++i) {
        keep_wraps(chip, slots[i], quad->hash[i], additions[i]);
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
    u32 slots[4];
    u32 counts[4];
    if (quad.live != 0) {
        find_slots(chip, &quad, slots, counts);
    }
    RECONVERGE; // probes end unevenly, and the atomics are cheaper for a whole warp at once
    if (quad.live != 0) {
        add_to_slots(chip, &quad, slots, counts);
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
