#pragma once

#include "trajkit/clean.hpp"
#include "trajkit/distance.hpp"
#include "trajkit/errors.hpp"
#include "trajkit/match.hpp"
#include "trajkit/motion/complete.hpp"
#include "trajkit/motion/embed.hpp"
#include "trajkit/motion/segment.hpp"
#include "trajkit/motion/subspaces.hpp"
#include "trajkit/order_fixes.hpp"
#include "trajkit/resample.hpp"
#include "trajkit/suggest_step.hpp"
#include "trajkit/trajectories.hpp"
