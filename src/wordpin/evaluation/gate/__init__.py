"""The promotion gate. It decides whether a newly trained *challenger* may replace the served *champion*."""
