"""Whether a newly trained generator, the challenger, may replace the one that is served, the champion."""
