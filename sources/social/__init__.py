"""Reddit, Stocktwits and YouTube. Their posts are counted, and never analysed one by one."""
