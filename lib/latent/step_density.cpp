#include "lib/latent/step_density.hpp"

#include "lib/kernels/dense.hpp"

namespace kinetrace::latent {
namespace {

/// v' form v += (g - C x - D h)' inverse(R) (g - C x - D h), in the lower triangle.
void add_emission(const Model& model, const Layout& layout, MatrixView form) {
  const std::size_t hidden = model.shape.hidden;
  const std::size_t past = model.shape.past();
  Matrix whitened = model.emission;
  for (std::size_t i = 0; i < model.shape.species; ++i) {
    const double precision = 1 / model.noise[i];
    const double root = std::sqrt(precision);
    const std::size_t reading = layout.readings + i;
    for (double& entry : whitened.row(i)) entry *= root;
    form(reading, reading) += precision;
    for (std::size_t j = 0; j < past; ++j) form(reading, j) -= precision * model.d()(i, j);
    for (std::size_t k = 0; k < hidden; ++k) form(layout.state + k, reading) -= precision * model.c()(i, k);
  }
  const ConstMatrixView c = whitened.view().column_range(0, hidden);
  const ConstMatrixView d = whitened.view().column_range(hidden, past);
  kernels::rank_update(form.block(0, 0, past, past), d);
  kernels::add_transposed_product(form.block(layout.state, 0, hidden, past), c, d);
  kernels::rank_update(form.block(layout.state, layout.state, hidden, hidden), c);
}

/// v' form v += |x - A x[t-1] - B h|^2, without the entry of h that marks a first step.
void add_transition(const Model& model, const Layout& layout, MatrixView form) {
  const std::size_t hidden = model.shape.hidden;
  const std::size_t later_past = model.shape.past() - 1;
  Matrix shocks(hidden, layout.size);
  copy_matrix(shocks.view().column_range(0, later_past), model.b().column_range(0, later_past));
  copy_matrix(shocks.view().column_range(layout.state_before, hidden), model.a());
  for (std::size_t k = 0; k < hidden; ++k) shocks(k, layout.state + k) = -1;
  kernels::rank_update(form, shocks.view());
}

}  // namespace

StepDensity::StepDensity(const Model& model) {
  const Layout layout(model.shape);
  const std::size_t hidden = model.shape.hidden;
  form = Matrix(layout.size, layout.size);
  add_emission(model, layout, form.view());
  add_transition(model, layout, form.view());
  for (const double variance : model.noise) log_determinant += std::log(variance);

  // A first step has |inverse(initial_root) (x - B's last column)|^2 instead. Only there is h's last entry 1.
  const std::size_t marker = model.shape.past() - 1;
  Matrix shocks(hidden, hidden + 1);
  for (std::size_t k = 0; k < hidden; ++k) {
    shocks(k, k) = 1;
    shocks(k, hidden) = -model.b()(k, marker);
    first_log_determinant += 2 * std::log(std::abs(model.initial_root(k, k)));
  }
  kernels::solve_lower(model.initial_root.view(), shocks.view());
  first_form = Matrix(hidden + 1, hidden + 1);
  kernels::rank_update(first_form.view(), shocks.view());
  form(marker, marker) += first_form(hidden, hidden);
  for (std::size_t k = 0; k < hidden; ++k) {
    form(layout.state + k, marker) += first_form(hidden, k);
    first_form(k, k) -= 1;
  }
  kernels::mirror_lower(form.view());
}

}  // namespace kinetrace::latent
