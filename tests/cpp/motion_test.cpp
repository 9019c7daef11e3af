// A plain program that segments a scene, with no Python in the process.
// Usage: motion_test [LIBTORCH]. With LIBTORCH, that library runs the network.

#include <limits>

#include "expect.hpp"
#include "scenes.hpp"

namespace {

using trajkit::Index;
using trajkit::Matrix;
using namespace trajkit::motion;

const char* libtorch = nullptr;

Model model() { return libtorch ? Model::shipped().on_libtorch(libtorch) : Model::shipped(); }

void finds_the_body_and_its_subspace() {
  const Matrix tracks = two_motions(200, 30);
  const trajkit::Indices labels = segment(tracks, 2, model());
  expect((labels.head(150).array() == 0).all() && (labels.tail(50).array() == 1).all(),
         "the body is motion 1");
  expect(fit_subspaces(tracks, labels, model()).residuals.maxCoeff() < 1e-6,
         "both motions are fitted");
}

void needs_no_weights_and_no_count_to_find_the_body_and_an_outlier() {
  Matrix tracks = two_motions(200, 30);
  tracks.row(0) += 20 * Eigen::RowVectorXd::Random(60);
  const Segmentation found = segment(tracks);
  expect(found.labels[0] == -1 && (found.labels.segment(1, 149).array() == 0).all() &&
             (found.labels.tail(50).array() == 1).all(),
         "the body is motion 1, and the outlier has none");
  expect(found.confidence.minCoeff() > 0.9, "all labels are sure");
  Matrix gapped = tracks;
  gapped.block(160, 4, 10, 56).setConstant(std::numeric_limits<double>::quiet_NaN());
  expect(complete(gapped, found.labels, model()).isApprox(tracks, 1e-5),
         "the body carries tracks seen in two frames");
}

/// Each takes a path of its own, which the sanitizers and other processors should see too.
void finds_the_body_in_large_and_in_flickering_scenes() {
  const auto wrong = [](const trajkit::Indices& labels) {
    const Index body = labels.size() / 4;
    return (labels.head(3 * body).array() != 0).count() + (labels.tail(body).array() != 1).count();
  };
  const Matrix large = two_motions(3200, 8);
  expect(wrong(segment(large, {2}).labels) == 0, "a sample is grouped, and the rest assigned");
  expect(wrong(segment(large, 2, model())) == 0, "likewise by the embedding");
  Matrix flickering = two_motions(200, 30);
  for (Index track = 0; track < 200; ++track) {
    for (Index frame = track % 2; frame < 30; frame += 2) {
      flickering(track, 2 * frame) = std::numeric_limits<double>::quiet_NaN();
    }
  }
  expect(wrong(segment(flickering, {2}).labels) == 0, "gaps are bridged");
  expect(wrong(segment(two_motions(200, 30), {2, 0, Method::geometry}).labels) == 0,
         "geometry alone will do");
}

void fills_a_gap_in_borrowed_memory() {
  const Matrix whole = two_motions(40, 30);
  Matrix gapped = whole;
  gapped.block(7, 20, 1, 8).setConstant(std::numeric_limits<double>::quiet_NaN());
  const Matrix filled = complete(trajkit::MatrixView(gapped.data(), 40, 60), model());
  expect(filled.allFinite() && (filled - whole).cwiseAbs().maxCoeff() < 3,
         "the gap is filled within 3 pixels");
}

void takes_a_placeholder_for_an_unseen_point() {
  Matrix gapped = two_motions(200, 30);
  for (Index track = 0; track < 200; track += 2)
    gapped.row(track).segment(2 * (track % 21), 18).fill(std::numeric_limits<double>::quiet_NaN());
  const trajkit::Indices labels = segment(gapped).labels;
  for (const double value : {0, -1, -9999}) {
    const Matrix given = gapped.array().isNaN().select(value, gapped);
    expect(segment(given).labels == labels, "the labels are those with NaN");
    expect(complete(given, labels, model()) == complete(gapped, labels, model()), "it is filled");
  }
}

void refuses_bad_arguments() {
  using Error = std::invalid_argument;
  const Matrix tracks = two_motions(8, 5);
  expect(throws<Error>("an x and a y", [&] { embed(tracks.leftCols(7), model()); }), "odd columns");
  expect(throws<Error>("at least 1", [&] { segment(tracks, 0, model()); }), "no motions");
  expect(throws<Error>("one for each",
                       [&] { fit_subspaces(tracks, trajkit::Indices::Zero(3), model()); }),
         "too few labels");
  expect(throws<Error>("pip install torch", [] { (void)model().on_libtorch("absent.so"); }),
         "no library");
  expect(throws<Error>("truncated", [] { Model::parse(model().bytes().substr(0, 99)); }),
         "a cut file");
  // These are refused before a pixel is read.
  const auto sized = [&](Index count, Index frames) {
    return [=] { segment(trajkit::MatrixView(tracks.data(), count, 2 * frames)); };
  };
  expect(throws<trajkit::TooLarge>("100001 frames, and the limit", sized(1, max_frames + 1)),
         "too many frames");
  expect(throws<trajkit::TooLarge>("100000001 tracks, and the limit", sized(max_tracks + 1, 3)),
         "too many tracks");
}

void agrees_with_the_native_pass() {
  const Model native = Model::shipped();
  for (const auto& [count, frames] : {std::pair{1, 2}, {7, 5}, {300, 30}, {1100, 121}}) {
    const Matrix tracks = two_motions(count, frames);
    const FloatMatrix features = embed(tracks, native);
    expect((embed(tracks, model()) - features).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() < 1e-5F,
           "features agree");
    const trajkit::Vector times = trajkit::Vector::LinSpaced(frames, 0, frames - 1);
    const FloatMatrix apart = estimate_bases(features, frames, times, model()) -
                              estimate_bases(features, frames, times, native);
    expect(apart.cwiseAbs().maxCoeff<Eigen::PropagateNaN>() < 1e-5F, "bases agree");
  }
}

}  // namespace

int main(int count, char** arguments) {
  libtorch = count > 1 ? arguments[1] : nullptr;
  const int status =
      run_tests({finds_the_body_and_its_subspace,
                 needs_no_weights_and_no_count_to_find_the_body_and_an_outlier,
                 finds_the_body_in_large_and_in_flickering_scenes, fills_a_gap_in_borrowed_memory,
                 takes_a_placeholder_for_an_unseen_point, refuses_bad_arguments});
  return libtorch ? run_tests({agrees_with_the_native_pass}) + status : status;
}
