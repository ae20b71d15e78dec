"""When and where stages run, and which model is served: Prefect flows over DVC's graph."""
