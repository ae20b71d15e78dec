"""The one way in for Hugging Face models: a writer's base, a reranker or a judge."""
