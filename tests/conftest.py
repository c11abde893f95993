import os

from hypothesis import HealthCheck, settings

os.environ["MPLBACKEND"] = "agg"

# Every run tries the same examples, and none is timed.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
