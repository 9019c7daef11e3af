#pragma once

// Where the order of rows and the order of times disagree, the positions tell which is right.

#include <cstdint>
#include <vector>

#include "trajkit/order_fixes.hpp"

namespace trajkit {

/// A row of the table, and the time by which it is sorted.
struct TimedRow {
  double time;
  Index row;
  /// As in `FixOrder`. A placeholder has the time of a fix beside it.
  double correction = 0;
};

/// The rows of one trajectory that have a time.
using TimedRows = std::vector<TimedRow>;

/// The rows are in the table's order or its reverse, and equal times stay so.
void sort_by_time(TimedRows& rows);

/// Sorts rows that are mostly in order, and corrects a clock that wraps or holds a placeholder.
/// Returns false if the rows make a far shorter path than the times, and neither explains that.
bool sort_and_correct(TimedRows& rows, const ClockCheck& check);

enum class TieOrder : std::int8_t { reversed = -1, unknown = 0, as_is = 1 };

/// Which way each run of equal times must go to meet the next. The rows are sorted.
TieOrder tie_order(const TimedRows& rows, const ClockCheck& check);

}  // namespace trajkit
