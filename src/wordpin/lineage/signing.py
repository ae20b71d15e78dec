"""Signs a bundle in OpenSSF's model-signing format.

The manifest has the hashes of the splits and the raw sources, so the signature covers those too. No message repeats a
key's path or a library's error about it, since someone may give the key itself in place of its file.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from wordpin.errors import CheckError, UserError
from wordpin.lineage.manifest import CARD, MANIFEST, SIGNATURE, Manifest
from wordpin.storage import write_bytes

KEY_VARIABLE, PASSWORD_VARIABLE = "WORDPIN_SIGNING_KEY", "WORDPIN_KEY_PASSWORD"
BAD_KEY = (OSError, ValueError, TypeError, AttributeError)


class Signer:
    def __init__(self, key: str) -> None:
        from model_signing import hashing, signing

        # DVC may fill a bundle with links into its cache.
        files = hashing.Config().use_file_serialization(allow_symlinks=True).set_allow_symlinks(True)
        config = signing.Config().set_hashing_config(files.set_ignored_paths(paths=[SIGNATURE], ignore_git_paths=False))
        password: Any = os.environ.get(PASSWORD_VARIABLE, "").encode() or None
        try:
            self._config = config.use_elliptic_key_signer(private_key=Path(key).expanduser(), password=password)
        except BAD_KEY:
            raise UserError(
                "The key to sign with must be a PEM file that holds a private P-256 key. If it is encrypted, set "
                f"{PASSWORD_VARIABLE}."
            ) from None

    def sign(self, folder: Path, digest: str | None = None) -> Path:
        """Signs a bundle, but only if none of its files has changed and it is the model with this digest."""
        manifest = Manifest.load(folder)
        present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
        strange = [folder / name for name in sorted(present - {*manifest.files, MANIFEST, CARD, SIGNATURE})]
        wrong = [*manifest.changed_files(folder), *strange]
        if digest not in (None, manifest.digest):
            wrong.append(folder / MANIFEST)
        if wrong:
            raise CheckError(f"{wrong[0]} is missing, changed or added, so the bundle was not signed.")
        with tempfile.TemporaryDirectory() as temporary:
            self._config.sign(folder, made := Path(temporary, SIGNATURE))
            write_bytes(folder / SIGNATURE, made.read_bytes())
        return folder / SIGNATURE


def signature_fault(folder: Path, key: str | os.PathLike[str]) -> str | None:
    """Returns what is wrong with a signature, in words that follow "The bundle", or None if it is valid."""
    from model_signing import verifying

    try:
        config = verifying.Config().use_elliptic_key_verifier(public_key=Path(key).expanduser())
    except BAD_KEY:
        raise UserError("The key to check with must be a PEM file that holds a public P-256 key.") from None
    if not (folder / SIGNATURE).is_file():
        return "is not signed"
    try:
        config.verify(folder, folder / SIGNATURE)
    except Exception as error:  # a forged signature can fail anywhere in its parsing
        changed = ", ".join(re.findall(r"Hash mismatch for \\?'(.*?)\\?': ", str(error)))
        detail = changed or str(error).strip() or "a bad signature"
        return f"was changed after it was signed, or was signed by another key ({detail:.200})"
    return None


def verified_copy(folder: Path, key: str | os.PathLike[str], to: Path, name: str) -> Path:
    """Copies a bundle and verifies the copy, so that the bytes which are loaded are the ones that were checked."""
    Manifest.load(folder)
    shutil.copytree(folder, to, copy_function=shutil.copyfile)
    if fault := signature_fault(to, key):
        raise CheckError(f"{name} {fault}.")
    return to
