"""The critic: reads finished sentences, whoever wrote them, and says whether they make sense."""
