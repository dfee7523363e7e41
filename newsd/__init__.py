"""newsd watches the news for your stocks and interrupts you only when it matters."""

__version__ = "0.1.0"
