"""The pretrained writer: a Hugging Face causal language model, either untuned or with LoRA adapters for the corpus."""
