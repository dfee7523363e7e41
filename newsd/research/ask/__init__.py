"""`newsd ask`: rules read the question, and code supplies every figure."""
