import pytest
import torch

from tests.helpers import coupled_model, random_sentences
from wordpin.models.training.adam import Adam


@pytest.mark.parametrize("factor", [1, 4])
def test_adam_is_torchs_adamw(factor):
    ours, theirs, sentences = coupled_model("hidden"), coupled_model("hidden"), random_sentences(8, 30)
    embedding, *rest = theirs.parameters()
    matrices, others = ([p for p in rest if (p.ndim > 1) == kind] for kind in (True, False))
    groups = [{"params": matrices, "weight_decay": 0.3}, {"params": others, "weight_decay": 0}]
    groups.append({"params": [embedding], "weight_decay": 0.3, "lr": 0.01 * factor})
    adam, reference = Adam(ours, 0.3, factor), torch.optim.AdamW(groups, lr=0.01, fused=True)
    for _ in range(3):
        for model in (ours, theirs):
            sum(model(sentences, sentences.lengths)).sum().backward()
        adam.step(0.01)
        reference.step()
        reference.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)
