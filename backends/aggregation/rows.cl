// Reading rows, four at a time, from the input or from partitions.

struct Range {
    u32 begin;
    u32 end;
};

/// This block's part of that many rows. Parts start on a cache line.
DEVICE struct Range share_of(u32 rows) {
    const u64 lines = ((u64)rows + 63) / 64;
    const u64 begin = lines * BLOCK / BLOCKS * 64;
    const u64 end = lines * (BLOCK + 1) / BLOCKS * 64;
    const struct Range range = {begin < rows ? (u32)begin : rows, end < rows ? (u32)end : rows};
    return range;
}

/// The range's rows are in the quads from `begin` / 4 up to this one.
DEVICE u32 end_quad(struct Range range) {
    return range.begin < range.end ? (range.end - 1) / 4 + 1 : 0;
}

/// Either the input, or rows that were partitioned.
struct Source {
    bool is_input;
    GLOBAL const u32* words; ///< Keys or hashes.
    GLOBAL const u32* wide_values;
    GLOBAL const u16* values;
};

DEVICE struct Source input_of(const struct Job* job) {
    const struct Source source = {true, job->keys, job->values, 0};
    return source;
}

DEVICE struct Source partitions_of(const struct Job* job, bool second) {
    const struct Source source = {false, second ? job->second_hashes : job->first_hashes, 0,
                                  second ? job->second_values : job->first_values};
    return source;
}

struct Quad {
    u32 hash[4];
    u32 value[4];
    u32 live; ///< A bit for each row that counts.
};

/// The range is not empty. This has no branch, so that several quads can be on their way at once.
DEVICE struct Quad load_quad(struct Source source, struct Range range, u32 index) {
    const u32 last = (range.end - 1) / 4;
    const u32 at = min(index, last);
    const uint4 words = ((GLOBAL const uint4*)source.words)[at];
    struct Quad quad = {{words.x, words.y, words.z, words.w}, {0, 0, 0, 0}, 0};
    if (source.is_input) {
        const uint4 values = ((GLOBAL const uint4*)source.wide_values)[at];
        quad.value[0] = values.x;
        quad.value[1] = values.y;
        quad.value[2] = values.z;
        quad.value[3] = values.w;
        UNROLL
        for (u32 i = 0; i < 4; ++i) {
            quad.hash[i] = hash_of(quad.hash[i]);
        }
    } else {
        const uint2 values = ((GLOBAL const uint2*)source.values)[at];
        quad.value[0] = values.x & 0xffff;
        quad.value[1] = values.x >> 16;
        quad.value[2] = values.y & 0xffff;
        quad.value[3] = values.y >> 16;
    }
    quad.live = index < last ? 15U : index == last ? 15U >> (3 - (range.end - 1) % 4) : 0U;
    quad.live &= index == range.begin / 4 ? 15U << range.begin % 4 : 15U;
    return quad;
}

DEVICE bool is_live(const struct Quad* quad, u32 row) {
    return (quad->live >> row & 1) != 0;
}
