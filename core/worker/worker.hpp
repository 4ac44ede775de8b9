#pragma once

namespace gpuwb {

/// `gpuwb worker`: does the job on standard input, and exits. Throws InputError if there is none.
[[noreturn]] void serve();

} // namespace gpuwb
