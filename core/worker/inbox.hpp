#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

namespace gpuwb {

/// Hands what arrives on standard input to the thread that waits for it.
template <class Item>
class Inbox {
public:
    void put(Item item) {
        const std::scoped_lock lock(mutex_);
        items_.push_back(std::move(item));
        arrived_.notify_one();
    }

    /// Waits for as long as it takes: the end of the input ends the process.
    Item take() {
        std::unique_lock lock(mutex_);
        arrived_.wait(lock, [this] { return !items_.empty(); });
        Item item = std::move(items_.front());
        items_.pop_front();
        return item;
    }

private:
    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<Item> items_;
};

} // namespace gpuwb
