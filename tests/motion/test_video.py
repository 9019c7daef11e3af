"""What is found in a video."""

import tracemalloc

import cv2
import numpy as np
import pytest

import trajkit as tk
from clips import RADIUS, SIZE, as_pictures, bodies_at, centres, frames_of, pan, render, yard


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return render(tmp_path_factory.mktemp("video") / "discs.avi", 100)


def points_of(windows):
    rows = []
    for window in windows:
        tracks, frames = np.nonzero(~np.isnan(window.tracks[..., 0]))
        rows.append(
            np.column_stack([frames + window.frames.start, window.tracks[tracks, frames], window.labels[tracks]])
        )
    rows = np.concatenate(rows)
    return rows[:, 0].astype(int), rows[:, 1:3], rows[:, 3].astype(int)


def test_tracks_stay_on_their_points(clip):
    tracks = tk.motion.read(clip)
    whole = tracks[~np.isnan(tracks[:, :30]).any(axis=(1, 2)), :30]
    on_disc = whole[bodies_at(whole[:, 0], [0] * len(whole)) == 2]
    distances = np.linalg.norm(on_disc - [centres(frame)[1][0] for frame in range(30)], axis=2)
    assert len(on_disc) > 20
    assert np.median(np.ptp(distances, axis=1)) < 0.5


def test_a_large_frame_is_shrunk_but_tracks_are_in_its_own_pixels(tmp_path):
    frames, places, labels = points_of(tk.motion.segment_video(render(tmp_path / "large.avi", 8, scale=4), 3))
    assert tk.motion.error_rate(labels, bodies_at(places / 4, frames)) < 0.02


@pytest.mark.parametrize(("frames", "window"), [(3, None), (23, 16), (24, 16), (25, 16), (61, 17)])
def test_windows_cover_every_frame_once(tmp_path, frames, window):
    windows = list(tk.motion.segment_video(render(tmp_path / "clip.avi", frames), window=window))
    assert [frame for each in windows for frame in each.frames] == list(range(frames))
    assert all(each.tracks.shape == (len(each.ids), len(each.frames), 2) for each in windows)


def test_a_body_that_rests_and_moves_again_gets_its_label_back(tmp_path):
    pause = range(40, 90)
    frames, places, labels = points_of(tk.motion.segment_video(render(tmp_path / "pause.avi", 130, pause)))
    truth = bodies_at(places, frames, pause)
    before, resting, after = (np.median(labels[(truth == 1) & (frames == frame)]) for frame in (20, 65, 115))
    assert before == after != resting == np.median(labels[truth == 0])


def test_tracks_as_an_array_get_the_labels_of_the_video(clip):
    frames, places, as_video = points_of(tk.motion.segment_video(clip))
    tracks, truth = tk.motion.read(clip), bodies_at(places, frames)
    rows, frames = np.nonzero(~np.isnan(tracks[..., 0]))
    as_array = tk.motion.segment(tracks).labels[rows]
    errors = (
        tk.motion.error_rate(as_video, truth),
        tk.motion.error_rate(as_array, bodies_at(tracks[rows, frames], frames)),
    )
    assert max(errors) < 0.02


@pytest.mark.parametrize("cut", [5, 31, 40])
def test_no_label_crosses_a_cut(clip, tmp_path, cut):
    as_pictures(clip, tmp_path, "b{}.png", np.s_[::-1, ::-1])
    for frame, image in enumerate(frames_of(clip)[:cut]):
        cv2.imwrite(str(tmp_path / f"a{frame}.png"), image)
    windows = list(tk.motion.segment_video(tmp_path))
    assert [frame for each in windows for frame in each.frames] == list(range(cut + 100))
    frames, _, labels = points_of(windows)
    before, after = (set(labels[shot & (labels > 0)]) for shot in (frames < cut, frames >= cut))
    assert (len(before) > 0, len(after), before & after) == (True, 2, set())


def test_tracks_that_are_all_hidden_for_a_moment_keep_their_labels(clip):
    whole = tk.motion.read(clip)
    tracks = np.full((len(whole), 300, 2), np.nan)
    tracks[:, :100] = whole
    tracks[:, 50] = np.nan
    # Others are seen meanwhile, and make the clip long enough for windows.
    brief = np.full((3000, 300, 2), np.nan)
    for i, track in enumerate(brief):
        track[i % 297 : i % 297 + 3] = np.add((i % 55 * 7, i // 55 * 5), [pan(i % 297 + k) for k in range(3)])
    labels = tk.motion.segment(np.concatenate([tracks, brief])).labels
    rows, frames = np.nonzero(~np.isnan(tracks[..., 0]))
    assert tk.motion.error_rate(labels[rows], bodies_at(tracks[rows, frames], frames)) < 0.02


def test_label_0_is_the_background_in_a_close_up(clip, tmp_path):
    windows = list(tk.motion.segment_video(as_pictures(clip, tmp_path, crop=np.s_[100:260, 225:365])))
    for window in windows:
        frames, places, labels = points_of([window])
        truth = bodies_at(places + np.array([225, 100]), frames)
        assert np.mean(labels[truth == 0] == 0) > 0.9
        assert np.mean(labels[truth == 2] > 0) > 0.9


@pytest.mark.parametrize("stride", [(-0.06, 0, 0.02), (0.01, -0.005, 0.08)])
def test_a_still_scene_with_strong_parallax_is_one_motion(tmp_path, stride):
    windows = list(tk.motion.segment_video(yard(tmp_path / "yard", 40, stride)))
    assert {label for window in windows for label in window.labels.tolist()} <= {-1, 0}
    assert np.mean(points_of(windows)[2] == 0) > 0.95
    assert not any(window.masks().any() for window in windows)


@pytest.mark.parametrize("scale", [1, 3])
def test_masks_hold_each_body_under_its_label(tmp_path, scale):
    windows = list(tk.motion.segment_video(render(tmp_path / "clip.avi", 40, scale=scale)))
    # They may be asked for in any order.
    masks = np.concatenate([window.masks() for window in windows[::-1]][::-1])
    assert masks.shape == (40, scale * SIZE[1], scale * SIZE[0])
    frames, places, labels = points_of(windows)
    named = [np.median(labels[bodies_at(places / scale, frames) == body]) for body in (1, 2)]
    pixels = np.indices(masks.shape[1:])[::-1].transpose(1, 2, 0) / scale
    for frame in (0, 17, 39):
        for label, (centre, _) in zip(named, centres(frame), strict=True):
            found, disc = masks[frame] == label, np.linalg.norm(pixels - centre, axis=2) < RADIUS
            assert (found & disc).sum() / (found | disc).sum() > 0.75


def test_memory_does_not_grow_with_the_clip(clip, tmp_path):
    def peak(path):
        tracemalloc.start()
        for _ in tk.motion.segment_video(path):
            pass
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    long = render(tmp_path / "long.avi", 200)
    assert peak(long) < 1.3 * peak(clip)
