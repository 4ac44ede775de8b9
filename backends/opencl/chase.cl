// Takes `steps` steps from `*index`, and stores where it got to there and in `*reached`.
kernel void chase(global const uint* words, uint steps, global uint* index, global uint* reached) {
    uint at = *index;
    for (uint step = 0; step < steps; ++step) {
        at = words[at];
    }
    *index = *reached = at;
}
