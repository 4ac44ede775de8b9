// GROUP BY with lock-free open addressing: OpenCL promises no progress to a work-item that waits for another.
// In both tables key 0 marks an empty slot, and has the last slot to itself.
#ifdef WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#define NO_SLOT 0xffffffffU
#define LOCAL_PROBES 8

// A slot of the table in device memory, and a row of the result.
typedef struct {
    uint key;
    uint key_high;
    ulong count;
    ulong sum;
    ulong squares;
} Group;

// A work-group's table is one array per field. Its sums are a low word and a count of the carries.
enum { KEY, COUNT, SUM_LOW, SUM_HIGH, SQUARES_LOW, SQUARES_HIGH, FIELDS };

uint home_slot(uint key, uint slots) {
    key = (key ^ (key >> 16)) * 0x85ebca6bU;
    key = (key ^ (key >> 13)) * 0xc2b2ae35U;
    return mul_hi(key, slots);
}

// Defines a search for the key's slot, for one address space. A slot's key is written once, so a stale read
// can only show "empty", which the compare-and-swap then corrects.
#define DEFINE_FIND(name, space)                                                                             \
    uint name(volatile space uint* keys, uint stride, uint slots, uint probes, uint key) {                   \
        if (key == 0) {                                                                                      \
            return slots - 1;                                                                                \
        }                                                                                                    \
        uint slot = home_slot(key, slots - 1);                                                               \
        for (uint probe = 0; probe < probes; ++probe) {                                                      \
            volatile space uint* place = keys + (size_t)slot * stride;                                       \
            uint held = *place;                                                                              \
            if (held == 0) {                                                                                 \
                held = atomic_cmpxchg(place, 0U, key);                                                       \
            }                                                                                                \
            if (held == 0 || held == key) {                                                                  \
                return slot;                                                                                 \
            }                                                                                                \
            slot = slot + 2 == slots ? 0 : slot + 1;                                                         \
        }                                                                                                    \
        return NO_SLOT;                                                                                      \
    }
DEFINE_FIND(find_global, global)
DEFINE_FIND(find_local, local)

void add_wide(global ulong* total, ulong value) {
#ifdef WIDE_ATOMICS
    atom_add(total, value);
#else
    global uint* words = (global uint*)total;
    const uint low = (uint)value;
    const uint high = (uint)(value >> 32) + (atomic_add(words, low) + low < low ? 1 : 0);
    if (high != 0) {
        atomic_add(words + 1, high);
    }
#endif
}

void add_to_table(global Group* table, uint slots, uint key, ulong count, ulong sum, ulong squares) {
    const uint slot = find_global(&table->key, sizeof(Group) / sizeof(uint), slots, slots, key);
    if (slot != NO_SLOT) {
        add_wide(&table[slot].count, count);
        add_wide(&table[slot].sum, sum);
        add_wide(&table[slot].squares, squares);
    }
}

void add_local(local uint* low, uint slots, uint value) {
    if (atomic_add(low, value) + value < value) {
        atomic_inc(low + slots);
    }
}

kernel void clear(global ulong4* table, uint slots, global uint* dense_count) {
    if (get_global_id(0) < slots) {
        table[get_global_id(0)] = 0;
    }
    if (get_global_id(0) == 0) {
        *dense_count = 0;
    }
}

kernel void aggregate_global(global const uint* restrict keys, global const uint* restrict values, ulong rows,
                             global Group* table, uint slots) {
    for (ulong row = get_global_id(0); row < rows; row += get_global_size(0)) {
        const ulong value = values[row];
        add_to_table(table, slots, keys[row], 1, value, value * value);
    }
}

kernel void aggregate_shared(global const uint* restrict keys, global const uint* restrict values, ulong rows,
                             global Group* table, uint slots, local uint* own, uint own_slots) {
    for (uint i = get_local_id(0); i < own_slots * FIELDS; i += get_local_size(0)) {
        own[i] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (ulong row = get_global_id(0); row < rows; row += get_global_size(0)) {
        const uint key = keys[row];
        const uint value = values[row];
        const uint slot = find_local(own, 1, own_slots, LOCAL_PROBES, key);
        if (slot == NO_SLOT) {
            add_to_table(table, slots, key, 1, value, value * value);
        } else {
            atomic_inc(own + COUNT * own_slots + slot);
            add_local(own + SUM_LOW * own_slots + slot, own_slots, value);
            add_local(own + SQUARES_LOW * own_slots + slot, own_slots, value * value);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint slot = get_local_id(0); slot < own_slots; slot += get_local_size(0)) {
        local const uint* field = own + slot;
        if (field[COUNT * own_slots] != 0) {
            add_to_table(table, slots, field[KEY * own_slots], field[COUNT * own_slots],
                         upsample(field[SUM_HIGH * own_slots], field[SUM_LOW * own_slots]),
                         upsample(field[SQUARES_HIGH * own_slots], field[SQUARES_LOW * own_slots]));
        }
    }
}

kernel void write_dense(global const Group* table, uint slots, global Group* dense, uint max_groups,
                        global uint* dense_count) {
    const size_t slot = get_global_id(0);
    if (slot < slots && table[slot].count != 0) {
        const uint place = atomic_inc(dense_count);
        if (place < max_groups) {
            dense[place] = table[slot];
        }
    }
}
