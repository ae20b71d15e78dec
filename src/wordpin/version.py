"""The release number. It is kept in the package, because a logged MLflow model has no installed metadata."""

__version__ = "0.4.0"
