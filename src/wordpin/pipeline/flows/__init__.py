"""The Prefect flows over DVC's graph. They decide when and where stages run, and which model is served."""
