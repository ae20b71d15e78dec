"""Finds, hashes and loads every Hugging Face model that wordpin uses: base models, rerankers and judges."""
