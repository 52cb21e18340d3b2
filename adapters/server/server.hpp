#pragma once
#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "adapters/session/run.hpp"
#include "adapters/settings/settings.hpp"
#include "adapters/zmq/connection.hpp"

namespace kinetrace::server {

struct ServerOptions {
  Connection connection;
  /// Of the first run.
  std::filesystem::path recording;
  std::filesystem::path folder;
  /// These go over a sender's own, and so does the layout or sample sheet that they name.
  Settings settings;
  /// Of the files behind the settings, as the engine starts. They are recorded with each run.
  std::map<std::string, std::string> checksums;
  InferOptions infer;
  /// For refining; 0 for all.
  std::size_t threads = 0;
  /// Told what happens, a sentence at a time.
  std::function<void(const std::string&)> say;
};

/// The live engine behind its ports: records, acknowledges, steps and publishes. Each run has its own
/// recording and results.
class Server {
 public:
  /// Binds, and resumes the recordings. Throws InputError.
  explicit Server(ServerOptions options);
  ~Server();

  std::string address() const;
  /// Serves until `stop` is set, then brings the result files up to date and closes the recordings. Throws
  /// if it cannot.
  void run(const std::atomic<bool>& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kinetrace::server
