#pragma once
// Tables that an instrument's software worked out from others, under any name, show it in their numbers.
#include "adapters/plate/plate_export.hpp"

namespace kinetrace {

/// Leaves a run with either a formula's result or its sources, and notes which. The difference from a
/// reference wavelength, or the ratio of two emissions, replaces them. A signal divided by a density is left
/// out, since preparation does that after subtracting the blanks.
void settle_formulas(PlateExport& plates);

}  // namespace kinetrace
