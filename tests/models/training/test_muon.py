import torch

from tests.helpers import coupled_model, random_sentences
from wordpin.models.training.adam import Adam


def test_muon_is_torchs_for_the_grus_and_adam_keeps_the_rest():
    ours, theirs, sentences = coupled_model("hidden"), coupled_model("hidden"), random_sentences(8, 30)
    start = {name: value.clone() for name, value in ours.state_dict().items()}
    grus, rest = ([p for name, p in theirs.named_parameters() if ("cell.weight" in name) == kind] for kind in (1, 0))
    references = torch.optim.Muon(grus, 0.01, 0, adjust_lr_fn="match_rms_adamw"), torch.optim.Adam(rest, 0.01)
    optimiser = Adam(ours, 0, muon=torch.bfloat16)
    for _ in range(3):
        sum(ours(sentences, sentences.lengths)).sum().backward()
        for own, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            other.grad = None if own.grad is None else own.grad.clone()
        optimiser.step(0.01)
        for reference in references:
            reference.step()
    assert len(grus) == 4
    for name, value in theirs.state_dict().items():
        assert (ours.state_dict()[name] - value).norm() <= 0.05 * (value - start[name]).norm(), name
