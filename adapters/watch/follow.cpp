#include "adapters/watch/follow.hpp"

#include <algorithm>
#include <thread>

#include "adapters/sources/load.hpp"
#include "adapters/watch/watched_run.hpp"
#include "adapters/wire/clock.hpp"

namespace kinetrace {
namespace {

/// The engine no longer has a run that it had.
struct RunLost {};
struct Cancelled {};

class FolderFollower {
 public:
  explicit FolderFollower(const FollowOptions& options)
      : options_(options), watch_(options.watch, engine_memory()) {}

  void follow() {
    say(fmt::format("Watching {}.", options_.watch.folder.string()));
    while (true) {
      // An end is let through only after a look at the folder that began later than the wish for it.
      std::vector<std::string> ending;
      for (const auto& [run, sender] : senders_) {
        if (sender.standing().end_is_waiting) ending.push_back(run);
      }
      for (const RunNews& news : watch_.poll()) deliver(news);
      const bool is_over = options_.end_after_s && !watch_.open_runs().empty() &&
                           steady_s() - active_s_ >= *options_.end_after_s;
      if (watch_.settled() && (options_.once || is_over)) return finish();
      for (const std::string& run : ending) {
        if (watch_.settled() || !is_fresh(run)) make_way_for_end(run);
      }
      keep_in_touch();
    }
  }

 private:
  void say(const std::string& sentence) const { options_.watch.say(sentence); }

  void mind_cancel() const {
    if (options_.sender.cancel != nullptr && *options_.sender.cancel) throw Cancelled();
  }

  Sender questioner(const std::string& run) const {
    SenderOptions chosen = options_.sender;
    chosen.source = unique_name("question");
    chosen.run = run;
    return Sender(chosen);
  }

  EngineMemory engine_memory() const {
    const std::string prefix =
        fmt::format("watch-{:.8}-", checksum(std::filesystem::canonical(options_.watch.folder).string()));
    return {prefix,
            [this, prefix] {
              std::vector<wire::RunEntry> runs = questioner(prefix).runs(prefix);
              mind_cancel();
              return runs;
            },
            [this](const std::string& run, const auto& take) {
              questioner(run).recorded(take);
              mind_cancel();
            }};
  }

  /// Does the work with the run's sender. Trouble with one run does not hold up the others.
  void with_sender(const std::string& run, const std::function<void(Sender&)>& work, bool is_new = false) {
    if (std::ranges::count(watch_.open_runs(), run) == 0) return;
    SenderOptions chosen = options_.sender;
    chosen.source = watch_source;
    chosen.run = run;
    chosen.defers_end = !options_.once;
    chosen.on_rejection = [this, run](const std::string& reason) { watch_.note_refusal(run, reason, true); };
    const auto [place, is_connecting] = senders_.try_emplace(run, chosen);
    Sender& sender = place->second;
    try {
      const Standing standing = sender.connect();
      mind_cancel();
      if (is_connecting && !standing.described && !is_new) throw RunLost();
      if (!standing.ended) return work(sender);
    } catch (const std::runtime_error& error) {
      const bool is_refused = dynamic_cast<const InputError*>(&error) != nullptr;
      const bool was_described = sender.standing().described || sender.standing().events > 0;
      if (!is_refused && !was_described) throw;
      const Standing standing = questioner(run).connect();
      mind_cancel();
      if (standing.described && !standing.ended) throw;
      if (!standing.described && was_described) throw RunLost();
      if (!standing.described) watch_.note_refusal(run, error.what(), false);
      if (!standing.described) return void(senders_.erase(run));
    }
    watch_.note_end(run);
    senders_.erase(run);
  }

  void deliver(const RunNews& news) {
    if (news.bodies.empty()) return;
    active_s_ = steady_s();
    const auto send_all = [&](Sender& sender) {
      std::size_t frames = 0;
      std::size_t corrected = 0;
      for (const SharedBody& body : news.bodies) {
        sender.send_body(*body);
        const Event* event = std::get_if<Event>(body.get());
        frames += std::get_if<Frame>(event) != nullptr ? 1 : 0;
        if (const auto* correction = std::get_if<Correction>(event)) corrected += correction->readings.size();
      }
      if (corrected > 0) say(fmt::format("Corrected {} reading{}.", corrected, corrected == 1 ? "" : "s"));
      if (frames > 0) say(fmt::format("Sent {} frame{}.", frames, frames == 1 ? "" : "s"));
    };
    with_sender(news.run, send_all,
                std::get_if<RunDescription>(std::get_if<Event>(news.bodies.front().get())) != nullptr);
  }

  /// Whether an end has been waiting only briefly. Another run's files may never all be at rest.
  bool is_fresh(const std::string& run) {
    return steady_s() <
           ending_since_s_.try_emplace(run, steady_s()).first->second + 10 * options_.watch.settle_s;
  }

  void make_way_for_end(const std::string& run) {
    ending_since_s_.erase(run);
    if (!senders_.contains(run)) return;
    deliver(watch_.flush(run));
    with_sender(run, [](Sender& sender) { sender.allow_end(); });
  }

  /// Waits for the next look. A run of which nothing more is expected falls silent, so the engine can put it
  /// away.
  void keep_in_touch() {
    const double interval_s = std::clamp(options_.watch.settle_s / 2, 0.01, 2.0);
    const double until_s = steady_s() + interval_s;
    const std::vector<std::string> open = watch_.open_runs();
    std::erase_if(senders_, [&](const auto& entry) {
      return std::ranges::count(open, entry.first) == 0 ||
             (entry.second.is_idle() && !watch_.is_in_progress(entry.first));
    });
    for (const std::string& run : open) {
      if (!senders_.contains(run) && !watch_.is_in_progress(run)) continue;
      with_sender(run, [&](Sender& sender) { sender.wait(interval_s / senders_.size()); });
    }
    std::this_thread::sleep_for(std::chrono::duration<double>(until_s - steady_s()));
    mind_cancel();
  }

  void finish() {
    for (const std::string& run : watch_.open_runs()) {
      if (options_.end_after_s) deliver(watch_.flush(run));
      with_sender(run, [](Sender& sender) { sender.flush(); });
    }
    mind_cancel();
    if (const std::string problem = watch_.problem(); !problem.empty()) throw InputError("{}", problem);
    if (!options_.end_after_s) return;
    for (const std::string& run : watch_.open_runs()) {
      with_sender(run, [&](Sender& sender) {
        sender.send(EndOfRun{});
        if (sender.flush()) say("Ended the run.");
      });
    }
  }

  const FollowOptions& options_;
  FolderWatch watch_;
  /// Of the runs in progress, by their full names.
  std::map<std::string, Sender> senders_;
  std::map<std::string, double> ending_since_s_;
  double active_s_ = steady_s();
};

}  // namespace

void follow_folder(const FollowOptions& options) {
  FolderWatch::check(options.watch);
  while (true) {
    try {
      return FolderFollower(options).follow();
    } catch (const RunLost&) {
      options.watch.say("The engine no longer has a run, so it is sent again from its start.");
    } catch (const Cancelled&) {
      return;
    }
  }
}

}  // namespace kinetrace
