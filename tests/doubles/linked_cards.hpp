#pragma once

#include "backends/api/backend.hpp"

// Three made-up cards, at 0000:03:00.0, 0000:04:00.0 and 0000:81:00.0, with made-up times: 20 GB/s to the
// host and from card to card. A fault is one of these words, and affects the first two cards:
//
//   shared    they have one link to the host
//   no-access neither may reach the other
//   slow      direct copies between them run at 2 GB/s
//   lossy     every other direct copy from the first to the second drops a byte
namespace gpuwb {

Inventory list_linked_cards();
std::unique_ptr<Device> open_linked_card(std::size_t index, const std::string& fault);

} // namespace gpuwb
