"""The critic: a frozen RoBERTa with small trained heads, which scores whether a finished sentence makes sense."""
