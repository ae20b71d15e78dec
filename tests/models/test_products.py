import torch

from wordpin.models.products import rounded_rows


def test_batches_of_any_size_have_few_shapes_and_waste_few_rows():
    rounded = {rows: rounded_rows(rows, torch.bfloat16) for rows in range(1, 20_000)}
    assert len(set(rounded.values())) < 130
    assert all(rows <= count < rows + max(16, rows / 16 + 1) for rows, count in rounded.items())
