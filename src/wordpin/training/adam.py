"""torch's fused AdamW, through its function. The class would import torch's compiler, for two seconds a stage."""

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw


class Adam:
    def __init__(self, model: nn.Module, weight_decay: float) -> None:
        self.parameters = {name: value for name, value in model.named_parameters() if value.requires_grad}
        self._weight_decay = weight_decay
        self.state: dict[str, Tensor] = {}
        for name, value in self.parameters.items():
            self.state |= {f"{moment}.{name}": torch.zeros_like(value) for moment in ("mean", "square")}
            self.state[f"steps.{name}"] = torch.zeros((), device="cpu" if value.is_meta else value.device)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Uses up the gradients. Only matrices decay."""
        for is_matrix in (True, False):
            names = [
                n for n, value in self.parameters.items() if (value.ndim > 1) == is_matrix and value.grad is not None
            ]
            values = [self.parameters[name] for name in names]
            means, squares, steps = ([self.state[f"{part}.{n}"] for n in names] for part in ("mean", "square", "steps"))
            adamw(
                list(values),
                [value.grad for value in values if value.grad is not None],
                means,
                squares,
                [],
                steps,
                fused=not any(value.is_meta for value in values),
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=learning_rate,
                weight_decay=self._weight_decay * is_matrix,
                eps=1e-8,
                maximize=False,
            )
            for value in values:
                value.grad = None
