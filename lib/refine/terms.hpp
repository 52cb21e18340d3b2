#pragma once
#include <compare>
#include <vector>

#include "lib/core/regression.hpp"
#include "lib/refine/regulators.hpp"

namespace kinetrace {

/// A term of the refined dictionary: one shape of a species or an input.
struct Term {
  /// The shape that is a species' last reading before each row.
  static constexpr Index last_reading = shape_count;
  /// The first of the shapes that are a stimulus fading over each of `fading_times`.
  static constexpr Index first_fading = shape_count + 1;

  Index source = 0;
  Index shape = 0;
  auto operator<=>(const Term&) const = default;
};

/// A row-major matrix of pushes, one row for each fitted row of the courses.
struct Pushes {
  std::size_t width = 0;
  std::vector<float> values;
  /// What each column's prior is scaled by.
  std::vector<double> variances;

  /// Rows are padded with zeros.
  std::size_t stride() const { return padded(width); }
  ConstFloatView view() const { return {values.data(), width == 0 ? 0 : values.size() / stride(), stride()}; }
};

/// The values of terms over the courses, as one target is shown them.
class Terms {
 public:
  Terms(const Courses& courses, const Regulators& regulators);

  /// Leaves a target's own testimony out of the regulators, until the next call.
  void show_to(Index target);
  /// The regulators that this makes differ from what other targets see.
  std::span<const Index> private_species() const { return private_species_; }
  /// In the fitted rows.
  Acting acting(Index species) const;

  static constexpr Index most_of_input = shape_count + fading_times.size();
  /// Each input's level, saturating functions of a dose that takes three values or more, and a stimulus as it
  /// fades.
  std::span<const Term> input_terms() const { return input_terms_; }

  /// Writes a term's value in each of the first `rows` rows; 0 where a stretch starts.
  void evaluate(const Term& term, std::size_t rows, float* out, std::size_t stride) const;
  /// Adds a regular term's slope against its source's level, times `weight`, in each fitted row.
  void add_slopes(const Term& term, double weight, std::span<double> slopes) const;
  /// Against its source.
  double mean_slope(const Term& term) const;

  /// Every shape of these species, shape by shape.
  void fill_shapes(std::span<const Index> species, Pushes& out) const;
  /// These terms, then those that are always in.
  void fill_terms(std::span<const Term> terms, Pushes& out) const;

  /// The terms that are always in: a constant push, and the series' common first level.
  static constexpr Index constant = 0, first_level = 1, fixed_count = 2;

 private:
  /// Rows `first` to `end - 1`, which are all fitted or all not, and where their values go.
  struct Part {
    std::size_t first = 0;
    std::size_t end = 0;
    float* out = nullptr;
    std::size_t stride = 1;

    template <class Change>
    void each(const Change& change) const {
      for (std::size_t row = first; row < end; ++row) change(out[row * stride], row);
    }
  };
  Acting acting(Index species, const Part& part) const;
  void write(const Term& term, const Part& part) const;
  void write_shape(const Term& term, const Part& part) const;
  void describe_doses(Index input);
  void write_fading(const Term& term, const Part& part) const;
  void measure(Pushes& pushes) const;
  double reading_variance_of(const Term& term) const;

  const Courses& courses_;
  const Regulators& regulators_;
  std::vector<Index> private_species_;
  std::vector<PrivateActing> private_acting_;
  /// Each fitted row's share in a mean over intervals.
  std::vector<double> row_shares_;
  struct Dose {
    /// The largest in size. Terms are in this unit, so that single precision holds them.
    double unit = 1;
    std::array<double, shape_count> half{};
    std::array<double, shape_count> slope{};
    /// The shape that fades.
    Index felt = 0;
    /// The root mean square of the share that is felt while it is given. A term counts in the weight by its
    /// size.
    Fading felt_sizes{};

    double shape(Index which, double dose) const { return dose / (which == 0 ? unit : dose + half[which]); }
  };
  std::vector<Dose> doses_;
  std::vector<Term> input_terms_;
};

}  // namespace kinetrace
