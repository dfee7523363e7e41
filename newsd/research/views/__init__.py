"""What the investor holds, wants and believes, and the calculators that work from it."""
