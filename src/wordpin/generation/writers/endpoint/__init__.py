"""The endpoint writer, whose drafts come from a chat model behind an OpenAI-compatible server."""
