#include "lib/maxent/window.hpp"

#include "lib/maxent/rolling_state.hpp"

namespace kinetrace {

CouplingWindow RollingCouplings::window() const {
  if (state_ == nullptr) return {};
  return {state_->species, {state_->window->begin(), state_->window->end()}, state_->pseudo_inverse};
}

CouplingSolution solve_couplings(const CouplingWindow& window, std::size_t most) {
  if (window.species == 0 || most == 0) return {};
  OnHeap<CouplingSolver> solver(window.species, window.observations(), most, window.pseudo_inverse);
  const MatrixView rows = solver->start_from_rows(window.observations());
  std::copy_n(window.values.begin(), rows.rows * rows.columns, rows.data);
  while (!solver->done()) solver->advance();

  CouplingSolution solution{{solver->strongest().begin(), solver->strongest().end()},
                            std::vector<double>(window.species, no_value),
                            solver->ridge()};
  for (std::size_t i = 0; i < solver->kept().size(); ++i)
    solution.self_couplings[solver->kept()[i]] = solver->self_couplings()[i];
  return solution;
}

}  // namespace kinetrace
