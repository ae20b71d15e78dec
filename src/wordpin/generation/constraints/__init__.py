"""What a request can ask of a sentence: one file for each constraint, stated in words and free of any writer."""
