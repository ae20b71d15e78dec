"""The optimiser: AdamW, and optionally Muon for the GRUs' matrices.

It calls torch's `adamw` function, because the class `AdamW` imports torch's compiler, which costs each stage a second.
"""

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from wordpin.models.training.muon import muon_step


class Adam:
    def __init__(
        self, model: nn.Module, weight_decay: float, embedding_rate_factor: float = 1, muon: torch.dtype | None = None
    ) -> None:
        """Creates the state. If `muon` is a dtype, the GRUs' matrices take Muon steps that are computed in it."""
        self.parameters = {name: value for name, value in model.named_parameters() if value.requires_grad}
        self._groups: dict[tuple[float, float], list[str]] = {}  # parameter names, by (rate factor, weight decay)
        self.state: dict[str, Tensor] = {}
        self._muon, self._decay = muon, weight_decay
        self._by_muon = [name for name in self.parameters if muon and ".cell.weight_" in name]
        for name, value in self.parameters.items():
            if name in self._by_muon:
                self.state[f"mean.{name}"] = torch.zeros_like(value)
                continue
            factor = embedding_rate_factor if name == "embedding.weight" else 1
            self._groups.setdefault((factor, weight_decay * (value.ndim > 1)), []).append(name)
            self.state |= {f"{moment}.{name}": torch.zeros_like(value) for moment in ("mean", "square")}
            self.state[f"steps.{name}"] = torch.zeros((), device="cpu" if value.is_meta else value.device)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """Updates the parameters and clears their gradients. Weight decay applies only to matrices."""
        for name in self._by_muon:
            if self._muon and (value := self.parameters[name]).grad is not None:
                muon_step(value, value.grad, self.state[f"mean.{name}"], learning_rate, self._decay, self._muon)
                value.grad = None
        for (factor, decay), group in self._groups.items():
            names = [name for name in group if self.parameters[name].grad is not None]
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
                lr=learning_rate * factor,
                weight_decay=decay,
                eps=1e-8,
                maximize=False,
            )
            for value in values:
                value.grad = None
