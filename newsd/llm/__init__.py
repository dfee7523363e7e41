"""The one owner of the model API."""
