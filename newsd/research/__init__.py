"""Questions about companies, answered from what they filed and what newsd has seen."""
