"""The starter: adapters that already know how to write example sentences, and the text that they were tuned on."""
