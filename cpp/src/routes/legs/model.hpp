#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "routes/legs/matcher.hpp"

namespace trajkit::legs {

/// All that is learnt from logs.
struct Model {
  Settings settings;
  /// One second in the unit of `settings.min_stay`, if that is known.
  std::optional<double> second;
  std::vector<KnownRoute> routes;
  std::vector<KnownRoad> roads;
  /// Whole legs that are on no route so far, the latest last.
  std::vector<Leg> left_over;
  /// One for each route. It has the frame and the dimensions of the logs.
  Trajectories lines{std::vector<Matrix>{}};
};

/// A model that no longer changes. Its matcher is made on first use.
struct SharedModel : Model {
  explicit SharedModel(Model model) : Model(std::move(model)) {}

  [[nodiscard]] const Matcher& matcher() const {
    std::call_once(once_, [this] { matcher_.emplace(routes, roads); });
    return *matcher_;  // NOLINT(bugprone-unchecked-optional-access): call_once has set it
  }

 private:
  mutable std::once_flag once_;
  mutable std::optional<Matcher> matcher_;
};

/// Groups the legs whose label is -1, together with the model's own that are left over. It labels
/// them, and adds the new routes and places to the model. Returns each new route's typical leg.
IndexList learn_routes(const Logs& logs, std::vector<Leg>& legs, IndexList& labels, Model& model,
                       const Execution& execution);

}  // namespace trajkit::legs
