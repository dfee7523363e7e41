"""A report on the investor, from their views, the calculators and the signals of a period."""
