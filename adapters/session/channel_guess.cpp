#include "adapters/session/channel_guess.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "adapters/session/name_index.hpp"
#include "adapters/tables/text.hpp"

namespace kinetrace {
namespace {

/// What a label such as "Read 2:GFP 485,528 gain 60" says.
struct Label {
  /// Without those that speak of the gain.
  std::vector<std::string> words;
  /// In nanometres.
  std::vector<int> wavelengths;
  /// After a hyphen, as in IL-6.
  std::string family_number;

  bool says(std::string_view word) const { return std::ranges::count(words, word) > 0; }
  bool says_ratio() const { return says("ratio") || says("fret") || says("bret") || says("fold"); }
  bool says_absorbance() const {
    return says("od") || says("abs") || says("absorbance") || says("absorption") || says("density");
  }
};

Label read_label(std::string_view name) {
  const std::string text = in_lower_case(name);
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
  Label label;
  bool follows_word = false;
  for (auto next = text.begin(); next != text.end();) {
    const auto end = std::find_if_not(next, text.end(), is_digit(*next) ? +is_digit : +is_letter);
    const std::string token(next, end);
    const int number = token.size() == 3 && is_digit(*next) ? std::stoi(token) : 0;
    const bool is_word =
        is_letter(*next) && token != "gain" && token != "low" && token != "high" && token != "nm";
    if (number >= 256) {
      label.wavelengths.push_back(number);
    } else if (is_word || (follows_word && is_digit(*next) && !label.says_absorbance())) {
      // Digits that touch a word are part of a name: ERK1 is not ERK2.
      label.words.push_back(token);
    }
    if (follows_word && *next == '-' && !label.says_absorbance() && label.words.size() == 1) {
      const std::string digits(next + 1, std::find_if_not(next + 1, text.end(), is_digit));
      if (digits.size() < 3) label.family_number = digits;
    }
    follows_word = is_word;
    next = std::max(end, next + 1);
  }
  return label;
}

struct Channel {
  Index index = 0;
  Label label;
  bool is_absorbance = false;

  /// Cells scatter light where media and fluorescent proteins absorb little.
  bool may_be_density() const {
    return is_absorbance &&
           std::ranges::all_of(label.wavelengths, [](int nm) { return nm >= 580 && nm <= 750; });
  }
};

std::vector<Channel> read_channels(const std::vector<std::string>& names,
                                   const std::vector<Index>& candidates, const ChannelSurvey& survey) {
  // Among photon counts, small fractions are an absorbance whatever their label.
  const auto counts = std::ranges::count_if(candidates, [&](Index c) { return survey.holds_counts(c); });
  const auto fractions =
      std::ranges::count_if(candidates, [&](Index c) { return survey.holds_absorbances(c); });
  const bool is_plain = counts > 0 && fractions <= 2 && counts + fractions == std::ssize(candidates);
  std::vector<Channel> channels;
  for (const Index index : candidates) {
    const Label label = read_label(names[index]);
    const bool looks_it =
        survey.holds_absorbances(index) && !label.says_ratio() && (is_plain || label.wavelengths.size() == 1);
    channels.push_back({index, label, looks_it || (label.says_absorbance() && !survey.holds_counts(index))});
  }
  return channels;
}

/// The more their labels agree, the less their readings have to.
bool read_the_same(const Channel& a, const Channel& b, const ChannelSurvey& survey) {
  if (a.label.words == b.label.words && a.label.family_number != b.label.family_number) return false;
  const double correlation = survey.correlation(a.index, b.index);
  if (correlation > 1 - 1e-12 && std::abs(survey.fit(a.index, b.index).gain - 1) < 1e-9) return true;
  if (a.is_absorbance != b.is_absorbance) return false;
  if (a.may_be_density() && b.may_be_density()) return correlation > 0.9;
  if (!a.label.wavelengths.empty() && !b.label.wavelengths.empty())
    return a.label.wavelengths == b.label.wavelengths && correlation > 0.8;
  if (a.label.words == b.label.words) return correlation > 0.98;
  return survey.holds_counts(a.index) && survey.holds_counts(b.index) && correlation > 0.9995;
}

/// Filters are some 20 nm wide, so channels this close see the same light.
bool overlap(const Channel& a, const Channel& b, const ChannelSurvey& survey) {
  const auto is_close = [](int nm, int other) { return std::abs(nm - other) <= 20; };
  if (a.is_absorbance != b.is_absorbance) return false;
  if (!a.label.wavelengths.empty() && std::ranges::equal(a.label.wavelengths, b.label.wavelengths, is_close))
    return true;
  return survey.holds_counts(a.index) && survey.holds_counts(b.index) &&
         survey.correlation(a.index, b.index) > 0.9995;
}

}  // namespace

std::optional<std::pair<std::string, std::string>> emission_pair(const std::vector<std::string>& names) {
  if (names.size() != 2) return std::nullopt;
  const Label first = read_label(names[0]);
  const Label second = read_label(names[1]);
  const std::vector<int>& a = first.wavelengths;
  const std::vector<int>& b = second.wavelengths;
  if (a.empty() || a.size() != b.size() || a == b || !std::equal(a.begin(), a.end() - 1, b.begin()))
    return std::nullopt;
  if (first.says_absorbance() || second.says_absorbance()) return std::nullopt;
  return a > b ? std::pair(names[0], names[1]) : std::pair(names[1], names[0]);
}

bool ChannelGuess::resembles(const ChannelGuess& other) const {
  const auto alike = [](const Duplicate& a, const Duplicate& b) {
    return a.channel == b.channel && a.of == b.of && std::abs(a.gain - b.gain) <= 0.1 * b.gain;
  };
  return density == other.density && absorbances == other.absorbances && twins == other.twins &&
         backgrounds.size() == other.backgrounds.size() &&
         std::ranges::equal(duplicates, other.duplicates, alike);
}

std::vector<Duplicate> fit_duplicates(const std::vector<std::vector<Index>>& lists,
                                      const ChannelSurvey& survey) {
  std::vector<Duplicate> duplicates;
  for (const std::vector<Index>& list : lists) {
    for (std::size_t other = 1; other < list.size(); ++other)
      duplicates.push_back(survey.fit(list[other], list[0]));
  }
  return duplicates;
}

ChannelGuess guess_channels(const std::vector<std::string>& names, const std::vector<Index>& candidates,
                            const ChannelSurvey& survey) {
  if (candidates.size() > ChannelSurvey::channel_limit) return {};
  const std::vector<Channel> channels = read_channels(names, candidates, survey);
  ChannelGuess guess;
  std::vector<const Channel*> firsts;
  std::vector<std::vector<Index>> lists;
  for (const Channel& channel : channels) {
    const auto same =
        std::ranges::find_if(firsts, [&](auto* first) { return read_the_same(*first, channel, survey); });
    if (same != firsts.end()) {
      lists[same - firsts.begin()].push_back(channel.index);
      continue;
    }
    for (const Channel* first : firsts) {
      if (overlap(*first, channel, survey)) guess.twins.emplace_back(first->index, channel.index);
    }
    firsts.push_back(&channel);
    lists.push_back({channel.index});
    if (channel.is_absorbance) guess.absorbances.push_back(channel.index);
    if (channel.may_be_density() && guess.density == no_index) guess.density = channel.index;
  }
  guess.duplicates = fit_duplicates(lists, survey);
  return guess;
}

bool names_reporter(std::string_view name) {
  const auto is_reporter = [](std::string_view word) {
    for (const std::string_view part :
         {"gfp", "yfp", "cfp", "rfp", "bfp", "cherry", "venus", "citrine", "scarlet", "tomato", "turquoise",
          "cerulean", "dsred", "lucifer", "lumin", "fluor"}) {
      if (word.find(part) != std::string_view::npos) return true;
    }
    return is_one_of(
        word, {"luc", "fluc", "rluc", "nluc", "lux", "lum", "rfu", "rlu", "label", "read", "dapi", "hoechst",
               "confluence", "actin", "bactin", "actb", "tubulin", "gapdh", "vinculin"});
  };
  const Label label = read_label(name);
  return label.says_absorbance() || std::ranges::any_of(label.words, is_reporter) ||
         (label.words.empty() && !label.wavelengths.empty());
}

}  // namespace kinetrace
