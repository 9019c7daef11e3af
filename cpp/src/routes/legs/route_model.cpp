#include "trajkit/route_model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/memory.hpp"
#include "routes/geometry/checks.hpp"
#include "routes/legs/tables.hpp"

namespace trajkit {
namespace legs {
namespace {

const SharedModel& contents_of(const RouteModel& model) {
  require(model.contents != nullptr,
          "the model is empty; take one from find_routes or open_routes");
  return *model.contents;
}

Logs logs_for(const Model& model, const Trajectories& set, const RouteOptions& options,
              const Execution& execution) {
  require(!options.places && !options.min_stay && !options.place_radius && options.group,
          "places, min_stay, place_radius and group are the model's, and cannot be given");
  if (set.size() > 0) check_same_space(set, model.lines, "these logs are ", "the model's are ");
  require(set.size() == 0 || model.settings.scale > 0,
          "the model has no scale, since nothing moved in its logs; find routes afresh");
  require(set.size() == 0 || set.dimensions() == model.lines.dimensions(), "these logs have ",
          set.dimensions(), " coordinates, but the model's have ", model.lines.dimensions());
  return {set, options, execution};
}

/// With `min_stay` in the unit of these logs' times. `own` holds them if they differ from the
/// model's.
const Settings& settings_for(const Model& model, const Logs& logs, std::optional<Settings>& own) {
  const Settings& settings = model.settings;
  if (!settings.min_stay || logs.size() == 0) return settings;
  require(logs.set().has_times(), "the model has a min_stay, so the logs need times");
  if (model.second == logs.second()) return settings;
  const double ratio = logs.second().value_or(0) / model.second.value_or(HUGE_VAL);
  require(ratio > 0, "the model has a min_stay, and the unit of its times or of these is unknown");
  const double min_stay = *settings.min_stay * ratio;
  own.emplace(settings).min_stay = min_stay;
  return *own;
}

}  // namespace
}  // namespace legs

const Trajectories& RouteModel::lines() const { return legs::contents_of(*this).lines; }

Routes assign(const RouteModel& model, const Trajectories& logs, const RouteOptions& options,
              const Execution& execution) {
  using namespace legs;
  const SharedModel& known = contents_of(model);
  const Logs ordered = logs_for(known, logs, options, execution);
  std::optional<Settings> own;
  const Settings& settings = settings_for(known, ordered, own);
  const Scales scales = estimate_scales(ordered, settings.scale, execution);
  Cutting cutting = cut_logs(ordered, scales, settings, execution);
  const IndexList labels = known.matcher().assign(cutting.legs, settings, execution);
  return tabulate(ordered, cutting, labels, {}, model, settings, false);
}

Routes update(const RouteModel& model, const Trajectories& logs, const RouteOptions& options,
              const Execution& execution) {
  using namespace legs;
  if (logs.size() == 0) return assign(model, logs, options, execution);
  const SharedModel& known = contents_of(model);
  const Logs ordered = logs_for(known, logs, options, execution);
  Model grown = static_cast<const Model&>(known);
  std::optional<Settings> own;
  grown.settings = settings_for(known, ordered, own);
  grown.second = ordered.second();
  const Scales scales = estimate_scales(ordered, grown.settings.scale, execution);
  Cutting cutting = learn_cuts(ordered, scales, false, grown.settings, execution);
  IndexList labels = known.matcher().assign(cutting.legs, grown.settings, execution);
  const IndexList typical = learn_routes(ordered, cutting.legs, labels, grown, execution);
  const RouteModel updated{std::make_shared<SharedModel>(std::move(grown))};
  return tabulate(ordered, cutting, labels, typical, updated, updated.contents->settings, true);
}

Candidates candidates(const RouteModel& model, const Trajectories& trips, Index k,
                      const RouteOptions& options, const Execution& execution) {
  using namespace legs;
  require(k > 0, "k is ", k, "; it must be positive");
  require_memory(16 * static_cast<double>(k) * static_cast<double>(trips.size()), "the candidates",
                 "lower k");
  const SharedModel& known = contents_of(model);
  const Logs ordered = logs_for(known, trips, options, execution);
  std::optional<Settings> own;
  const Settings& settings = settings_for(known, ordered, own);
  // How far an unfinished trip has got says nothing of how far it goes.
  Scales scales = estimate_scales(ordered, settings.scale, execution);
  for (double& scale : scales.logs) scale = std::max(scale, settings.scale);
  const std::vector<Leg> all = cut_logs(ordered, scales, settings, execution).legs;

  Candidates found{decltype(Candidates::routes)::Constant(trips.size(), k, -1),
                   Matrix::Zero(trips.size(), k)};
  const Matcher& matcher = known.matcher();
  parallel_ranges("ranking routes", size_of(all), 2e4, execution,
                  [&](Index begin, Index end, Checkpoint&) {
                    LineIndex::Hits hits;
                    for (Index i = begin; i < end; ++i) {
                      if (i + 1 < size_of(all) && all[i + 1].log == all[i].log) continue;
                      std::vector<std::pair<double, Index>> ranked;
                      for (const auto [route, chance] : matcher.chances(all[i], settings, hits))
                        ranked.emplace_back(-chance, route);
                      std::sort(ranked.begin(), ranked.end());
                      for (Index rank = 0; rank < std::min(k, size_of(ranked)); ++rank) {
                        found.routes(ordered.source(all[i].log), rank) = ranked[rank].second;
                        found.chances(ordered.source(all[i].log), rank) = -ranked[rank].first;
                      }
                    }
                  });
  return found;
}

}  // namespace trajkit
