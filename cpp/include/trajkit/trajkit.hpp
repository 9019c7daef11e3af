#pragma once

#include "trajkit/distance.hpp"
#include "trajkit/errors.hpp"
#include "trajkit/match.hpp"
#include "trajkit/resample.hpp"
#include "trajkit/suggest_step.hpp"
#include "trajkit/trajectories.hpp"
