"""From a sentence, a metric or a model back to the raw bytes. It needs no server."""
