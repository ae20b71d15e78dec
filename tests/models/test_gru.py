import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from wordpin.models.gru import GRU, Lookup
from wordpin.models.packing import Packing, pick


@given(st.lists(st.integers(1, 7), min_size=1, max_size=6))
def test_the_hand_written_pass_equals_torchs_in_states_and_gradients(lengths):
    torch.manual_seed(0)
    gru, packing = GRU(4, 5), Packing(np.array(lengths))
    tables = [torch.randn(6, 4, requires_grad=True) for _ in range(2)]
    inputs = [Lookup(table, np.random.default_rng(n).integers(6, size=sum(lengths))) for n, table in enumerate(tables)]
    initial, weights = torch.randn(len(lengths), 5, requires_grad=True), torch.randn(sum(lengths), 5)

    ours = gru(inputs, packing, initial)
    builtin = gru.run_builtin(inputs, packing, pick(initial, packing.order))
    torch.testing.assert_close(ours, builtin)
    leaves = [*tables, initial, *gru.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad((states * weights).sum(), leaves) for states in (ours, builtin)))


def test_a_single_step_equals_torchs():
    gru, inputs, state = GRU(4, 5), torch.randn(3, 4), torch.randn(3, 5)
    torch.testing.assert_close(gru.step(gru.input_gates(inputs), state), gru.cell(inputs[None], state[None])[0][0])


def test_products_with_rounded_rows_in_bfloat16_give_the_same_states_and_gradients():
    torch.manual_seed(0)
    lengths = np.random.default_rng(0).integers(1, 8, size=37)
    gru, packing, table = GRU(8, 16), Packing(lengths), torch.randn(21, 8, requires_grad=True)
    inputs, weights = [Lookup(table, np.arange(lengths.sum()) % 21)], torch.randn(lengths.sum(), 16)
    with torch.autocast("cpu", torch.bfloat16):
        halved = gru(inputs, packing)
    assert halved.dtype == torch.bfloat16
    ours, exact = (
        (states, *torch.autograd.grad((states * weights).sum(), [table, *gru.parameters()]))
        for states in (halved, gru(inputs, packing))
    )
    assert all((own - other).norm() < 0.02 * other.norm() for own, other in zip(ours, exact, strict=True))
