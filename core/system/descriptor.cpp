#include "core/system/descriptor.hpp"

#include <array>
#include <cerrno>

#include <unistd.h>

namespace gpuwb {

Descriptor::~Descriptor() {
    if (*this) {
        close(descriptor_);
    }
}

long Descriptor::read_some(std::string& text) const {
    std::array<char, 65536> buffer; // NOLINT(*-member-init): clearing it costs more than a read from /proc
    for (;;) {
        const long count = read(descriptor_, buffer.data(), buffer.size());
        if (count > 0) {
            text.append(buffer.data(), count);
        }
        if (count >= 0 || errno != EINTR) {
            return count;
        }
    }
}

bool Descriptor::write_all(std::string_view text) const {
    while (!text.empty()) {
        const long count = write(descriptor_, text.data(), text.size());
        if (count >= 0) {
            text.remove_prefix(count);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

} // namespace gpuwb
