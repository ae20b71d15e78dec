"""Signs every copy of a model that the project has. Copies may name other commits, so each has its own signature."""

import tempfile
from pathlib import Path

from wordpin.console import say
from wordpin.lineage.manifest import SIGNATURE, Manifest
from wordpin.lineage.models import bundle_folders
from wordpin.lineage.signing import Signer
from wordpin.pipeline.tracking.registry import DIGEST_TAG, Registry, Version, download_bundle


def sign_version(signer: Signer, registry: Registry, version: Version) -> None:
    uri, digest = f"models:/{registry.corpus}/{version.version}", version.tags[DIGEST_TAG]
    with tempfile.TemporaryDirectory() as folder:
        registry.store_signature(version, signer.sign(download_bundle(uri, Path(folder)), digest))
    say(f"Signed {uri}.")


def sign_local_copies(signer: Signer, digest: str, root: Path) -> None:
    ignore = root / ".dvcignore"  # a signature differs each time, so it is no part of a stage's output
    rules = ignore.read_bytes() if ignore.exists() else b""
    if SIGNATURE.encode() not in rules.split():
        ignore.write_bytes(rules + f"\n{SIGNATURE}\n".encode())
    for folder in bundle_folders(root):
        if Manifest.load(folder).digest == digest:
            say(f"Wrote {signer.sign(folder)}.")
