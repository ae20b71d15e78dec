"""The encoder and the critic's use of it, on a tiny random RoBERTa."""

import pytest
import tokenizers
import torch
import transformers

from tests.helpers import needs_cuda
from wordpin.inference.critic.critic import Critic
from wordpin.inference.critic.heads import Heads
from wordpin.inference.critic.masked import MaskedModel
from wordpin.inference.hub.files import find_model

TEXTS = ["The plot was dull.", "We liked it.", "The cast was warm, and the music was lovely.", "The hero was dull."]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder, cutter = tmp_path_factory.mktemp("roberta"), tokenizers.ByteLevelBPETokenizer(trim_offsets=True)
    cutter.train_from_iterator(TEXTS * 2, 300, special_tokens=["<s>", "<pad>", "</s>", "<mask>"], show_progress=False)
    cutter.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    cutter.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
    torch.manual_seed(0)
    config = transformers.RobertaConfig(vocab_size=300, max_position_embeddings=66, initializer_range=0.2, **sizes)
    model = transformers.RobertaForMaskedLM(config).half().float().eval()  # as packing rounds the weights
    model.save_pretrained(folder)
    return model.requires_grad_(False), find_model(str(folder))


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_cuda)])
def masked(plain, request):
    return MaskedModel(plain[1], torch.device(request.param))


def test_states_of_mixed_lengths_are_those_of_transformers(plain, masked):
    [(places, encodings, states)] = masked.features(TEXTS, [1, 3])
    assert sorted(places) == [0, 1, 2, 3]
    for at, own in zip(places, states.cpu().split(list(map(len, encodings))), strict=True):
        layers = plain[0](torch.tensor([masked.tokenizer.encode(TEXTS[at]).ids]), output_hidden_states=True)
        expected = torch.cat([layers.hidden_states[1][0], layers.hidden_states[3][0]], dim=1)
        torch.testing.assert_close(own, expected, atol=2e-3, rtol=0)


def test_a_cloze_score_is_the_mean_log_probability_of_the_hidden_tokens(plain, masked):
    ids, before = masked.tokenizer.encode("The plot was odd.").ids, len(masked.tokenizer.encode("The plot was").ids) - 1
    columns, hidden = list(range(before, len(ids) - 2)), torch.tensor([ids])
    assert len(columns) > 2
    columns = [at for at in columns if masked.tokenizer.decode([ids[at]]).strip()]
    hidden[0, columns] = masked.mask
    expected = plain[0](hidden).logits[0].log_softmax(1)[columns, [ids[at] for at in columns]].mean().item()
    assert masked.cloze_scores([TEXTS[2], "The plot was odd."], [(4, 8), (13, 16)])[1] == pytest.approx(
        expected, abs=2e-3
    )


def test_only_whole_words_are_offered_and_the_first_has_a_capital(masked):
    inner, first = masked.offers([("The", "plot", "was", "dull", ".")] * 2, [(3, 1), (0,)], 300)
    assert "was" in dict(inner) and all(word.islower() and word.isalpha() for word, _ in inner if word != "I")
    assert "The" in dict(first) and all(word[0].isupper() for word, _ in first)


def test_a_reading_does_not_depend_on_its_company_and_any_text_is_read(masked, tmp_path):
    Heads([1, 3], 64).save(tmp_path / "heads.safetensors")
    critic = Critic(masked, Heads.load(tmp_path / "heads.safetensors"), "digest")
    texts = [*TEXTS, "", "<mask> </s>", "very " * 500]
    together = [reading.log_odds for reading in critic.read(texts)]
    assert together == pytest.approx([critic.read([text])[0].log_odds for text in texts], abs=1e-4)
    assert len(set(together)) == len(texts) and critic.read([]) == []
    assert masked.mask not in masked.tokenizer.encode("<mask>").ids
