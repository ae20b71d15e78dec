"""The writers, which draft sentences: `gru`, `pretrained` and `endpoint`. Each implements `base.Writer`."""
