"""The auditor's commands, which trace a sentence, a metric or a model back to the raw files. They need no server."""
