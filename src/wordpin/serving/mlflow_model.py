"""The generator as an MLflow model. MLflow stores this file with each version, and runs it to load one."""

from dataclasses import asdict
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel

from wordpin.errors import UserError
from wordpin.serving.generator import Service
from wordpin.serving.request import Request

MAX_SENTENCES_A_CALL = 2000


class GeneratorModel(PythonModel):  # type: ignore[misc]
    def load_context(self, context: Any) -> None:
        self._service = Service.load(context.artifacts["generator"])

    def predict(self, context: Any, model_input: list[dict[str, Any]], params: Any = None) -> list[dict[str, Any]]:
        """For each request, its `sentences`, and a `shortfall` that is null or says why there are too few."""
        try:
            requests = [Request.of(given) for given in model_input]
            if sum(request.n for request in requests) > MAX_SENTENCES_A_CALL:
                raise UserError(f"One call may ask for {MAX_SENTENCES_A_CALL:,} sentences at most.")
            for request in requests:
                self._service.check(request)
        except UserError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        answers = map(self._service.answer, requests)
        return [{"sentences": list(map(asdict, answer.sentences)), "shortfall": answer.shortfall} for answer in answers]


set_model(GeneratorModel())
