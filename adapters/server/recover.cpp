#include <fmt/format.h>

#include "adapters/recording/writer.hpp"
#include "adapters/server/audit.hpp"
#include "adapters/server/live_run.hpp"
#include "adapters/wire/codec.hpp"
#include "adapters/zmq/sender.hpp"

namespace kinetrace::server {
namespace {

/// Takes the messages that survived as an engine would, so the copy has digests of its own.
class Salvage {
 public:
  explicit Salvage(const std::filesystem::path& to)
      : run_(std::make_shared<RecordingFile>(to, RecordingFile::Access::write), [] {}) {}

  void take(const mcap::Entry& entry, const wire::Message& message) {
    const wire::Header& header = message.header;
    // A description's spare copy has the same number, and so counts only if the first was lost.
    std::uint64_t& last = last_[header.source];
    if (header.sequence <= last) return;
    lost_events_ += header.sequence - last - 1;
    if (header.sequence > last + 1)
      outcome_.losses.push_back(
          fmt::format("Events {} to {} from {} are lost.", last + 1, header.sequence - 1, header.source));
    last = header.sequence;
    if (const auto* rejection = message.as<wire::Rejection>()) return run_.reject(header, *rejection);
    if (message.as<EndOfRun>() != nullptr) record_loss(entry.time_ns);
    try {
      run_.accept(message, entry.bytes, entry.time_ns);
    } catch (const InputError& error) {
      run_.reject(header, {error.what()});
      ++orphans_;
    }
    if (run_.recording().pending_bytes() > (4U << 20U)) run_.recording().commit();
  }

  void lose(std::uint64_t from, std::uint64_t to) {
    outcome_.losses.push_back(fmt::format("Bytes {} to {} are damaged.", from, to));
  }

  Recovery finish() {
    if (!run_.described()) throw InputError("Nothing can be saved: the run's description is lost.");
    if (!run_.receipts().ended) record_loss(0);
    run_.recording().close();
    outcome_.frames = run_.session().frames();
    return outcome_;
  }

 private:
  /// So that all results from the copy say what it lacks. Nothing may follow the end of the run.
  void record_loss(std::uint64_t time_ns) {
    if (orphans_ > 0)
      outcome_.losses.push_back(fmt::format("{} events made no sense without the lost ones.", orphans_));
    if (outcome_.losses.empty() || !run_.described()) return;
    const std::string note = fmt::format(
        "The run was recovered from a damaged recording, and lacks the frames or marks that were lost. {}",
        fmt::join(std::span(outcome_.losses).first(std::min<std::size_t>(outcome_.losses.size(), 20)), " "));
    const wire::Message loss{{unique_name("recovery"), run_.receipts().run, 1},
                             wire::Loss{lost_events_ + orphans_, {note}}};
    run_.accept(loss, wire::encode(loss.header, loss.body), time_ns);
  }

  LiveRun run_;
  std::map<std::string, std::uint64_t> last_;
  std::uint64_t orphans_ = 0;
  std::uint64_t lost_events_ = 0;
  Recovery outcome_;
};

}  // namespace

Recovery recover(const std::filesystem::path& from, const std::filesystem::path& to) {
  const RecordingFile file(from, RecordingFile::Access::read);
  if (std::filesystem::exists(to)) throw InputError("{} exists already. Choose another name.", to.string());
  Salvage salvage(to);
  RecordingReader reader(file);
  try {
    for (bool more = true; more;) {
      try {
        more =
            reader.read_chunk([&](const auto& entry, const auto& message) { salvage.take(entry, message); });
      } catch (const RecordingDamage& damage) {
        salvage.lose(damage.from_byte, damage.to_byte);
      }
    }
    if (reader.torn_bytes() > 0) salvage.lose(reader.offset(), reader.offset() + reader.torn_bytes());
    return salvage.finish();
  } catch (...) {
    std::filesystem::remove(to);
    throw;
  }
}

}  // namespace kinetrace::server
