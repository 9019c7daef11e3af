"""Whether the track network can learn Hopkins155 at all, and how little of that carries over to other scenes.

The first figure is on the training scenes themselves, so it says nothing of accuracy. Neither model is kept.
"""

import sys

import trajkit as tk
from motion_sets import embedding, percent_errors, scenes

STEPS = 4000

RUNS = {"all": (None, {"the same scenes": None}), "tune": ("tune", {"the same scenes": "tune", "test": "test"})}

if __name__ == "__main__":
    for name in sys.argv[1:] or RUNS:
        trained_on, scored_on = RUNS[name]
        model = tk.motion.train(
            scenes("hopkins155", trained_on), steps=STEPS, from_scratch=True, only="track", augment=False, threads=1
        )
        for label, split in scored_on.items():
            error = percent_errors(embedding(model=model), scenes("hopkins155", split)).mean()
            print(f"trained on Hopkins155 ({name}), scored on {label}: {error:.2f}% mean error", flush=True)
