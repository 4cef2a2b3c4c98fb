"""A line on standard error, which a terminal and a notebook both redraw."""

import sys
import time


class ProgressLine:
    def __init__(self) -> None:
        self._start = self._last_drawn = time.monotonic()
        self._width = 0

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done < total and now - self._last_drawn < 0.2:
            return
        self._last_drawn = now
        spent = now - self._start
        outlook = f"{spent * (total - done) / done:,.0f} s left" if done < total else f"in {spent:,.1f} s"
        line = f"[{'#' * (24 * done // total):<24}] {done:,} of {total:,} ticks, {outlook}"
        self._width = max(self._width, len(line))
        print(f"\r{line:<{self._width}}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._width > 0:
            print(file=sys.stderr)
