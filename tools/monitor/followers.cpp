#include "tools/monitor/followers.hpp"

#include <algorithm>

#include "adapters/json/json.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/subscriber.hpp"

namespace kinetrace::monitor {
namespace {

/// Half of the runs that an engine holds at once, so that new runs always find room.
constexpr std::size_t most_followed = 4;
/// A browser wakes a hidden page about once a minute.
constexpr std::chrono::seconds followed_for(90);

/// It outlasts restarts, and needs no escaping in an address.
std::uint64_t key_of_run(const wire::RunEntry& entry) { return wire::crc32(entry.run); }

}  // namespace

void Followers::list(std::vector<wire::RunEntry> runs) {
  const std::scoped_lock lock(mutex_);
  runs_ = std::move(runs);
}

std::string Followers::menu_json() {
  const std::scoped_lock lock(mutex_);
  auto menu = nlohmann::ordered_json::array();
  for (const wire::RunEntry& entry : runs_) {
    menu.push_back({{"key", std::to_string(key_of_run(entry))},
                    {"run", entry.run},
                    {"name", entry.name},
                    {"phase", name_of(entry.phase)}});
  }
  return json_line(menu);
}

std::shared_ptr<View> Followers::view_of(std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (!followers_.contains(key)) {
    const auto entry = std::ranges::find(runs_, key, key_of_run);
    if (entry == runs_.end()) return nullptr;
    if (followers_.size() == most_followed)
      followers_.erase(std::ranges::min_element(followers_, {}, [](auto& one) { return one.second.asked; }));
    auto view = std::make_shared<View>(connection_.address);
    auto subscriber = std::make_shared<Subscriber>(connection_, "results", entry->run);
    const auto follow = [view, subscriber](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        if (auto message = subscriber->next(0.1)) view->take(std::move(*message));
      }
    };
    followers_[key] = {view, {}, std::jthread(follow)};
  }
  Follower& follower = followers_[key];
  follower.asked = std::chrono::steady_clock::now();
  return follower.view;
}

void Followers::release_idle() {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  std::erase_if(followers_, [&](const auto& one) { return now > one.second.asked + followed_for; });
}

}  // namespace kinetrace::monitor
