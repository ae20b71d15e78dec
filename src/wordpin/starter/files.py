"""Names the starter's files and its base model. `wordpin --help` imports it, so it needs no library."""

import hashlib
from functools import cache
from pathlib import Path

STARTER = "builtin:starter"  # as --model names it
MODEL = Path(__file__).with_name("model")
BASE_NAME, BASE_REVISION = "HuggingFaceTB/SmolLM2-360M", "f8027fd0eaeea54caa13c31d31b9fdc459c38b49"
BASE, BASE_SIZE = f"{BASE_NAME}@{BASE_REVISION}", "720 MB"
CREDIT = "Model-written sentences, shipped with wordpin"


@cache
def starter_digest() -> str:
    """Returns the hash that names the starter in manifests and receipts."""
    return hashlib.sha256((MODEL / "weights.safetensors").read_bytes()).hexdigest()
