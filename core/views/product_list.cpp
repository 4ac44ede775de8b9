#include "core/views/product_list.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/text.hpp"
#include "core/views/chart_points.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpuwb {
namespace {

using gemm::Breakdown;
using gemm::BreakdownRow;
namespace key = gemm::key;

/// "fp16", or "fp16 with fp16 sums".
std::string type_text(const Params& params) {
    return choice_if_any(params, key::type.name) +
           (params.contains(key::accumulator.name) ? " with fp16 sums" : "");
}

std::string call_text(const Params& params) {
    return fmt::format("{} {}{}", type_text(params), choice_if_any(params, key::layout.name),
                       key::order.find(params) == gemm::Order::row ? " row-major" : "");
}

std::string share_text(double share) {
    return share < 0.001 ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

/// A long name would leave the bars no room.
std::string short_label(BreakdownRow row) {
    constexpr std::size_t most_bytes = 48;
    if (std::string& name = row.product.name; name.size() > most_bytes) {
        std::size_t end = most_bytes;
        while (end > 0 && (static_cast<unsigned char>(name[end]) & 0xc0) == 0x80) { // within a letter
            --end;
        }
        name = name.substr(0, end) + "…";
    }
    return row.label();
}

ChartPoint bar_of(const Shown& shown, const BreakdownRow& row, double total_s) {
    const Summary& rate = shown.result().metric(gemm::metric::throughput)->summary;
    const std::vector<std::string> flags = shown.layer->diagnosis->flags(shown.index);
    const std::string calls = fmt::format("{} × {}", row.product.calls, time_text(row.call_s));
    const std::string limit = row.bound ? gemm::bound_text(*row.bound) : "";
    const double own_s = row.total_s();
    return {.y = own_s,
            .low = own_s * rate.median / rate.p90,
            .high = own_s * rate.median / rate.p10,
            .flagged = !flags.empty(),
            .read_out = fmt::format("{}, {}\n{} = {}, at {}{}{}", row.label(), call_text(row.product.params),
                                    calls, time_text(own_s), flop_text(rate.median),
                                    limit.empty() ? "" : "\nBound by " + limit,
                                    flags.empty() ? "" : "\nFlagged: " + join(flags)),
            .label = joined(fmt::format("{}: {}", share_text(own_s / total_s), calls), limit),
            .result = shown.ringable_index()};
}

void add_bars(Chart& chart, const std::vector<Layer>& layers, const Layer& layer, const Breakdown& breakdown,
              bool names_series) {
    constexpr std::size_t most_bars = 40;
    Series& series = chart.series.emplace_back(Series{
        .label = joined(layer.label, breakdown.variant), .device = layer.colour, .baseline = layer.baseline});
    const auto add = [&](ChartPoint bar, const std::string& name) {
        bar.x = static_cast<double>(chart.x.ticks.size());
        chart.x.ticks[bar.x] = names_series ? joined(series.label, name) : name;
        series.points.push_back(std::move(bar));
    };
    const double total_s = breakdown.total_s();
    const std::size_t measured = breakdown.rows.size() - breakdown.unmeasured();
    double rest_s = 0;
    for (const BreakdownRow& row : std::span(breakdown.rows).first(measured)) {
        if (series.points.size() < most_bars) {
            add(bar_of({layers, layer, row.result.value_or(0)}, row, total_s), short_label(row));
        } else {
            rest_s += row.total_s();
        }
    }
    if (measured > most_bars) {
        const std::string name = counted(measured - most_bars, "other product");
        add({.y = rest_s,
             .low = rest_s,
             .high = rest_s,
             .read_out = name + ": " + time_text(rest_s),
             .label = share_text(rest_s / total_s)},
            name);
    }
}

Cell time_cell(double seconds) {
    return {time_text(seconds), seconds};
}

Cell share_cell(double share) {
    return {share_text(share), share};
}

std::string bar_text(double share_of_longest) {
    constexpr auto eighths = std::to_array<std::string_view>({"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"});
    constexpr double width = 12;
    const auto length =
        static_cast<std::size_t>(std::clamp(std::round(8 * width * share_of_longest), 1.0, 8 * width));
    std::string text;
    for (std::size_t i = 0; i < length / 8; ++i) {
        text += "█";
    }
    return text.append(eighths.at(length % 8));
}

/// Makes the columns that the list's tables share.
class ListTable {
public:
    ListTable(const Session& session, std::span<const Breakdown> breakdowns,
              const std::vector<Column>& columns)
        : session_(&session), names_lists_(breakdowns.size() > 1),
          has_names_(std::ranges::any_of(breakdowns, [](const Breakdown& breakdown) {
              return std::ranges::any_of(breakdown.rows,
                                         [](const BreakdownRow& row) { return !row.product.name.empty(); });
          })) {
        for (const Cell& title : leading_cells("Device", "Name", "Shape")) {
            table_.columns.push_back({title.text});
        }
        table_.columns.insert(table_.columns.end(), columns.begin(), columns.end());
    }

    /// With no row, it is the breakdown's total.
    void add(const Breakdown& breakdown, const BreakdownRow* row, const std::vector<Cell>& cells) {
        std::vector<Cell>& all = table_.rows.emplace_back(
            leading_cells(gemm::label_of(*session_, breakdown), row != nullptr ? row->product.name : "Total",
                          row != nullptr ? gemm::shape_text(row->product.params)
                          : has_names_   ? ""
                                         : "Total"));
        all.insert(all.end(), cells.begin(), cells.end());
        all.resize(table_.columns.size());
    }

    [[nodiscard]] const Table& table() const { return table_; }

private:
    [[nodiscard]] std::vector<Cell> leading_cells(const std::string& list, const std::string& name,
                                                  const std::string& shape) const {
        std::vector<Cell> cells;
        if (names_lists_) {
            cells.push_back({list});
        }
        if (has_names_) {
            cells.push_back({name});
        }
        cells.push_back({shape});
        return cells;
    }

    const Session* session_;
    bool names_lists_;
    bool has_names_;
    Table table_;
};

std::vector<Cell> time_cells(const Session& session, const Breakdown& breakdown, const BreakdownRow& row,
                             bool with_bar) {
    const Params& params = row.product.params;
    std::vector<Cell> cells{{call_text(params)},
                            {std::to_string(row.product.calls), static_cast<double>(row.product.calls)}};
    if (row.call_s == 0) {
        cells.push_back(
            {.text = std::string(row.result ? name_of(session.results[*row.result].status) : "pending"),
             .unknown = true});
        return cells;
    }
    cells.insert(cells.end(), {time_cell(row.call_s), time_cell(row.total_s()),
                               share_cell(row.total_s() / breakdown.total_s())});
    if (with_bar) {
        cells.push_back({bar_text(row.total_s() / breakdown.rows.front().total_s())});
    }
    const double intensity = gemm::flop_of(params) / gemm::bytes_of(params);
    cells.push_back({fmt::format("{:.{}f}", intensity, intensity < 10 ? 1 : 0), intensity});
    std::ranges::copy(bound_cells(row.bound), std::back_inserter(cells));
    return cells;
}

/// Empty if no such change was tried.
Cell change_cell(const BreakdownRow& row, TrialKind kind) {
    if (!row.differences.contains(kind)) {
        return std::ranges::count(row.trials, kind, &Trial::kind) > 0 ? Cell{"none", 0.0} : Cell{};
    }
    const double seconds = std::abs(row.saved_s(kind));
    const std::string lead = kind == TrialKind::layout        ? row.differences.at(kind).change + ": "
                             : kind == TrialKind::from_memory ? "+"
                                                              : "";
    return {fmt::format("{}{} ({})", lead, time_text(seconds), format_percent(seconds / row.total_s())),
            seconds};
}

Cell total_change_cell(const Breakdown& breakdown, TrialKind kind) {
    const double seconds = std::abs(breakdown.saved_s(kind));
    if (seconds == 0) {
        // The smallest operands have no trial from memory, so its total cannot be said to be none.
        return breakdown.has_tried(kind) && kind != TrialKind::from_memory ? Cell{"none", 0.0} : Cell{};
    }
    return {fmt::format("{}{} ({})", kind == TrialKind::from_memory ? "+" : "", time_text(seconds),
                        share_text(seconds / breakdown.total_s())),
            seconds};
}

/// The side's lists that have a figure for every product, by their calls of each.
std::map<std::map<Params, std::uint64_t>, Breakdown> whole_lists(const Side& side) {
    std::map<std::map<Params, std::uint64_t>, Breakdown> lists;
    for (const Breakdown& breakdown : gemm::breakdowns(*side.session)) {
        if (breakdown.device == side.device && breakdown.unmeasured() == 0) {
            std::map<Params, std::uint64_t> calls;
            for (const BreakdownRow& row : breakdown.rows) {
                calls[row.product.params] += row.product.calls;
            }
            lists.emplace(std::move(calls), breakdown);
        }
    }
    return lists;
}

} // namespace

Chart list_chart(const std::vector<Layer>& layers) {
    std::vector<std::pair<const Layer*, Breakdown>> shown;
    for (const Layer& layer : layers) {
        for (Breakdown& breakdown : gemm::breakdowns(*layer.session)) {
            if (breakdown.device == layer.device && breakdown.total_s() > 0) {
                shown.emplace_back(&layer, std::move(breakdown));
            }
        }
    }
    Chart chart{.kind = ViewKind::bars, .y = {.label = "Time of all its calls", .unit = Unit::seconds}};
    for (const auto& [layer, breakdown] : shown) {
        add_bars(chart, layers, *layer, breakdown, shown.size() > 1);
    }
    return chart;
}

Table list_table(const Session& session, std::span<const Breakdown> breakdowns, bool with_bars) {
    std::vector<Column> columns{
        {"Call"}, {"Calls", true}, {"Per call", true}, {"Total", true}, {"Share", true, !with_bars}};
    if (with_bars) {
        columns.push_back({.is_drawing = true});
    }
    columns.insert(columns.end(), {{"FLOP/B", true}, {"Bound by"}, {"Reached", true}});
    ListTable table(session, breakdowns, columns);
    for (const Breakdown& breakdown : breakdowns) {
        for (const BreakdownRow& row : breakdown.rows) {
            table.add(breakdown, &row, time_cells(session, breakdown, row, with_bars));
        }
        if (breakdown.total_s() > 0) {
            table.add(breakdown, nullptr, {{}, {}, {}, time_cell(breakdown.total_s())});
        }
    }
    return table.table();
}

Table savings_table(const Session& session, std::span<const Breakdown> breakdowns) {
    constexpr auto titles =
        std::to_array<const char*>({"Padding saves", "A layout saves", "The search saves", "From memory"});
    std::vector<TrialKind> kinds;
    std::vector<Column> columns;
    for (const TrialKind kind : all_values<TrialKind>()) {
        if (std::ranges::any_of(breakdowns, [kind](const Breakdown& each) { return each.has_tried(kind); })) {
            kinds.push_back(kind);
            columns.push_back({titles.at(static_cast<std::size_t>(kind)), true});
        }
    }
    ListTable table(session, breakdowns, columns);
    for (const Breakdown& breakdown : breakdowns.first(kinds.empty() ? 0 : breakdowns.size())) {
        std::vector<Cell> cells(kinds.size());
        for (const BreakdownRow& row : breakdown.rows) {
            std::ranges::transform(kinds, cells.begin(),
                                   [&](TrialKind kind) { return change_cell(row, kind); });
            table.add(breakdown, &row, cells);
        }
        std::ranges::transform(kinds, cells.begin(),
                               [&](TrialKind kind) { return total_change_cell(breakdown, kind); });
        table.add(breakdown, nullptr, cells);
    }
    return table.table();
}

std::vector<std::string> list_summaries(const Session& session) {
    std::vector<std::string> paragraphs;
    for (const Breakdown& breakdown : gemm::breakdowns(session)) {
        paragraphs.push_back(gemm::summary_of(session, breakdown));
    }
    return paragraphs;
}

std::string list_totals(const Side& baseline, const Side& other) {
    const auto earlier = whole_lists(baseline);
    std::string text;
    for (const auto& [calls, list] : whole_lists(other)) {
        if (const auto same = earlier.find(calls); same != earlier.end()) {
            text += fmt::format(" The list of products{} takes {} against {}.",
                                list.variant.empty() ? "" : " with " + list.variant,
                                time_text(list.total_s()), time_text(same->second.total_s()));
        }
    }
    return text;
}

const View& gemm_view(ViewKind kind) {
    return *std::ranges::find(find_experiment(gemm::test_id)->views, kind, &View::kind);
}

Table errors_table(const Session& session) {
    // By device and type: the result with the longest sums, and its error.
    std::map<std::pair<std::string, std::string>, std::pair<const Result*, double>> longest;
    for (const Result& result : session.results) {
        if (result.point.test == gemm::test_id && result.measurement &&
            result.measurement->error_against_fp64) {
            const std::pair own(&result, *result.measurement->error_against_fp64);
            auto& held =
                longest.try_emplace({result.point.device, type_text(result.point.params)}, own).first->second;
            held = key::k.find(result.point.params) > key::k.find(held.first->point.params) ? own : held;
        }
    }
    Table table{
        .columns = {{"Device"}, {"Type"}, {"Shape"}, {"Error against fp64", true}, {"Right digits", true}}};
    for (const auto& [owner, found] : longest) {
        const auto& [result, error] = found;
        const double digits = -std::log10(error);
        table.rows.push_back({{session.label_of(owner.first)},
                              {owner.second},
                              {gemm::shape_text(result->point.params)},
                              {fmt::format("{:.1e}", error), error},
                              error > 0 ? Cell{fmt::format("{:.1f}", digits), digits} : Cell{"all"}});
    }
    std::ranges::stable_sort(
        table.rows, {}, [](const std::vector<Cell>& row) { return std::pair(row[0].text, row[3].value); });
    return table;
}

} // namespace gpuwb
