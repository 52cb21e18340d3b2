#pragma once
// All that embedding the engine needs. Link the CMake target kinetrace::kinetrace.
#include "lib/core/arena.hpp"
#include "lib/core/experiment.hpp"
#include "lib/core/validity.hpp"
#include "lib/engine/engine.hpp"
#include "lib/engine/snapshot.hpp"
#include "lib/predict/prediction.hpp"
#include "lib/prepare/frame_preparer.hpp"
