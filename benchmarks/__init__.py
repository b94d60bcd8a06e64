"""Speed against peers, as ratios taken in one run. `scripts/bench` runs them."""
