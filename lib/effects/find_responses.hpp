#pragma once
// What responded, when and by how much, with no network. docs/responses.md has the method.
#include <optional>

#include "lib/effects/responses.hpp"
#include "lib/response/clean_history.hpp"

namespace kinetrace {

/// Each species under each treatment. What must be said of them is added to `caveats`. Nothing if cancelled.
std::optional<Responses> find_responses(const CleanHistory& clean, const Experiment& experiment,
                                        const Options& options, Workers& workers,
                                        std::vector<std::string>& caveats);

/// The responses of one group minus those of another to the same treatments. Both come from find_responses(),
/// for the same species and inputs. Nothing if cancelled.
std::optional<Responses> find_differences(const Responses& group, const Responses& reference,
                                          Workers& workers);

}  // namespace kinetrace
