#pragma once
// What the engine's own settings and layout make of a sender's description.
#include <vector>

#include "adapters/server/live_run.hpp"
#include "adapters/server/server.hpp"

namespace kinetrace::server {

/// A layout or sample sheet that cannot be read now, and that its owner can put right.
class UnusableLayout : public InputError {
 public:
  using InputError::InputError;
};

/// Throws UnusableLayout.
void check_own_layout(const ServerOptions& options);

/// Puts in the settings, and the layout as it is saved now. Returns what the engine is to record of them.
std::vector<wire::Body> complete_description(RunDescription& description, const ServerOptions& options);

/// A run keeps its settings and its layout, whatever has been saved since. A sample sheet is read anew.
void complete_amendment(RunDescription& description, LiveRun& run, const ServerOptions& options);

}  // namespace kinetrace::server
