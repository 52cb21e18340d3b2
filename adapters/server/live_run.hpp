#pragma once
#include <memory>
#include <optional>
#include <string>

#include "adapters/recording/writer.hpp"
#include "adapters/server/background.hpp"
#include "adapters/server/receipts.hpp"
#include "adapters/session/session.hpp"

namespace kinetrace::server {

/// A Session that is kept in step with its recording. An event is stepped before it is committed, so one that
/// brings the program down is never acknowledged and does not stand in the way of a restart.
class LiveRun {
 public:
  /// Steps through whatever the file holds.
  LiveRun(std::shared_ptr<RecordingFile> file, std::function<void()> wake);

  bool described() const { return session_.has_value(); }
  const Session& session() const { return *session_; }
  Receipts& receipts() { return receipts_; }
  RecordingWriter& recording() { return writer_; }

  /// Takes a numbered message, whose encoding is `bytes`. After an InputError nothing has changed.
  /// An `arrived_ns` of 0 means now.
  void accept(const wire::Message& message, std::string_view bytes, std::uint64_t arrived_ns = 0);
  void reject(const wire::Header& header, const wire::Rejection& rejection);

  /// Starts a rebuild if one is due, or takes over from one that is done, and then returns true. Call it with
  /// everything committed.
  bool tend_rebuild();
  bool rebuilding() const { return rebuild_.running(); }
  /// Why the events so far cannot be rebuilt; empty if nothing is wrong.
  const std::string& problem() const { return problem_; }
  /// Rebuild without resting in between.
  void hurry() { hurried_ = true; }

 private:
  void append(mcap::Channel channel, std::string_view bytes);
  void append_step();
  void take_over();

  Receipts receipts_;
  std::optional<Session> session_;
  RecordingWriter writer_;
  bool build_recorded_ = false;
  std::uint64_t arrived_ns_ = 0;

  /// The rebuild's share of the recording.
  std::uint64_t rebuilt_events_ = 0;
  std::uint64_t rebuilt_bytes_ = 0;
  std::string problem_;
  bool hurried_ = false;
  Background<std::optional<Session>> rebuild_;
};

}  // namespace kinetrace::server
