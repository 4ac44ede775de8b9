#pragma once

#include "core/fleet/digest.hpp"

#include <stop_token>

// The digests of session files. They are cached in the user's data folder, so that a file is parsed only when
// it is new or has changed.
namespace gpuwb {

struct UnreadFile {
    std::string file;
    std::string reason;
};

/// Why a machine that was to be measured has no figures.
enum class Absence { down, queued, timed_out, not_measured };

struct AbsentMachine {
    std::string name;
    Absence absence = Absence::down;
    std::string reason;
};

struct Digests {
    std::vector<CardDigest> cards;
    std::vector<UnreadFile> unread;
    std::size_t without_cards = 0; ///< Sessions that measured nothing, such as watches.
    std::vector<AbsentMachine> absent;
};

/// A folder stands for the .gpuwb files under it, and a file that is named twice is read once. After a stop,
/// the remaining files are unread.
Digests read_digests(const std::vector<std::string>& paths, const std::stop_token& stop = {});

/// Those of the history, less any that cannot be opened.
Digests read_history_digests(const std::stop_token& stop = {});

} // namespace gpuwb
