#include "core/worker/protocol.hpp"

#include "core/model/errors.hpp"
#include "core/model/text.hpp"
#include "core/storage/journal.hpp"
#include "core/storage/summary.hpp"
#include "tests/fuzz/readers.hpp"

namespace gpuwb::fuzz {
namespace {

template <class Line>
void read_as(Line (*decode)(std::string_view), std::string_view text) {
    std::string written;
    try {
        written = encode(decode(text));
    } catch (const std::runtime_error&) {
        return;
    }
    require(written.find('\n') == written.size() - 1, "a message is one line");
    require(encode(decode(written)) == written, "a message comes back as it was sent");
}

} // namespace

void read_protocol(std::string_view input) {
    for (const std::string& line : split(input, '\n')) {
        read_as(decode_job, line);
        read_as(decode_order, line);
        read_as(decode_message, line);
    }
    try {
        summary_json(read_journal(input));
    } catch (const InputError&) {
        return;
    }
}

} // namespace gpuwb::fuzz
