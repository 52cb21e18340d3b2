#pragma once

namespace kinetrace::cli {

/// An analysis counted at more is refused. It is a night's work for a workstation.
inline constexpr double most_cpu_hours = 100;

}  // namespace kinetrace::cli
