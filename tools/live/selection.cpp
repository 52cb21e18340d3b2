#include "tools/live/selection.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <set>
#include <sstream>

#include "adapters/common/error.hpp"
#include "adapters/tables/text.hpp"
#include "adapters/tables/times.hpp"
#include "adapters/tables/wells.hpp"

namespace kinetrace::cli {
namespace {

/// `names_of(i)` lists what thing i answers to; `covers(word, i)` is for words that are no names.
template <class NamesOf, class Covers>
std::vector<Index> select(const std::vector<std::string>& words, std::size_t count, const char* kind,
                          const NamesOf& names_of, const Covers& covers) {
  std::set<Index> chosen;
  const auto add_where = [&](const auto& matches) {
    bool found = false;
    for (Index i = 0; i < count; ++i) {
      if (matches(i)) chosen.insert(i), found = true;
    }
    return found;
  };
  const auto add = [&](std::string_view word) {
    const auto like_word = [&](std::string_view name) { return equals_ignoring_case(name, word); };
    return !word.empty() &&
           (add_where([&](Index i) { return std::ranges::count(names_of(i), word) > 0; }) ||
            add_where([&](Index i) { return std::ranges::any_of(names_of(i), like_word); }) ||
            add_where([&](Index i) { return covers(word, i); }));
  };
  for (const std::string& word : words) {
    // A name may have a comma, as the channel "GFP:485,528" does.
    if (add(word)) continue;
    std::istringstream parts(word + ",");
    for (std::string part; std::getline(parts, part, ',');) {
      if (!add(trimmed(part))) {
        throw InputError("The run has no {} \"{}\". Its first is \"{}\".", kind, trimmed(part),
                         count == 0 ? "" : names_of(0).front());
      }
    }
  }
  return {chosen.begin(), chosen.end()};
}

bool block_covers(std::string_view block, std::string_view name) {
  const std::size_t cut = block.find_first_of(":-");
  const auto first = parse_well(trimmed(block.substr(0, cut)));
  const auto last = cut == std::string_view::npos ? first : parse_well(trimmed(block.substr(cut + 1)));
  const auto well = parse_well(name);
  const auto between = [](unsigned value, unsigned a, unsigned b) {
    return std::min(a, b) <= value && value <= std::max(a, b);
  };
  return first && last && well && between(well->row, first->row, last->row) &&
         between(well->column, first->column, last->column);
}

std::optional<double> typed_number(std::string_view text) {
  // "1,000" could be either a thousand or one.
  if (text.size() >= 4 && text[text.size() - 4] == ',' && text.front() != '0') return std::nullopt;
  return parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
}

/// As a time since the start it has not yet come, or the clock on the wall showed it while the run went on.
bool may_be_time_of_day(double seconds, double run_s) {
  if (seconds < 0 || seconds >= day_s) return false;
  const std::time_t now = std::time(nullptr);
  std::tm wall{};
  localtime_r(&now, &wall);
  const double ago_s =
      std::fmod(3600 * wall.tm_hour + 60 * wall.tm_min + wall.tm_sec - seconds + day_s, day_s);
  return seconds > run_s || (seconds >= 3600 && ago_s <= run_s);
}

}  // namespace

std::vector<Index> select_samples(const RunDescription& description, const std::vector<std::string>& words) {
  const auto& samples = description.samples;
  const auto names_of = [&](Index i) {
    const Sample& s = samples[i];
    return std::array<std::string_view, 5>{s.name, s.series, s.condition, s.group, s.plate};
  };
  return select(words, samples.size(), "sample", names_of,
                [&](std::string_view word, Index i) { return block_covers(word, samples[i].name); });
}

std::vector<Index> select_channels(const RunDescription& description, const std::vector<std::string>& words) {
  return select(
      words, description.channels.size(), "channel",
      [&](Index i) { return std::array<std::string_view, 1>{description.channels[i]}; },
      [](std::string_view, Index) { return false; });
}

double parse_run_time(const std::string& text, const RunDescription& description, double latest_time,
                      const char* flag) {
  if (const auto bare = typed_number(trimmed(text))) return *bare;
  const auto seconds = parse_duration_s(text);
  if (!seconds)
    throw InputError("{} \"{}\" is not a time since the run began. Write it like 25min or 1.5h.", flag, text);
  const auto unit_s = seconds_per(description.time_unit);
  if (!unit_s) throw InputError("The run's times have no unit, so give {} as a bare number.", flag);
  const double run_s = latest_time * *unit_s;
  if (text.find(':') != std::string::npos && may_be_time_of_day(*seconds, run_s)) {
    throw InputError(
        "{} {} looks like a time of day, but times count from the start of the run, which has lasted {:g} "
        "min. "
        "Write the time since then, like 25min or 1h30min.",
        flag, text, run_s / 60);
  }
  return *seconds / *unit_s;
}

Perturbation parse_perturbation(const std::string& text, const RunDescription& description) {
  const std::size_t equals = text.rfind('=');
  const std::size_t colon = text.find(':');
  std::string_view level =
      equals == std::string::npos ? "" : trimmed(std::string_view(text).substr(equals + 1));
  const bool is_percentage = level.ends_with('%');
  if (is_percentage) level = trimmed(level.substr(0, level.size() - 1));
  std::optional<double> value = typed_number(level);
  const std::string kind = folded(text.substr(0, colon));
  if (!value || colon > equals || (kind != "stim" && kind != "inhibit"))
    throw InputError("--input \"{}\": write it like stim:EGF=10 or inhibit:MEK=50%.", text);
  if (*value < 0) throw InputError("--input \"{}\": a dose cannot be negative. 0 means none.", text);
  // As in a layout, a stimulus such as 10% serum keeps its number.
  if (kind == "inhibit" && is_percentage) *value /= 100;
  if (kind == "inhibit" && *value > 1) {
    throw InputError(
        "--input \"{}\": an inhibitor's level is the share that it blocks, from 0 to 1. Write half as 0.5 or "
        "50%.",
        text);
  }
  Perturbation perturbation{fmt::format("{}:{}", kind, trimmed(text.substr(colon + 1, equals - colon - 1))),
                            *value};
  if (std::ranges::count(description.inputs, perturbation.input) > 0) return perturbation;
  for (const std::string& known : description.inputs) {
    if (equals_ignoring_case(known, perturbation.input)) perturbation.input = known;
  }
  return perturbation;
}

}  // namespace kinetrace::cli
