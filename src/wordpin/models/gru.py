"""A one-layer GRU over packed sequences whose inputs are sums of rows from small tables.

On a CPU two things make it faster than `nn.GRU`, with the same weights and results. The input gates are
linear, so they are computed once for each distinct word, not for each token. And the backward pass is
written by hand: three operations a step, and one matrix product for the whole weight gradient.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable
from torch.nn import functional as F
from torch.nn.utils.rnn import PackedSequence

from wordpin.corpus.encoded import Ints
from wordpin.models.packing import Packing, pick
from wordpin.models.products import linear, padded, rounded_rows
from wordpin.models.pruning import prunes


class Lookup(NamedTuple):
    """One term of a GRU's input. The vector at packed slot i is `table[rows[i]]`."""

    table: Tensor  # [entries, input]
    rows: Ints  # the entry for each slot


class GRU(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.cell = nn.GRU(input_size, hidden_size)

    def forward(self, inputs: Sequence[Lookup], packing: Packing, initial: Tensor | None = None) -> Tensor:
        """Returns the state at every slot, [slots, hidden]. It starts from `initial`, [rows, hidden], or zeros."""
        weight, bias = self._recurrent()
        rows = packing.order[: packing.batch_sizes[0]]  # the sequences that are not empty
        initial = weight.new_zeros(len(rows), self.hidden_size) if initial is None else pick(initial, rows)
        if not prunes(weight):
            return self.run_builtin(inputs, packing, initial)
        gates = pick(self.input_gates(inputs[0].table), inputs[0].rows)
        for table, rows in inputs[1:]:
            gates += pick(self.input_gates(table, bias=False), rows)
        # Under autocast the gates are in bfloat16, and the recurrence follows them.
        return _Recurrence.apply(
            gates, *(part.to(gates.dtype) for part in (initial, weight, bias)), packing.batch_sizes
        )

    def run_builtin(self, inputs: Sequence[Lookup], packing: Packing, initial: Tensor) -> Tensor:
        """Runs torch's own kernel, which is faster on a GPU. It avoids bfloat16, whose rounding would build up."""
        dtype = self._recurrent()[0].dtype
        summed = torch.stack([pick(table, rows).to(dtype) for table, rows in inputs]).sum(0)
        packed = PackedSequence(summed, torch.tensor(packing.batch_sizes, device="cpu"))
        with torch.autocast("cpu" if initial.is_cpu else "cuda", enabled=False):
            return self.cell(packed, initial.to(dtype)[None])[0].data

    def input_gates(self, inputs: Tensor, *, bias: bool = True) -> Tensor:
        """Returns the inputs' contribution to the three gates: [rows, input] -> [rows, 3 * hidden]."""
        offset = self.cell.get_parameter("bias_ih_l0") if bias else None
        return linear(inputs, self.cell.get_parameter("weight_ih_l0"), offset)

    def step(self, gates: Tensor, state: Tensor) -> Tensor:
        """Takes one step, from the result of `input_gates` and the state. Returns the new state, [rows, hidden]."""
        split = 2 * self.hidden_size
        recurrent = F.linear(state, *self._recurrent())
        reset, update = torch.sigmoid(gates[:, :split] + recurrent[:, :split]).chunk(2, dim=1)
        new = torch.addcmul(gates[:, split:], reset, recurrent[:, split:]).tanh_()
        return torch.lerp(new, state, update)

    def _recurrent(self) -> tuple[Tensor, Tensor]:
        return self.cell.get_parameter("weight_hh_l0"), self.cell.get_parameter("bias_hh_l0")


class _Recurrence(torch.autograd.Function):
    """The GRU's recurrence, with a hand-written backward pass.

    With x for the input gates and h for the state, one step is:
        r, z = sigmoid(x_rz + U_rz h)
        n = tanh(x_n + r * U_n h)
        h' = n + z * (h - n)
    """

    @staticmethod
    def forward(ctx: Any, gates: Tensor, initial: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]) -> Tensor:
        slots, hidden = len(gates), initial.shape[1]
        # A product with padded rows spills into the next step's rows, which that step then overwrites.
        widths = [rounded_rows(size, gates.dtype) for size in sizes]
        buffer = gates.new_empty(slots + widths[0], 3 * hidden)
        recurrent, reset_update = buffer[:slots], gates.new_empty(slots, 2 * hidden)
        new, states = gates.new_empty(slots, hidden), gates.new_empty(slots, hidden)
        by_step = (
            part.split(sizes)
            for part in (
                *gates.split(2 * hidden, dim=1),
                *recurrent.split(2 * hidden, dim=1),
                reset_update,
                *reset_update.chunk(2, dim=1),
                new,
                states,
            )
        )
        transposed = weight.T.contiguous()
        state, previous, start = initial, [], 0
        for size, width, x_rz, x_n, u_rz, u_n, rz, r, z, n, h in zip(sizes, widths, *by_step, strict=True):
            state = state[:size]
            previous.append(state)
            torch.addmm(bias, padded(state, state.dtype), transposed, out=buffer[start : start + width])
            start += size
            torch.add(x_rz, u_rz, out=rz).sigmoid_()
            torch.addcmul(x_n, r, u_n, out=n).tanh_()
            state = torch.lerp(n, state, z, out=h)
        if any(ctx.needs_input_grad):
            ctx.sizes = sizes
            ctx.save_for_backward(torch.cat(previous), recurrent, reset_update, new, weight)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        previous, recurrent, reset_update, new, weight = ctx.saved_tensors
        slots, hidden = new.shape
        reset, update = reset_update.chunk(2, dim=1)

        # The state's derivative by each gate does not depend on the incoming gradient, so it is computed for all steps
        # at once.
        d_gates = new.new_empty(slots, 3, hidden)
        reset_slope, update_slope, recurrent_new_slope = d_gates.unbind(1)
        new_slope = 1 - update
        torch.sub(previous, new, out=update_slope).mul_(update).mul_(new_slope)
        torch.ops.aten.tanh_backward(new_slope, new, grad_input=new_slope)
        torch.mul(new_slope, reset, out=recurrent_new_slope)
        torch.mul(recurrent_new_slope, recurrent[:, 2 * hidden :], out=reset_slope)
        reset_slope.addcmul_(reset_slope, reset, value=-1)

        d_states = d_states.clone(memory_format=torch.contiguous_format)
        d_initial = new.new_zeros(ctx.sizes[0], hidden)
        d_steps = d_states.split(ctx.sizes)
        steps = zip(d_steps, (d_initial, *d_steps), d_gates.split(ctx.sizes), update.split(ctx.sizes), strict=False)
        for d_state, d_previous, d_step_gates, z in reversed(list(steps)):
            d_step_gates.mul_(d_state[:, None])
            size, flat = len(z), d_step_gates.flatten(1)
            d_previous = d_previous[:size].addcmul_(d_state, z)
            if rounded_rows(size, z.dtype) == size:
                d_previous.addmm_(flat, weight)
            else:
                d_previous += (padded(flat, z.dtype) @ weight)[:size]

        d_gates = d_gates.flatten(1)
        d_weight, d_bias = padded(d_gates, new.dtype).T @ padded(previous, new.dtype), d_gates.sum(0)
        torch.mul(new_slope, d_states, out=recurrent_new_slope)  # unlike U_n h, x_n is not scaled by r
        return d_gates, d_initial, d_weight, d_bias, None
