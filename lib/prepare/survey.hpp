#pragma once
#include <cstdint>
#include <vector>

#include "lib/prepare/background.hpp"
#include "lib/prepare/screen.hpp"

namespace kinetrace {

/// What a plate's raw readings say about its channels: which is a density, and which read the same thing.
class ChannelSurvey {
 public:
  /// More channels than this are a spectrum, and are not surveyed.
  static constexpr Index channel_limit = 32;

  ChannelSurvey() = default;
  ChannelSurvey(std::size_t samples, Index channels);
  void add(const Moment& moment);
  std::uint64_t moments() const { return moments_; }

  /// Whole numbers, some of them large: photon counts.
  bool holds_counts(Index channel) const;
  /// Fractions within the range of a photometer.
  bool holds_absorbances(Index channel) const;
  /// Over the wells and cycles where both are ok; 0 if these are too few to tell.
  double correlation(Index a, Index b) const;
  /// The straight line between two channels; its gain is 0 if they do not rise together.
  Duplicate fit(Index channel, Index of) const;
  /// One for each channel.
  std::span<const PlateCourse> courses() const { return courses_; }

 private:
  struct Range {
    double least = 0;
    double most = 0;
    bool has_fractions = false;
  };
  /// Means and sums of products about them (Welford 1962), for channels a < b.
  struct Pair {
    double count = 0;
    double mean_a = 0;
    double mean_b = 0;
    double aa = 0;
    double ab = 0;
    double bb = 0;

    void add(double a, double b);
  };
  Pair pair(Index a, Index b) const;

  Index channels_ = 0;
  std::uint64_t moments_ = 0;
  std::vector<Range> ranges_;
  std::vector<Pair> pairs_;
  std::vector<double> values_;
  std::vector<PlateCourse> courses_;
};

}  // namespace kinetrace
