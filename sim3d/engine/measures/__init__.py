"""What is counted and logged. Only the queues feed back into a run, as route costs."""
