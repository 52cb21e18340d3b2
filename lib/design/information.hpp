#pragma once
#include "lib/design/questions.hpp"
#include "lib/design/response.hpp"

namespace kinetrace {

struct Information {
  double bits = 0;
  /// The question about a named source that contributes most.
  Index target = no_index;
  Index source = no_index;
};

/// What a series with this response is expected to tell about which edges exist.
Information expected_information(std::span<const TargetQuestions> targets, const Response& response,
                                 std::span<const Index> named);

/// Leaves of each question the doubt that is expected to remain after that series.
void take_as_answered(std::span<TargetQuestions> targets, const Response& response);

}  // namespace kinetrace
