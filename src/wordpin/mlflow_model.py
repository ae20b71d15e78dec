"""The generator as an MLflow model.

MLflow stores this file with each version, beside a copy of the package. A program that has imported a later wordpin
already runs it under that one, so it uses public names only.
"""

from functools import cached_property
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

import wordpin


class GeneratorModel(PythonModel):  # type: ignore[misc]
    def load_context(self, context: Any) -> None:
        self._folder = context.artifacts["generator"]

    @cached_property
    def _generator(self) -> "wordpin.Generator":
        """Loads the generator on the first call, since MLflow also loads the context just to register the model."""
        return wordpin.Generator.load(self._folder)

    def predict(self, context: Any, model_input: list[dict[str, Any]], params: Any = None) -> list[dict[str, Any]]:
        """Returns each request's `sentences`, and a `shortfall` that is null or says why there are too few."""
        try:
            return self._generator.answer(model_input)
        except ValueError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


set_model(GeneratorModel())
