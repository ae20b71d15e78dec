"""Brings a source into the project from a path, a URL or a package index, and checks its SHA-256."""

import hashlib
import http.client
import shutil
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path, PurePosixPath

from wordpin.corpus.readers.archives import selected_files
from wordpin.corpus.readers.local_files import hash_files
from wordpin.corpus.settings import Location
from wordpin.errors import TransientError, UserError
from wordpin.storage import atomically

TIMEOUT_SECONDS = 60


def fetch(location: Location, folder: Path) -> dict[str, str]:
    """Fills `folder` with the source's selected files, and returns the SHA-256 of each by name."""
    with atomically(folder) as partial:
        partial.mkdir()
        return _fetch(location, partial)


def _fetch(location: Location, folder: Path) -> dict[str, str]:
    if location.wheel:
        _download_wheel(location.wheel, folder)
    elif location.url:
        _download_url(location.url, folder)
    elif location.path:
        for name, path in selected_files(Path(location.path), location.files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)

    hashes = hash_files(folder)
    if not location.sha256:
        return hashes
    # A folder's `sha256` is that of all its files, whichever of them are selected.
    found = source_digest(hash_files(Path(location.path)) | hashes if location.path else hashes)
    if found != location.sha256.lower():
        raise UserError(
            f"{location.path or location.url or location.wheel} has the SHA-256 {found}, not "
            f"{location.sha256}. Get an intact copy or, if it changed on purpose, update sha256 in params.yaml."
        )
    return hashes


def source_digest(hashes: dict[str, str]) -> str:
    """Returns the SHA-256 of a source: that of its only file, or that of the `sha256sum` listing of several."""
    if len(hashes) == 1:
        return next(iter(hashes.values()))
    listing = "".join(f"{digest}  {name}\n" for name, digest in hashes.items())
    return hashlib.sha256(listing.encode()).hexdigest()


def _download_wheel(requirement: str, folder: Path) -> None:
    # Only wheels are accepted, because pip would run the build script of a source distribution.
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
    command += ["--no-deps", "--only-binary", ":all:", "--dest", str(folder), requirement]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise TransientError(f"pip could not download {requirement}: {reason}")


def _download_url(url: str, folder: Path) -> None:
    name = PurePosixPath(urllib.parse.urlsplit(url).path).name.lstrip(".") or "download"
    try:
        with (
            urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as reply,
            (folder / name).open("wb") as file,
        ):
            shutil.copyfileobj(reply, file)
            if missing := getattr(
                reply, "length", 0
            ):  # urllib raises no error if a reply that is read in parts ends early.
                raise ConnectionError(f"the connection ended {missing:,} bytes early")
    except (OSError, ValueError, http.client.HTTPException) as error:
        is_lasting = isinstance(error, ValueError) or getattr(error, "code", None) in (401, 403, 404, 410)
        raise (UserError if is_lasting else TransientError)(f"Could not download {url}: {error}") from error
