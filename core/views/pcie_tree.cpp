#include "core/views/pcie_tree.hpp"

#include "core/experiments/catalogue.hpp"
#include "core/model/text.hpp"

#include <fmt/core.h>

namespace gpuwb {
namespace {

/// A file may claim any depth.
constexpr std::size_t most_hops = 16;

struct Node {
    std::string name;
    std::vector<Cell> details = std::vector<Cell>(4);
    std::vector<Node> below;

    Node& child(const std::string& wanted) {
        const auto found = std::ranges::find(below, wanted, &Node::name);
        return found != below.end() ? *found : below.emplace_back(Node{wanted});
    }
};

std::vector<Cell> details_of(const Hop& hop) {
    const PcieLink lower = hop.lower_best.value_or(PcieLink{});
    const PcieLink upper = hop.upper_best.value_or(PcieLink{});
    const PcieLink link{std::min(lower.generation, upper.generation), std::min(lower.width, upper.width)};
    return {{link.bytes_per_second() > 0 ? link.name() : "unknown"},
            {!hop.acs_redirects   ? "unknown"
             : *hop.acs_redirects ? "redirects"
                                  : "off"},
            {},
            {}};
}

void add_card(Node& host, const DeviceInfo& card, const std::vector<DeviceInfo>& devices) {
    std::vector<std::string> ids;
    for (const DeviceInfo& device : devices) {
        if (device.card == card.card) {
            ids.push_back(device.id);
        }
    }
    const std::span hops = std::span(card.path.hops).first(std::min(most_hops, card.path.hops.size()));
    Node* node = &host.child(hops.empty() ? "Ports that this system does not show"
                                          : "Root port " + hops.back().upper_address);
    for (std::size_t i = hops.size(); i-- > 1;) {
        node = &node->child("Switch " + hops[i].address);
        node->details = details_of(hops[i]);
    }
    node = &node->child(fmt::format("{} {} ({})", card.name, card.pci_address.value_or(""), join(ids)));
    node->details = details_of(hops.empty() ? Hop{} : hops.front());
    node->details[2].text = card.path.iommu ? name_of(*card.path.iommu) : "unknown";
    node->details[3].text = card.path.numa_node ? std::to_string(*card.path.numa_node) : "";
}

/// The spaces do not break, so that HTML and Markdown keep them.
void add_rows(Table& table, const Node& node, const std::string& indent) {
    for (const Node& child : node.below) {
        const bool is_last = &child == &node.below.back();
        std::vector<Cell>& row =
            table.rows.emplace_back(1, Cell{indent + (is_last ? "└─ " : "├─ ") + child.name});
        row.insert(row.end(), child.details.begin(), child.details.end());
        add_rows(table, child, indent + (is_last ? "\u00a0\u00a0 " : "│\u00a0 "));
    }
}

} // namespace

Table pcie_tree(const std::vector<DeviceInfo>& devices) {
    Node host;
    for (const DeviceInfo& device : devices) {
        if (device.id == device.card && device.pci_address) {
            add_card(host, device, devices);
        }
    }
    Table table{.columns = {{.title = "Host", .is_drawing = true},
                            {"Link upwards"},
                            {"ACS above"},
                            {"IOMMU"},
                            {"NUMA node"}}};
    add_rows(table, host, "");
    return table;
}

Table pcie_tree_for(const Session& session, const std::string& test) {
    const Experiment* experiment = find_experiment(test);
    return experiment != nullptr &&
                   std::ranges::count(experiment->views, ViewKind::pcie_tree, &View::kind) > 0
               ? pcie_tree(session.devices)
               : Table{};
}

} // namespace gpuwb
