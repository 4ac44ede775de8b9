#pragma once

#include "core/fleet/circumstances.hpp"
#include "core/fleet/digest_index.hpp"

// Many cards, each held against the median of its model. docs/fleet.md gives the reasons.
namespace gpuwb {

/// In the order in which rows are listed, but that the first three are ranked together by what they cost.
enum class RowState {
    faulty, ///< By the card's own verdict.
    failed, ///< Its driver failed at a point.
    slow,   ///< Further below its model's median than the fleet's spread explains.
    down,   ///< This and the next three are an Absence.
    queued,
    timed_out,
    not_measured,
    unreadable, ///< The file is no session.
    unsure,     ///< It is low, but was disturbed; or its run was cut short.
    alone,      ///< No other card of its model has any of its figures.
    fast,       ///< As far above the median as a slow one is below.
    usual
};
constexpr auto names(RowState /*tag*/) {
    return std::to_array<std::string_view>({"faulty", "failed", "slow", "down", "queued", "timed-out",
                                            "not-measured", "unreadable", "unsure", "alone", "fast",
                                            "usual"});
}

constexpr bool is_odd(RowState state) {
    return state <= RowState::slow;
}

/// Fewer cards say too little of their spread, and get the whole allowance of a comparison between two.
constexpr std::size_t least_cards_for_spread = 5;

enum class CellState { alone, usual, slow, unsure, fast };
constexpr auto names(CellState /*tag*/) {
    return std::to_array<std::string_view>({"alone", "usual", "slow", "unsure", "fast"});
}

/// One card's figure for one headline.
struct FleetCell {
    HeadlineFigure figure;
    CellState state = CellState::alone;
    std::size_t cards = 0; ///< Those that the median is of.
    double model_median = 0;
    double speed = 1;     ///< How many times as fast as that median.
    double threshold = 1; ///< The factor beyond which it stands out.

    /// -1 at the threshold below the median, and 1 at that above.
    [[nodiscard]] double heat() const;
};

struct FleetRow {
    std::string name;  ///< The host's.
    std::string label; ///< That, and whatever tells it from other rows of that name.
    RowState state = RowState::usual;
    std::optional<CardDigest> card;      ///< Without its figures. There is none if there is no session.
    std::string reason;                  ///< Why there is none.
    std::vector<FleetCell> cells;        ///< In the order of the fleet's headlines; it may lack some.
    std::vector<Difference> differences; ///< From the usual cards, if it is slow.

    [[nodiscard]] const FleetCell* cell(const std::string& title) const;
    /// Those in that state, the furthest from the median first.
    [[nodiscard]] std::vector<const FleetCell*> cells_in(CellState wanted) const;
    /// It is known to be odd, or known not to be.
    [[nodiscard]] bool is_judged() const;
};

enum class FleetState { alike, odd, not_judged };
constexpr auto names(FleetState /*tag*/) {
    return std::to_array<std::string_view>({"alike", "odd", "not-judged"});
}

struct Fleet {
    std::vector<std::string> headlines; ///< The titles of those that any card has.
    std::vector<FleetRow> rows;         ///< The worst first.
    std::size_t earlier_runs = 0;       ///< Left out, since their cards have later ones.
    std::size_t without_cards = 0;      ///< Sessions that measured nothing.
    bool runs_as_rows = false;          ///< There was only one card of a model, so its runs were compared.

    [[nodiscard]] FleetState state() const;
};

/// The order of the cards changes nothing.
Fleet judge_fleet(Digests digests);

} // namespace gpuwb
