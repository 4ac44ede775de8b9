// Chained hash tables with a spin lock on each bucket: one per block on chip, merged into one in device
// memory.
//
// Three things make it right. Whatever a lock guards is read and written past the caches, between fences. The
// holder unlocks inside the loop in which the others wait, so that a warp in lockstep cannot deadlock. And no
// barrier stands in a loop whose length differs between threads. `unfenced` leaves out the first, in device
// memory only.

// A node on chip. Links count from 1, so that 0 ends a chain.
enum {
    node_hash,
    node_next,
    node_count,
    node_sum = node_count + 2,
    node_squares = node_sum + 2,
    node_words = node_squares + 2
};

struct Chains {
    LOCAL u32* used;
    LOCAL u32* locks;
    LOCAL u32* heads;
    LOCAL u32* nodes;
    u32 room; ///< Nodes, and as many buckets.
};

DEVICE u32 read_on_chip(LOCAL u32* word) {
    return atomic_or(word, 0U);
}

DEVICE void add_on_chip(LOCAL u32* words, u64 amount) {
    const u64 total = amount + (read_on_chip(words) | (u64)read_on_chip(words + 1) << 32);
    atomic_xchg(words, (u32)total);
    atomic_xchg(words + 1, (u32)(total >> 32));
}

/// Under the bucket's lock. False if there is no node left for a new key.
DEVICE bool update_on_chip(struct Chains chains, u32 bucket, u32 hash, struct Totals totals) {
    const u32 head = read_on_chip(chains.heads + bucket);
    u32 link = head;
    for (u32 step = 0; step < chains.room && link != 0 &&
                       read_on_chip(chains.nodes + (link - 1) * node_words + node_hash) != hash;
         ++step) {
        link = read_on_chip(chains.nodes + (link - 1) * node_words + node_next);
    }
    if (link == 0) {
        link = read_on_chip(chains.used) < chains.room ? atomic_inc(chains.used) + 1 : chains.room + 1;
        if (link > chains.room) {
            return false;
        }
        atomic_xchg(chains.nodes + (link - 1) * node_words + node_hash, hash);
        atomic_xchg(chains.nodes + (link - 1) * node_words + node_next, head);
        atomic_xchg(chains.heads + bucket, link);
    }
    LOCAL u32* node = chains.nodes + (link - 1) * node_words;
    add_on_chip(node + node_count, totals.count);
    add_on_chip(node + node_sum, totals.sum);
    add_on_chip(node + node_squares, totals.squares);
    return true;
}

DEVICE u32 read_in_memory(GLOBAL u32* word, bool fenced) {
    return fenced ? atomic_or(word, 0U) : *word;
}

DEVICE void write_in_memory(GLOBAL u32* word, u32 value, bool fenced) {
    if (fenced) {
        atomic_xchg(word, value);
    } else {
        *word = value;
    }
}

DEVICE void add_in_memory(GLOBAL u32* words, u64 amount, bool is_new, bool fenced) {
    const u64 total =
        is_new ? amount
               : amount + (read_in_memory(words, fenced) | (u64)read_in_memory(words + 1, fenced) << 32);
    write_in_memory(words, (u32)total, fenced);
    write_in_memory(words + 1, (u32)(total >> 32), fenced);
}

/// Under the bucket's lock. The nodes are the result's rows; `table` holds the locks, the heads and the
/// links. Links are checked and walks are bounded, since `unfenced` can read any that were ever written.
DEVICE void update_in_memory(const struct Job* job, u32 bucket, u32 key, struct Totals totals, bool fenced) {
    const u32 room = job->sizes.output_groups;
    GLOBAL u32* head = job->table + job->sizes.table_slots + bucket;
    GLOBAL u32* links = job->table + 2 * (u64)job->sizes.table_slots;
    const u32 first = read_in_memory(head, fenced);
    u32 link = first;
    bool is_new = true;
    for (u32 step = 0; step < (fenced ? room : 64) && link - 1 < room && is_new; ++step) {
        is_new = read_in_memory(job->dense + (u64)(link - 1) * group_words, fenced) != key;
        link = is_new ? read_in_memory(links + link - 1, fenced) : link;
    }
    link = is_new ? atomic_inc(job->state + at_group_count) + 1 : link;
    if (link - 1 >= room) {
        return;
    }
    GLOBAL u32* group = job->dense + (u64)(link - 1) * group_words;
    if (is_new) {
        add_in_memory(group, key, true, fenced);
        write_in_memory(links + link - 1, first, fenced);
        write_in_memory(head, link, fenced);
    }
    add_in_memory(group + 2, totals.count, is_new, fenced);
    add_in_memory(group + 4, totals.sum, is_new, fenced);
    add_in_memory(group + 6, totals.squares, is_new, fenced);
}

/// False if the wait ran out.
DEVICE bool chain_in_memory(const struct Job* job, u32 hash, struct Totals totals, bool fenced) {
    const u32 bucket = mul_hi(hash, job->sizes.table_slots);
    bool done = false;
    for (u32 tries = 0; tries < job->sizes.lock_tries && !done; ++tries) {
        done = atomic_cmpxchg(job->table + bucket, 0U, 1U) == 0;
        if (done) {
            if (fenced) {
                FENCE_DEVICE;
            }
            update_in_memory(job, bucket, key_of(hash), totals, fenced);
            if (fenced) {
                FENCE_DEVICE;
            }
        }
        // An unlock that every thread passes cannot be moved out of the loop by a compiler.
        atomic_add(job->table + bucket, done ? 0xffffffffU : 0U);
    }
    return done;
}

/// False if a wait ran out.
DEVICE bool chain_on_chip(const struct Job* job, struct Chains chains, u32 hash, struct Totals totals,
                          bool fenced) {
    const u32 bucket = mul_hi(hash, chains.room);
    bool done = false;
    bool fitted = false;
    for (u32 tries = 0; tries < job->sizes.lock_tries && !done; ++tries) {
        done = atomic_cmpxchg(chains.locks + bucket, 0U, 1U) == 0;
        if (done) {
            FENCE_BLOCK;
            fitted = update_on_chip(chains, bucket, hash, totals);
            FENCE_BLOCK;
        }
        atomic_add(chains.locks + bucket, done ? 0xffffffffU : 0U);
    }
    return done && (fitted || chain_in_memory(job, hash, totals, fenced));
}

DEVICE void aggregate_chained(const struct Job* job, LOCAL u32* chip, bool fenced) {
    const u32 room = (job->sizes.chip_words - 1) / (2 + node_words);
    const struct Chains chains = {chip, chip + 1, chip + 1 + room, chip + 1 + 2 * room, room};
    clear_on_chip(chip, job->sizes.chip_words);
    BARRIER;
    const struct Range range = share_of(this_block(), job->sizes.rows);
    bool going = true;
    for (u64 row = (u64)range.begin + THREAD; row < range.end && going; row += THREADS) {
        going = chain_on_chip(job, chains, hash_of(job->keys[row]), totals_of(job->values[row]), fenced);
    }
    BARRIER;
    for (u32 i = THREAD; i < min(*chains.used, room) && going; i += THREADS) {
        const LOCAL u32* node = chains.nodes + i * node_words;
        const struct Totals totals = {node[node_count] | (u64)node[node_count + 1] << 32,
                                      node[node_sum] | (u64)node[node_sum + 1] << 32,
                                      node[node_squares] | (u64)node[node_squares + 1] << 32};
        going = chain_in_memory(job, node[node_hash], totals, fenced);
    }
    if (!going) {
        job->state[at_gave_up] = 1;
    }
}

KERNEL(aggregate_locked, NARROW) {
    BEGIN;
    aggregate_chained(&job, chip, true);
}

#ifndef __OPENCL_VERSION__
KERNEL(aggregate_unfenced, NARROW) {
    BEGIN;
    aggregate_chained(&job, chip, false);
}
#endif
