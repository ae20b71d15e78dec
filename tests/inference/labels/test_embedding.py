import pytest
import tokenizers
import torch
import transformers

from tests.helpers import needs_cuda
from wordpin.errors import UserError
from wordpin.inference.hub.files import find_model
from wordpin.inference.labels.embedding import Embedding

TEXTS = ["The cast was warm, and the music was lovely.", "The plot was dull.", "We liked it."]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
def test_it_is_the_normalised_mean_of_the_states_that_transformers_gives(embedding_model, device):
    plain = transformers.BertModel.from_pretrained(embedding_model).requires_grad_(False)
    cutter = tokenizers.Tokenizer.from_file(str(embedding_model / "tokenizer.json"))
    means = [plain(torch.tensor([cutter.encode(text).ids])).last_hidden_state[0].mean(0) for text in TEXTS]
    found = Embedding(find_model(str(embedding_model)), torch.device(device)).of(TEXTS)
    torch.testing.assert_close(found, torch.nn.functional.normalize(torch.stack(means)), atol=1e-3, rtol=0)


def test_another_kind_of_model_is_refused(base_model):
    with pytest.raises(UserError, match="must be a BERT or RoBERTa model"):
        Embedding(find_model(str(base_model)), torch.device("cpu"))
