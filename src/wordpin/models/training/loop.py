"""The training loop that all models share. An `Objective` supplies the model and its loss.

Losses are summed on the device, and are read back only at each evaluation on the dev split.
"""

import itertools
import math
import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import torch

from wordpin.console import progress_bar, say
from wordpin.corpus.encoded import Ints
from wordpin.errors import UserError
from wordpin.models.training.checkpoint import Checkpoint, DevCheck, History, Progress
from wordpin.models.training.ranks import agreed, rank
from wordpin.models.training.settings import TrainingSettings
from wordpin.models.training.stepper import Objective, Stepper


def fit(
    objective: Objective,
    settings: TrainingSettings,
    name: str,
    on_check: Callable[[DevCheck], None] = lambda check: None,
    checkpoint: Checkpoint | None = None,
) -> History:
    """Trains until the epochs or the patience run out, and leaves the model with the weights of its best dev loss."""
    model, stepper = objective.model, Stepper(objective, settings)
    torch.manual_seed(settings.seed)
    progress = Progress(model, stepper.optimiser, torch.zeros(2, device=stepper.device))
    if checkpoint:
        checkpoint.restore(progress)
    history, per_epoch = progress.history, math.ceil(len(objective) / settings.batch_size)
    total, started = per_epoch * settings.epochs, time.perf_counter() - history.seconds
    for check in history.checks:
        on_check(check)

    model.train()
    with progress_bar(shown=not rank()) as bar:
        remaining = itertools.islice(batches(len(objective), settings), progress.step, None)
        for epoch, rows in bar.track(remaining, total=total, completed=progress.step, description=name):
            progress.step += 1
            progress.totals += stepper.step(rows, epoch, progress=(progress.step - 0.5) / total)
            if progress.step * settings.checks_per_epoch % per_epoch < settings.checks_per_epoch:
                on_check(_check(objective, progress, round(progress.step / per_epoch, 3), name))
                history.check_seconds.append(time.perf_counter() - started)
            history.seconds = time.perf_counter() - started
            if history.checks and history.best not in history.checks[-settings.patience :]:
                break
            if checkpoint:
                checkpoint.save_if_due(progress)

    model.load_state_dict(progress.best_weights)
    model.eval()
    return history


def batches(examples: int, settings: TrainingSettings) -> Iterator[tuple[int, Ints]]:
    """Yields the epoch and the shuffled row indices of each step."""
    for epoch in range(settings.epochs):
        order = np.arange(examples, dtype=np.uint32)
        np.random.default_rng([settings.seed, epoch]).shuffle(order)
        for start in range(0, examples, settings.batch_size):
            yield epoch, order[start : start + settings.batch_size].astype(np.int64)


def rows_seen(examples: int, settings: TrainingSettings, history: History) -> Ints:
    """Returns the rows that the kept weights were trained on, which are those before the best dev check."""
    return np.unique(
        np.concatenate([rows for _, rows in itertools.islice(batches(examples, settings), history.best.step)])
    )


@torch.no_grad()
def _check(objective: Objective, progress: Progress, epoch: float, name: str) -> DevCheck:
    """Evaluates on dev, records the result, and keeps the weights if they are the best so far."""
    model, (loss, predictions) = objective.model, progress.totals.tolist()
    model.eval()
    check = DevCheck(progress.step, epoch, loss / predictions, agreed(objective.dev_loss(), model.device))
    model.train()
    # The perplexity, exp(dev_loss), must be finite too.
    if not math.isfinite(check.train_loss) or not check.dev_loss < math.log(sys.float_info.max):
        raise UserError(f"Training of {name} diverged at step {check.step}. Lower its learning_rate.")
    progress.history.checks.append(check)
    progress.history.predictions += round(predictions)
    progress.totals.zero_()
    if check is progress.history.best:
        progress.best_weights = {key: value.clone() for key, value in model.state_dict().items()}
    if not rank():
        say(f"{name}: epoch {check.epoch:.2f}, train loss {check.train_loss:.3f}, dev {check.dev_loss:.3f}")
    return check
